//! The device assignment as JAX prints it: `[[CpuDevice(id=0) CpuDevice(id=2048)]]`.

use whymiss_ingest::text::names::leading_number;
use whymiss_ingest::text::phrases::contains_any;
use whymiss_model::agreed;

/// Each process's CPU devices have ids from a multiple of this.
const CPU_IDS_PER_PROCESS: u32 = 2048;
/// That multiple is greater in some releases, so an id past this does not give its process.
const LEAST_WIDE_STRIDE: u32 = 1 << 17;

#[derive(Clone, Copy, PartialEq)]
pub struct Devices<'a>(pub &'a str);

impl<'a> Devices<'a> {
    /// `None` if NumPy left some out, as it does past a thousand.
    pub fn ids(self) -> Option<Vec<i64>> {
        let ids: Vec<i64> = self.numbers("(id=").map(i64::from).collect();
        (!ids.is_empty() && !self.0.contains("...")).then_some(ids)
    }

    /// As `backend.platform` gives it.
    pub fn platform(self) -> Option<&'static str> {
        let kind = self.0.split('(').next()?.to_ascii_lowercase();
        let named = ["cpu", "tpu"].into_iter().find(|name| kind.contains(name));
        named.or_else(|| contains_any(&kind, &["cuda", "rocm", "gpu"]).then_some("gpu"))
    }

    /// The process that owns all of them, if they show it.
    pub fn owner(self) -> Option<u32> {
        agreed(self.owners()?)
    }

    pub fn has_other_than_process_zero(self) -> bool {
        self.owners().is_none_or(|all| all.iter().any(|&it| it > 0))
    }

    /// Empty if they do not say, and `None` if they only say that it is not process 0.
    fn owners(self) -> Option<Vec<u32>> {
        if self.platform() != Some("cpu") {
            return Some(self.numbers("process_index=").collect());
        }
        let owner = |id| (id < LEAST_WIDE_STRIDE).then_some(id / CPU_IDS_PER_PROCESS);
        self.numbers("(id=").map(owner).collect()
    }

    fn numbers(self, label: &'a str) -> impl Iterator<Item = u32> + 'a {
        let labelled = self.0.split(label).skip(1);
        labelled.filter_map(|rest| Some(leading_number(rest)?.0))
    }
}
