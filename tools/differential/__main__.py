"""Runs batches of random programs under each release, and compares the keys."""

from __future__ import annotations

import json
import random
import shutil
import tempfile
from pathlib import Path

from tools import differential, releases
from tools._captured import (
    SCRIPT,
    Disagreement,
    check_each,
    files_in,
    lookups_in,
    output_of,
    release_parser,
)
from tools._shell import ROOT, TARGET
from tools.differential.flags import process_variables

DEFAULT_RELEASES = ["0.4.20", "0.4.30", "0.4.38", "0.6.2", "0.8.2", "0.10.2", releases.JAX[-1]]
# XLA reads its flags once, so each set of them takes a process.
BATCH = 25
INPUTS = ("module.mlirbc", "compile_options.pb", "config.json", "topology.json")
KEPT = TARGET / "differential"


def main() -> None:
    parser = release_parser("differential", differential.__doc__, DEFAULT_RELEASES)
    parser.add_argument("--programs", type=int, default=1050, metavar="N", help="in all")
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    options = parser.parse_args()
    each = -(-options.programs // len(options.releases))
    check_each(options.releases, lambda release: check(release, each, options.seed))


def check(release: str, programs: int, seed: int) -> str:
    compared, differing = 0, []
    for start in range(0, programs, BATCH):
        batch, count = f"{release}-{seed}-{start}", min(BATCH, programs - start)
        with tempfile.TemporaryDirectory() as folder:
            capture = Path(folder, "run.zip")
            _run_batch(release, batch, count, capture)
            expected = _extract_inputs(capture, Path(folder, "inputs"))
            found = {lookup["key"] for lookup in lookups_in(Path(folder, "inputs"))}
            if missing := [key for key in expected if key not in found]:
                KEPT.mkdir(parents=True, exist_ok=True)
                shutil.copy(capture, KEPT / f"{batch}.zip")
                differing += [f"{batch}.zip: {key}" for key in missing]
        compared += len(expected)
    if differing or compared < programs:
        summary = f"{len(differing)} of {compared} keys differ; the captures are in {KEPT}"
        raise Disagreement("\n  ".join([summary, *differing]))
    return f"{programs} programs, {compared} keys, all equal"


def _run_batch(release: str, batch: str, count: int, capture: Path) -> None:
    variables = process_variables(random.Random(batch), capture.parent)
    env = releases.cpu_environment(PYTHONPATH=f"{ROOT}:{SCRIPT.parent}", **variables)
    worker = ["-m", "tools.differential.worker", batch, str(count), str(capture)]
    output_of([releases.python_with(release), *worker], env=env, cwd=capture.parent)


def _extract_inputs(capture: Path, folder: Path) -> list[str]:
    """Gives JAX's keys. whymiss gets only the inputs, so it has no answer to copy."""
    files = files_in(capture)
    if errors := [it.decode() for name, it in files.items() if name.startswith("errors/")]:
        raise Disagreement("\n".join(errors))
    for name, content in files.items():
        if (path := folder / name).name in INPUTS:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return [json.loads(it)["key"] for name, it in files.items() if name.endswith("/lookup.json")]


if __name__ == "__main__":
    main()
