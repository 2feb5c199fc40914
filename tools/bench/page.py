"""The cases that run the site in Chromium. page.js drives it."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path

from tools import _browsers
from tools.bench import inputs
from tools.bench.measure import Timing, best_of, jax_hashing, least, ratio, require


def page_module(runs: int) -> None:
    """from choosing the files of 71,000 operations to their key, beside JAX's hashing"""
    folder = inputs.layers()
    with jax_hashing(folder / inputs.MODULE) as baseline:
        [before] = best_of(runs, baseline)
        print("  in a page that has waited for the files, then in one that has only just opened")
        ours = [_drive(scenario, 2 * runs, folder) for scenario in ("key", "firstKey")]
        [after] = best_of(runs, baseline)
    require(max(it.processor_ms for it in ours), 1000, "ms for the key")
    jax = least([before, after])
    print(f"  JAX: {jax}, which is {' and '.join(ratio(jax, it) for it in ours)} as long")


def page_diff(runs: int) -> None:
    """from choosing two such modules that differ in one constant to the finding"""
    _drive("diff", runs, inputs.layers(), inputs.with_one_constant_changed(inputs.layers()))


def page_what_if(runs: int) -> None:
    """from a keystroke in XLA_FLAGS to the new key, with 71,000 operations loaded"""
    _drive("keystroke", runs, inputs.layers())


def page_lookups(runs: int) -> None:
    """a capture of 2,000 lookups, then the log of 512 ranks"""
    for path in (inputs.capture(2000), inputs.ranks(512)):
        _drive("list", runs, path)


def page_compiles(runs: int) -> None:
    """a log of 10,000 compiles is drawn, and some of them opened"""
    _drive("timeline", runs, inputs.compiles(10_000))


def _drive(scenario: str, runs: int, *paths: Path) -> Timing:
    """Prints the best figures, and returns the time until the answer was shown."""
    script = Path(__file__).with_suffix(".js")
    environment = {**os.environ, "CHROMIUM": _browsers.chromium()}
    command: list[str | Path] = ["node", script, scenario, str(runs), *paths]
    lines = subprocess.check_output(command, env=environment).splitlines()
    rounds = [json.loads(line) for line in lines]
    shown, longest = (least(Timing(*it[name]) for it in rounds) for name in ("shown", "longest"))
    print(f"  whymiss on {paths[0].name}: {shown}; the main thread's longest task: {longest}")
    require(longest.processor_ms, 100, "ms for one task")
    return shown
