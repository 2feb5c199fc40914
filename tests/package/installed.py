"""Tries an installed whymiss: the module, and then the command on this same file."""

import subprocess
import sys

import jax
import numpy as np
import whymiss


def train():
    step = jax.jit(lambda tokens: jax.numpy.sin(tokens).sum())
    for length in (3, 4, 5):
        step(np.ones(length))


if sys.argv[1:] == ["job"]:
    train()
else:
    with whymiss.watch() as seen:
        train()
    assert seen.report["functions"][0]["compiles"] == 3
    for command in (["whymiss"], [sys.executable, "-m", "whymiss"]):
        done = subprocess.run(
            [*command, "run", "--html", "a.html", __file__, "job"], capture_output=True, check=True
        )
        assert b"the shape of `tokens` changes" in done.stderr, done.stderr
