//! What is left of a limit that all the files of one run share.

use whymiss_limits::{Exceeded, Limit};
use whymiss_report::Problem;

pub(super) struct Allowance {
    limit: &'static Limit,
    left: usize,
    refusal: Option<Problem>,
}

impl Allowance {
    pub fn of(limit: &'static Limit) -> Self {
        Self {
            limit,
            left: limit.most as usize,
            refusal: None,
        }
    }

    /// How many of these lookups from `origin` fit. After the first that does not, none does.
    pub fn admit(&mut self, count: usize, cost_of_each: usize, origin: &str) -> usize {
        let room = self.left / cost_of_each;
        if count <= room {
            self.left -= count * cost_of_each;
            return count;
        }
        self.left = 0;
        self.refusal.get_or_insert_with(|| Problem {
            file: origin.to_owned(),
            message: format!(
                "with this, the run is {}; the later lookups were left out",
                Exceeded(self.limit)
            ),
        });
        room
    }

    pub fn is_exceeded(&self) -> bool {
        self.refusal.is_some()
    }

    pub fn into_problem(self) -> Option<Problem> {
        self.refusal
    }
}
