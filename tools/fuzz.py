"""Fuzzes the parsers with cargo-fuzz: every target, or those named."""

from __future__ import annotations

import argparse
import hashlib
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools import _arguments, _toolchain
from tools._fuzz_seeds import SEEDS
from tools._shell import ROOT, run

FUZZ = ROOT / "fuzz"
# Longer inputs are slower to run, and seldom reach more code.
LONGEST_INPUT = 16_384
# Sanitizers need nightly Rust, and we have no unsafe code for them to watch.
BUILD = ("--sanitizer", "none", "--release", "--codegen-units", "16")


@dataclass(frozen=True)
class Result:
    target: str
    seconds: float
    executions: int
    edges: int
    has_failed: bool

    def row(self) -> str:
        cells = f"{self.seconds:.0f} | {self.executions:,} | {self.edges:,}"
        return f"| `{self.target}` | {cells} | {'FAILED' if self.has_failed else 'none'} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seconds", type=int, default=300, help="for each target (default: 300)")
    parser.add_argument("--jobs", type=int, default=1, help="targets to run at once (default: 1)")
    arguments = _arguments.with_names(parser, SEEDS, "target")
    _toolchain.set_up_fuzzing()
    targets = arguments.names
    for target in targets:
        run("cargo", "fuzz", "build", *BUILD, target)
    print("| Target | Seconds | Executions | Edges | Faults |\n|---|--:|--:|--:|---|", flush=True)
    failed = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for result in pool.map(lambda target: fuzz(target, arguments.seconds), targets):
            print(result.row(), flush=True)
            if result.has_failed:
                failed.append(str(_log_of(result.target)))
    if failed:
        sys.exit(f"Fuzzing failed; see {', '.join(failed)}.")


def fuzz(target: str, seconds: int) -> Result:
    seed(target)
    options = [f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUT}"]
    options += ["-rss_limit_mb=1024", "-timeout=25", "-print_final_stats=1"]
    # With tens of thousands of edges, that schedule's bookkeeping takes a third of the time.
    options += ["-entropic=0"]
    start = time.monotonic()
    with _log_of(target).open("w") as log:
        command = ["cargo", "fuzz", "run", *BUILD, target, "--", *options]
        status = subprocess.run(command, cwd=ROOT, stdout=log, stderr=log).returncode
    printed = _log_of(target).read_text(errors="replace")

    def last(pattern: str) -> int:
        return int(["0", *re.findall(pattern, printed)][-1])

    return Result(
        target,
        seconds=last(r"Done \d+ runs in (\d+) second") or time.monotonic() - start,
        executions=last(r"number_of_executed_units: (\d+)"),
        edges=last(r" cov: (\d+)"),
        has_failed=status != 0,
    )


def _log_of(target: str) -> Path:
    return FUZZ / "corpus" / f"{target}.log"


def seed(target: str) -> None:
    corpus = FUZZ / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for content in SEEDS[target]():
        (corpus / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main()
