"""Long inputs of the smaller readers, in which no two records are the same."""

from __future__ import annotations

import json
from pathlib import Path

from tools._shell import FIXTURES

CATALYST = FIXTURES / "catalyst" / "0.15.0-closure_changes.json"
TRACING = FIXTURES / "tracing" / "0.9.2" / "weak_type.log"


def write_catalyst(path: Path, count: int) -> None:
    """Misses of as many circuits."""
    record = json.loads(CATALYST.read_text())
    first = record["events"][0]
    record["events"] = [
        {**first, "seq": n, "callable": n, "key": n, "jaxpr_sha256": f"{n:064x}"}
        | dict.fromkeys(("name", "symbol"), f"circuit_{n}")
        for n in range(count)
    ]
    path.write_text(json.dumps(record))


def write_tracing_misses(path: Path, count: int) -> None:
    """Two for each of `count` functions."""
    text = TRACING.read_text()
    path.write_text("".join(text.replace("step", f"step_{n}") for n in range(count)))


def write_listing(path: Path, count: int) -> None:
    """A cache folder as `ls -l` prints it."""
    details = "-rw-r--r-- 1 user user 40960 Jan  5 12:05"
    path.write_text("".join(f"{details} jit_step_{n}-{n:064x}-cache\n" for n in range(count)))


def write_script(path: Path, count: int) -> None:
    """A sweep that sets XLA_FLAGS for each of its commands."""
    command = 'XLA_FLAGS="--xla_cpu_enable_fast_math=false" python train.py'
    path.write_text("".join(f"{command} --seed {n}\n" for n in range(count)))
