"""Compiles with the real CUDA plugin and no GPU, and checks whymiss and its advice against it."""

from __future__ import annotations

import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from tools import releases
from tools._captured import (
    PROGRAMS,
    WHYMISS,
    Disagreement,
    check_each,
    expect,
    files_in,
    lookups_in,
    output_of,
    release_parser,
    report_of,
    run_captured,
    written_keys,
)
from tools._shell import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "cuda"
KERNELS = {"triton": "Triton", "mosaic_gpu": "Mosaic GPU", "mosaic_tpu": "Mosaic TPU"}
MOVE = "\n\n"

# Another machine: the job's arguments, the one cause, and words of its summary.
MACHINES = {
    "8-gpus": ("--topology=1x1x8", "device-count-changed", "1 GPU to 8 GPUs"),
    "2-hosts": ("--topology=1x2x4", "device-count-changed", "8 GPUs on 2 hosts"),
    "memory": ("--device=device_memory_size=42000000000", "topology-changed", "device_memory_size"),
    "model": ('--device=name="NVIDIA H200"', "device-kind-changed", "NVIDIA H200"),
    "driver": ('--device=driver_version="13.1.0"', "gpu-software-changed", "driver went from 13.0"),
    "runtime": ('--device=runtime_version="12.9.0"', "gpu-software-changed", "runtime went from"),
    "cudnn": ('--device=dnn_version="9.12.0"', "gpu-software-changed", "cuDNN went from 9.10.0"),
}


def main() -> None:
    parser = release_parser("real-cuda", __doc__, ["0.10.2", "0.11.2", "0.12.1"])
    parser.add_argument("--record", action="store_true", help="rewrite tests/fixtures/cuda")
    options = parser.parse_args()
    check_each(options.releases, lambda release: check(release, options.record))


def check(release: str, record: bool) -> str:
    with tempfile.TemporaryDirectory(prefix="job-") as folder:
        job = Job(release, Path(folder))
        results = [check_entries(job), check_machines(job), check_kernels(job)]
        if record:
            record_fixtures(job)
    return "; ".join(results)


class Job:
    """Captured runs of one script. Its path and the cache's stay the same: both are hashed."""

    def __init__(self, release: str, folder: Path) -> None:
        pinned = ["jax", "jaxlib", "jax-cuda12-plugin", "jax-cuda12-pjrt"]
        packages = [f"{package}=={release}" for package in pinned]
        packages += ["nvidia-cuda-nvcc-cu12", "absl-py", "zstandard"]
        base = releases.interpreter(releases.python_for(release))
        python = releases.environment(f"jax-cuda-{release}", packages, base)
        # Entries hold the path of the environment, which is then not this machine's.
        (folder / "env").symlink_to(python.parent.parent)
        self.python = folder / "env" / "bin" / "python"
        self.release, self.folder = release, folder

    def run(
        self, name: str, *arguments: str, first: str = "", variables: Mapping[str, str] = {}
    ) -> None:
        """`first` goes at the top of the script."""
        script, cache = self.folder / "job.py", self.folder / "cache"
        script.write_text(first + (PROGRAMS / "gpu_jobs.py").read_text())
        env = releases.cpu_environment(
            JAX_COMPILATION_CACHE_DIR=str(cache),
            JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0",
            **variables,
        )
        run_captured(self.python, self.capture(name), [script, *arguments], env)
        cache.mkdir(exist_ok=True)
        cache.rename(self.cache(name))
        # The CPU compiles no TPU kernel, so that key is not written.
        keys = {key for module, key in self.keys(name).items() if module != "jit_mosaic_tpu"}
        expect(f"keys of {name}", keys, written_keys(self.cache(name)))

    def capture(self, name: str) -> Path:
        return self.folder / f"{name}.zip"

    def cache(self, name: str) -> Path:
        return self.folder / f"{name}-cache"

    def keys(self, name: str) -> dict[str, str]:
        lookups = lookups_in(self.capture(name))
        sources = {entry["source"] for lookup in lookups for entry in lookup["entries"]}
        expect(f"sources of {name}", sources, {"recomputed"})
        return {lookup["module"]: lookup["key"] for lookup in lookups}

    def causes(self, a: str, b: str) -> dict[str, list[Any]]:
        return causes_between(self.capture(a), self.capture(b))


def check_entries(job: Job) -> str:
    """`table` makes an entry of over 4 MB."""
    job.run("base", "activation", "biased", "table", *KERNELS)
    job.run("scaled", "activation", "table", *KERNELS, "--scale=7")
    report = json.loads(output_of([WHYMISS, "inspect", job.cache("base"), "--json"]))
    expect("doubts about the entries", report["problems"] + report["findings"], [])
    for lookup in report["lookups"]:
        parts = [entry["name"] for entry in lookup["entries"]]
        expect(f"parts of {lookup['module']}", parts, ["computation", "compile_options"])
    causes = causes_between(job.cache("base"), job.cache("scaled"))
    for module in ("jit_activation", "jit_table"):
        expect_cause(module, causes[module], "entry-program-differs", '"b": "7.0"')
    for name in ("triton", "mosaic_gpu"):
        expect_cause(name, causes[f"jit_{name}"], "kernel-changed", KERNELS[name], "7.0")
    return f"{len(report['lookups'])} entries read"


