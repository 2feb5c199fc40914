//! Where this process stands, if a launcher started several of `whymiss run`.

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

#[derive(Clone)]
pub struct Rank {
    pub number: u32,
    /// The same for the ranks of one launch.
    pub job: String,
}

impl Rank {
    pub fn of_this_process() -> Option<Self> {
        let number = |name: &str| std::env::var(name).ok()?.parse::<u32>().ok();
        LAUNCHERS.iter().find_map(|[rank, count, ids]| {
            let ids = ids.split(' ').chain([*count]).flat_map(std::env::var);
            Some(Self {
                number: number(rank).filter(|_| number(count) > Some(1))?,
                job: ids.collect::<Vec<_>>().join(" "),
            })
        })
    }

    /// As in `run.rank3.zip`.
    pub fn mark(rank: Option<&Self>) -> String {
        rank.map(|it| format!(".rank{}", it.number))
            .unwrap_or_default()
    }
}
