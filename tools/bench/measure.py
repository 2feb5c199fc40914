"""Times pieces of work in turn, so that a busy machine slows them all alike."""

from __future__ import annotations

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tools import releases
from tools._shell import TARGET
from tools.bench import inputs

WHYMISS = TARGET / "release" / "whymiss"
# grep without a match, and a diff of keys that differ, exit with this.
DIFFERENT = 1
MISSED: list[str] = []


class Timing(NamedTuple):
    elapsed_ms: float
    processor_ms: float

    def __str__(self) -> str:
        return f"{self.elapsed_ms:,.1f} ms (processor {self.processor_ms:,.1f})"


Work = Callable[[], Timing]


def best_of(runs: int, *works: Work) -> list[Timing]:
    rounds = [[work() for work in works] for _ in range(runs)]
    return [least(timings) for timings in zip(*rounds)]


def least(timings: Iterable[Timing]) -> Timing:
    return Timing(*map(min, zip(*timings)))


def ratio(a: Timing, b: Timing) -> str:
    elapsed, processor = a.elapsed_ms / b.elapsed_ms, a.processor_ms / b.processor_ms
    return f"{elapsed:.2f} times (processor {processor:.2f})"


def require(figure: float, most: float, unit: str) -> None:
    """A goal that is missed is said at once, and fails the benchmark at its end."""
    if figure > most:
        MISSED.append(f"{figure:,.2f} {unit} is over the limit of {most:,}")
        print(f"  MISSED: {MISSED[-1]}")


def process(*command: str | Path) -> Work:
    def work() -> Timing:
        start, processor_start = time.perf_counter(), _children_seconds()
        # Given /dev/null, grep would stop at the first match.
        status = subprocess.run(command, stdout=subprocess.PIPE).returncode
        elapsed, processor = time.perf_counter() - start, _children_seconds() - processor_start
        if status not in (0, DIFFERENT):
            sys.exit(f"{command} failed with status {status}.")
        return Timing(1000 * elapsed, 1000 * processor)

    return work


@contextmanager
def jax_hashing(module: Path) -> Iterator[Work]:
    """JAX's hashing of a module that it already holds in memory."""
    command, pipe = inputs.jax_command("hash", module), subprocess.PIPE
    environment = releases.cpu_environment()
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as jax:

        def work() -> Timing:
            assert jax.stdin and jax.stdout
            print(file=jax.stdin, flush=True)
            return Timing(*(1000 * float(word) for word in jax.stdout.readline().split()))

        yield work


def peak_megabytes(*command: str | Path) -> float:
    """Asks GNU time, since the peak of our own child would start from ours."""
    result = subprocess.run(["time", "--format=%M", *command], capture_output=True, text=True)
    return int(result.stderr.split()[-1]) * 1024 / 1e6


def require_lookups(count: int, path: Path) -> None:
    """A figure means nothing unless the input was understood."""
    result = subprocess.run([WHYMISS, "inspect", "--json", path], capture_output=True, check=True)
    report = json.loads(result.stdout)
    if len(report["lookups"]) != count or report["problems"]:
        sys.exit(f"{path} gave {len(report['lookups'])} lookups, and {report['problems'][:3]}.")


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
