"""What all the processes of one launch share, and what the cluster says of this one."""

from __future__ import annotations

import hashlib
import os
import time
from typing import NamedTuple

# Each launcher's variables for the rank, the number of ranks, and what tells launches apart.
_LAUNCHERS = (
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE OMPI_MCA_ess_base_jobid"),
    ("RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID SLURM_STEP_ID"),
    ("PMI_RANK", "PMI_SIZE", "PMI_KVSNAME PMI_JOBID PBS_JOBID LSB_JOBID"),
)


class Output(NamedTuple):
    """A file to record to. It stands for those of ranks and workers too."""

    path: str
    # The files of earlier runs were last written no later than this, in nanoseconds.
    earlier_until: int = -1


class Launch(NamedTuple):
    # Under `whymiss run`: one in the launch's own folder, and then that of -o.
    outputs: list[Output]
    ir: bool
    run: str
    # Unlike `run`, never that of a job that the cluster restarted.
    id: str
    # In seconds since 1970.
    started: float
    # Whether `whymiss run` waits for the job. It then cleans up, and speaks for an idle job.
    is_supervised: bool = False
    # A folder that stands in for whichever cache directories the job names.
    caches_under: str | None = None


class Rank(NamedTuple):
    number: int
    out_of: int


def new_launch(*paths: str | os.PathLike[str], ir: bool) -> Launch:
    # Hashed, since some schedulers put a host's name in the job id.
    run = hashlib.sha256(_job_id() or os.urandom(16)).hexdigest()[:16]
    outputs = [Output(os.path.abspath(path)) for path in paths]
    return Launch(outputs, ir, run, os.urandom(8).hex(), time.time())


def launcher_rank() -> Rank | None:
    """This process's rank, if a launcher started several."""
    for rank, count, _ in _LAUNCHERS:
        if _is_several(count) and os.environ.get(rank, "").isdecimal():
            return Rank(int(os.environ[rank]), int(os.environ[count]))
    return None


def _job_id() -> bytes:
    """Empty for a lone process: two runs in one allocation are still two runs."""
    names = [name for _, count, ids in _LAUNCHERS if _is_several(count) for name in ids.split()]
    # "none" is torchrun's default id.
    values = [os.environ[name] for name in names if os.environ.get(name, "none") != "none"]
    return os.fsencode(" ".join(values))


def _is_several(variable: str) -> bool:
    count = os.environ.get(variable, "")
    return count.isdecimal() and int(count) > 1
