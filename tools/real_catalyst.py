"""Captures real Catalyst, and checks whymiss's hits and misses against the MLIR that it emits."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

from tools import releases
from tools._captured import (
    PROGRAMS,
    check_each,
    expect,
    lookups_in,
    output_of,
    release_parser,
    run_captured,
)

# Old releases set no upper bounds on what they need.
PINS = {"0.11.0": ["pennylane==0.41.0", "pennylane-lightning==0.41.0", "gast", "autoray<0.8"]}


def main() -> None:
    parser = release_parser("real-catalyst", __doc__, ["0.15.0", "0.11.0"])
    check_each(parser.parse_args().releases, check)


def check(release: str) -> str:
    packages = [f"pennylane-catalyst=={release}", *PINS.get(release, [])]
    python = releases.environment(f"catalyst-{release}", packages)
    job, env = [PROGRAMS / "catalyst_circuits.py"], releases.cpu_environment()
    truth = json.loads(output_of([python, *job], env=env))
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "run.zip")
        run_captured(python, capture, job, env)
        lookups = lookups_in(capture)
    outcomes = [lookup["outcome"] for lookup in lookups if lookup["framework"] == "catalyst"]
    # A use of a QNode that emits no function of its own was a hit. One that does misses twice:
    # for the QNode, and for its body in the new module.
    hits, misses = truth["uses"] - truth["emitted"], 2 * truth["emitted"]
    expect("outcomes", sorted(outcomes), ["hit"] * hits + ["miss"] * misses)
    return (
        f"{hits} hit and {misses} misses, for {truth['uses']} uses of {truth['emitted']} functions"
    )


if __name__ == "__main__":
    main()