def check_machines(job: Job) -> str:
    """Before 0.11.2 a capture has only the topology's fingerprint."""
    is_described = releases.number(job.release) >= (0, 11, 2)
    names = list(MACHINES) if is_described else ["8-gpus"]
    for name in names:
        argument, cause, words = MACHINES[name]
        if not is_described:
            cause, words = "topology-changed", "cannot show which"
        job.run(name, "activation", argument)
        expect_cause(name, job.causes("base", name)["jit_activation"], cause, words)
    return f"{len(names) * is_described} machines named"


def check_kernels(job: Job) -> str:
    changed = job.causes("base", "scaled")
    for name, language in KERNELS.items():
        expect_cause(name, changed[f"jit_{name}"], "kernel-changed", language, "2.0", "7.0")
    job.run("warps", "triton", "--warps=8")
    causes = job.causes("base", "warps")["jit_triton"]
    expect_cause("warps", causes, "kernel-changed", "num_warps = 8")

    job.run("moved", *KERNELS, first=MOVE)
    cured = check_cure(job, "base", "moved")
    stored = causes_between(job.cache("base"), job.cache("moved"))
    for name in ("triton", "mosaic_gpu"):
        expect_cause(name, stored[f"jit_{name}"], "kernel-moved", KERNELS[name])

    short = {"JAX_INCLUDE_FULL_TRACEBACKS_IN_LOCATIONS": "false"}
    job.run("short", *KERNELS, variables=short)
    job.run("short-moved", *KERNELS, first=MOVE, variables=short)
    check_cure(job, "short", "short-moved", short)
    return f"3 changed kernels named; {cured} moved ones named and cured"


def check_cure(job: Job, a: str, b: str, variables: Mapping[str, str] = {}) -> int:
    """Applies each kernel's advice as printed, and runs both again. Gives how many had moved."""
    before, after, causes = job.keys(a), job.keys(b), job.causes(a, b)
    moved = [name for name in KERNELS if before[f"jit_{name}"] != after[f"jit_{name}"]]
    for name in moved:
        (cause,) = expect_cause(name, causes[f"jit_{name}"], "kernel-moved", KERNELS[name])
        first, advised = "", dict(variables)
        if call := re.match(r"Call ((\S+)\.\w+\(\S*\))", cause["advice"]):
            first = f"import {call[2]}; {call[1]}\n"
        else:
            advised.update(re.findall(r"(JAX_\w+)=(\w+)", cause["advice"]))
        runs = [f"{run}-{name}-cured" for run in (a, b)]
        job.run(runs[0], name, first=first, variables=advised)
        job.run(runs[1], name, first=first + MOVE, variables=advised)
        expect(f"{name} after: {cause['advice']}", job.keys(runs[1]), job.keys(runs[0]))
    return len(moved)


def causes_between(a: Path, b: Path) -> dict[str, list[Any]]:
    """For each module that both have, even those that cost too little to lead the report."""
    report = report_of("diff", a, b)
    modules = {lookup["id"]: lookup["module"] for lookup in report["lookups"]}
    causes = {}
    for pair in report["pairs"]:
        ids = {it["id"] for it in pair["findings"] if it["severity"] == "cause"}
        whole = [it for it in report["findings"] if it["id"] in ids and pair["b"] in it["lookups"]]
        causes[modules[pair["b"]]] = whole
    return causes


def expect_cause(case: str, causes: list[Any], wanted: str, *words: str) -> list[Any]:
    expect(f"causes of {case}", [cause["id"] for cause in causes], [wanted])
    said = json.dumps(causes)
    if missing := [word for word in words if word not in said]:
        raise Disagreement(f"{case}: {missing} is not in {said}")
    return causes


def record_fixtures(job: Job) -> None:
    """Every release gives an entry, as their layouts differ. The newest gives the rest too."""
    folder = FIXTURES / job.release
    shutil.rmtree(folder, ignore_errors=True)
    copy_entries(job, "base", ["activation"], folder)
    if job.release != max([job.release, *recorded_releases()], key=releases.number):
        return
    copy_entries(job, "base", ["biased", "triton"], folder)
    copy_entries(job, "scaled", ["activation", "triton"], folder)
    copy_entries(job, "moved", ["triton"], folder)
    for name in ["base", *MACHINES]:
        extract(job, name, "activation", "topology.json", folder / "topologies" / f"{name}.json")
    extract(job, "base", "activation", "config.json", folder / "config.json")
    kernels = product(["triton", "mosaic_gpu"], ["base", "moved", "scaled"])
    for name, run in [*kernels, ("triton", "warps")]:
        extract(job, run, name, "module.mlirbc", folder / "kernels" / f"{name}.{run}.mlirbc")


def recorded_releases() -> list[str]:
    return [folder.name for folder in FIXTURES.iterdir() if folder.is_dir()]


def copy_entries(job: Job, run: str, names: Iterable[str], folder: Path) -> None:
    (folder / run).mkdir(parents=True, exist_ok=True)
    for name in names:
        (entry,) = job.cache(run).glob(f"jit_{name}-*-cache")
        shutil.copy(entry, folder / run)


def extract(job: Job, run: str, name: str, file: str, to: Path) -> None:
    index = list(job.keys(run)).index(f"jit_{name}")
    to.parent.mkdir(exist_ok=True)
    to.write_bytes(files_in(job.capture(run))[f"lookups/{index:06}/{file}"])


if __name__ == "__main__":
    main()
