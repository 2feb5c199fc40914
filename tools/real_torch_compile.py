"""Checks torch.compile's keys, digests and what-if against real torch (6 GB a release)."""

from __future__ import annotations

import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tools import releases, torch_releases
from tools._captured import (
    PROGRAMS,
    WHYMISS,
    Disagreement,
    check_each,
    expect,
    lookups_in,
    output_of,
    release_parser,
    run_captured,
)
from tools.tables.torch_variables import OUTPUT as VARIABLES

TESTS = PROGRAMS.parent / "test_torch_compile.py"
JOB = PROGRAMS / "random_graphs.py"
# With this, the trace has the components of AOTAutograd's key too.
ALL_COMPONENTS = "+torch._functorch._aot_autograd.autograd_cache"


def main() -> None:
    parser = release_parser("real-torch-compile", __doc__, [torch_releases.NEWEST])
    parser.add_argument("--programs", type=int, default=40)
    parser.add_argument("--variables", type=int, help="try only so many; by default, all")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    def check(release: str) -> str:
        python = torch_releases.python_with(release)
        with tempfile.TemporaryDirectory() as name:
            env = {**os.environ, "TORCH_PYTHON": str(python), "WHYMISS": str(WHYMISS)}
            if subprocess.run([sys.executable, "-m", "pytest", "-q", TESTS], env=env).returncode:
                raise Disagreement(f"{TESTS.name} fails")
            keys = check_keys(python, Path(name), options.seed, options.programs)
            known = _variables(release)
            chosen = random.Random(options.seed).sample(known, options.variables or len(known))
            return f"{keys}; {check_predictions(python, Path(name), chosen)}"

    check_each(options.releases, check)


def check_keys(python: Path, folder: Path, seed: int, count: int) -> str:
    """The capture's keys must be the cache's folders, and its digests those in torch's trace."""
    cache, capture, trace = folder / "cache", folder / "all.zip", folder / "trace"
    env = torch_releases.environment(cache, TORCH_TRACE=str(trace), TORCH_LOGS=ALL_COMPONENTS)
    run_captured(python, capture, [JOB, str(seed), str(count)], env)
    rebuilt = {it["key"]: it for it in lookups_in(capture) if it["verification"] == "verified"}
    written = {key for key, it in rebuilt.items() if it["outcome"] != "not-written"}
    expect("keys that only one side has", written ^ _stored_keys(cache), set())
    compared = from_text = 0
    for logged in lookups_in(trace):
        digests = {it["name"]: it["digest"] for it in _leaves(rebuilt[logged["key"]])}
        expect("digests", digests, {it["name"]: it["digest"] for it in _leaves(logged)})
        compared += len(digests)
        from_text += sum(it["source"] == "recomputed" for it in _leaves(logged))
    return f"{len(rebuilt)} keys and {compared} digests agree; the trace alone gives {from_text}"


def check_predictions(python: Path, folder: Path, settings: list[tuple[str, str]]) -> str:
    """A variable that changes the graph itself, or makes the compile fail, is counted apart."""

    def launch(name: str, **variables: str) -> list[Any]:
        env = torch_releases.environment(folder / "reruns", **variables)
        # Or a hit would hide Inductor's key.
        output_of(["rm", "-rf", folder / "reruns" / "aotautograd"])
        run_captured(python, folder / name, [JOB, "plain", "1"], env)
        return lookups_in(folder / name)

    launch("first.zip")
    right, apart = 0, []
    for name, value in settings:
        predicted = lookups_in(folder / "first.zip", "--env", f"{name}={value}")
        try:
            real = launch(f"{name}.zip", **{name: value})
        except Disagreement:
            real = []
        if (
            len(real) != len(predicted)
            or not all(it["key"] for it in predicted)
            or _graphs(real) != _graphs(predicted)
        ):
            apart.append(name)
            continue
        expect(
            f"keys with {name}={value}", *([it["key"] for it in all_] for all_ in (predicted, real))
        )
        right += 1
    return (
        f"{right} variables give the predicted keys, and {len(apart)} cannot be compared: {apart}"
    )


def _variables(release: str) -> list[tuple[str, str]]:
    """Each switch or number, with a value that is not its default."""
    found = {}
    for line in VARIABLES.read_text().splitlines():
        name, _, _, unset, zero, one, _, first, last = (line.split("\t") + [""] * 9)[:9]
        is_plain = all(re.fullmatch(r"True|False|[01]", it) for it in (zero, one))
        if is_plain and releases.number(first) <= releases.number(release) <= releases.number(last):
            found[name] = "0" if unset == one else "1"
    return sorted(found.items())


def _stored_keys(cache: Path) -> set[str]:
    return {it.name for pattern in ("aotautograd/a*", "fxgraph/*/f*") for it in cache.glob(pattern)}


def _leaves(lookup: Any) -> Iterator[Any]:
    return (leaf for entry in lookup["entries"] for leaf in entry.get("children", [entry]))


def _graphs(lookups: list[Any]) -> list[str]:
    return [it["digest"] for lookup in lookups for it in _leaves(lookup) if it["name"] == "gm"]


if __name__ == "__main__":
    main()
