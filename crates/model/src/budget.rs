//! The memory that the lookups of one side may take, whichever frameworks they are of.

use whymiss_limits::{Exceeded, LOOKUPS_SIZE};
use whymiss_report::Problem;

/// About how many bytes a lookup takes with its hash tree, and without its flags.
pub const LOOKUP_SIZE: usize = 5 << 10;
/// About how many bytes a lookup takes that is only a key in a listing.
pub const LISTED_KEY_SIZE: usize = 1 << 10;

#[derive(Default)]
pub struct Budget {
    used: usize,
    /// Set once a lookup has been left out.
    pub refusal: Option<Problem>,
}

impl Budget {
    /// Counts the bytes, and says whether all so far fit.
    pub fn spend(&mut self, size: usize) -> Result<(), Exceeded> {
        self.used = self.used.saturating_add(size);
        LOOKUPS_SIZE.check(self.used)
    }

    /// Whether a lookup from the file `origin` fits. After the first that does not, none does.
    pub fn admits(&mut self, size: usize, origin: &str) -> bool {
        if let (Err(exceeded), None) = (self.spend(size), &self.refusal) {
            let message =
                format!("with this, the run is {exceeded}; the later lookups were left out");
            self.refusal = Some(Problem::new(origin, message));
        }
        self.refusal.is_none()
    }
}
