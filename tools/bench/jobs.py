"""The cases that run a job with and without `whymiss run`."""

from __future__ import annotations

import contextlib
import os
import tempfile

from tools import releases
from tools.bench.measure import WHYMISS, best_of, process, ratio, require

MANY_COMPILES = """
import jax, numpy as np
step = jax.jit(lambda x: x * 2 + 1)
for length in range(2000):
    step(np.ones(length + 1, "float32"))
"""
LARGE_CONSTANTS = """
import os
os.environ["JAX_EMBEDDED_CONSTANTS_MAX_BYTES"] = "2000000000"
import jax, numpy as np
table = np.random.default_rng(0).random((25_000, 1000), "float32")
step = jax.jit(lambda x: (x @ table).sum())
for rows in range(4):
    step(np.ones((rows + 1, 25_000), "float32")).block_until_ready()
"""


def many_compiles(runs: int) -> None:
    """a job of 2,000 small compiles with no cache"""
    _compare_jax(runs, MANY_COMPILES, most=1.05)


def large_constants(runs: int) -> None:
    """a job that compiles 100 MB of constants four times"""
    _compare_jax(runs, LARGE_CONSTANTS, most=2)


def _compare_jax(runs: int, code: str, *, most: float) -> None:
    os.environ["JAX_PLATFORMS"] = "cpu"
    compare(runs, [str(releases.python_with(releases.JAX[-1])), "-c", code], most=most)


def compare(runs: int, job: list[str], *, most: float, warm_ups: int = 0) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        # In a history of its own each time, so that no launch is compared with another.
        fresh = ["sh", "-c", 'rm -rf .whymiss; exec "$@" 2>/dev/null', "sh"]
        alone = process(*fresh, *job)
        for _ in range(warm_ups):
            alone()
        plain, watched = best_of(runs, alone, process(*fresh, WHYMISS, "run", *job))
    print(f"  alone: {plain}; under whymiss run: {watched}, which is {ratio(watched, plain)}")
    require(watched.elapsed_ms / plain.elapsed_ms, most, "times as long")
