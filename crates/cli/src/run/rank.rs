//! Where this process stands, if a launcher started several of `whymiss run`.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use whymiss_model::words::led_by;

/// Each launcher's variables for the rank, the number of ranks, and what tells launches apart.
const LAUNCHERS: &[[&str; 3]] = &[
    [
        "OMPI_COMM_WORLD_RANK",
        "OMPI_COMM_WORLD_SIZE",
        "PMIX_NAMESPACE OMPI_MCA_ess_base_jobid",
    ],
    ["RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"],
    [
        "SLURM_PROCID",
        "SLURM_STEP_NUM_TASKS",
        "SLURM_JOB_ID SLURM_STEP_ID",
    ],
    [
        "PMI_RANK",
        "PMI_SIZE",
        "PMI_KVSNAME PMI_JOBID PBS_JOBID LSB_JOBID",
    ],
];

#[derive(Default)]
pub struct Rank {
    /// `None` for a process that is alone.
    pub number: Option<u32>,
    /// The same for the ranks of one launch.
    pub job: String,
}

impl Rank {
    pub fn of_this_process() -> Self {
        let number = |name: &str| std::env::var(name).ok()?.parse::<u32>().ok();
        let is_ours = |it: &&[&str; 3]| number(it[0]).is_some() && number(it[1]) > Some(1);
        let rank = LAUNCHERS.iter().find(is_ours).map(|&[rank, count, ids]| {
            let mut ids = ids.split(' ').chain([count]).flat_map(std::env::var);
            let (number, job) = (number(rank), ids.join(" "));
            Self { number, job }
        });
        rank.unwrap_or_default()
    }

    /// As in `run.rank3.zip`.
    pub fn mark(&self) -> String {
        led_by(".rank", self.number)
    }

    pub fn marked(&self, output: &Path) -> PathBuf {
        crate::captures::marked(output, &self.mark())
    }
}
