"""Holds whymiss's answers against what was planted, and its counts against JAX's."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from tools import releases
from tools._captured import SCRIPT, Disagreement, output_of, report_of
from tools.generated_jobs.jobs import Job, generate

# Each capture leaves an idle listener in its process.
JOBS_OF_A_PROCESS = 40
# These compile again at the first call, so none of their warm-ups is healthy.
WITHOUT_WARM_UPS = ("0.4.36", "0.4.37", "0.4.38", "0.5.0")


def check(release: str, seeds: Sequence[int]) -> str:
    jobs, faults = list(map(generate, seeds)), list[str]()
    if release in WITHOUT_WARM_UPS:
        jobs = [it for it in jobs if it.planted or it.form != "warm-up"]
    for start in range(0, len(jobs), JOBS_OF_A_PROCESS):
        faults += _run(release, jobs[start : start + JOBS_OF_A_PROCESS])
    if faults:
        raise Disagreement(f"{len(faults)} of {len(jobs)} jobs\n" + "\n".join(faults[:5]))
    return f"{len(jobs)} jobs, {sum(not it.planted for it in jobs)} of them healthy"


def _run(release: str, jobs: Sequence[Job]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for script in (SCRIPT, Path(__file__).with_name("worker.py")):
            shutil.copy(script, folder)
        for job in jobs:
            (folder / f"job{job.seed}.py").write_text(job.source)
        env = releases.cpu_environment(XLA_FLAGS="--xla_force_host_platform_device_count=2")
        counts = json.loads(
            output_of([releases.python_with(release), "worker.py"], cwd=folder, env=env)
        )
        for job in jobs:
            if fault := _fault(job, folder / f"job{job.seed}.zip", counts[f"job{job.seed}"]):
                yield f"seed {job.seed} ({job.form}): {fault}\n{job.source}"


def _fault(job: Job, capture: Path, count: int) -> str | None:
    report = report_of("inspect", capture)
    repeats = [it for it in report["compiles"] if it["repeats"] is not None]
    named = {change["path"] for it in repeats for change in it["changes"]}
    findings = [it for it in report["findings"] if it["severity"] != "note"]
    # Some releases cache nothing on the CPU, and whymiss rightly says so.
    findings = [it for it in findings if it["id"] != "platform-unsupported"]
    if len(report["compiles"]) != count:
        return f"{len(report['compiles'])} compiles, and JAX counted {count}"
    if named != job.planted or {it["function"] for it in repeats} - {"work"}:
        return f"named {sorted(named)}, and {sorted(job.planted)} was planted"
    said = " ".join(json.dumps(it, ensure_ascii=False) for it in findings)
    unsaid = [it for it in job.planted if it.replace("the function", "function") not in said]
    if len(findings) != bool(job.planted) or unsaid or report["problems"]:
        return f"said {[it['summary'] for it in findings]} {report['problems']}"
    return None
