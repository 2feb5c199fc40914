"""Tries an installed whymiss: the module, the command on this same file, pytest and a kernel."""

import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import whymiss

SUITE = """\
import installed, pytest
@pytest.mark.whymiss(max_compiles=1)
def test_ragged():
    installed.train()
"""
CELLS = [
    "%load_ext whymiss\nimport jax, numpy as np\n@jax.jit\ndef step(tokens): return tokens * 2",
    "step(np.ones(3))",
    "step(np.ones(4))",
]


def train(lengths=(3, 4, 5)):
    step = jax.jit(lambda tokens: jax.numpy.sin(tokens).sum())
    for length in lengths:
        step(np.ones(int(length)))


def says(words, status, *command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert words in done.stdout and done.returncode == status, done


def main():
    with whymiss.watch() as seen:
        train()
    assert seen.report["functions"][0]["compiles"] == 3
    cause = "the shape of `tokens` changes"
    for command in (["whymiss"], [sys.executable, "-m", "whymiss"]):
        says(cause, 0, *command, "run", "--html", "a.html", __file__, "3", "4")
    says("Nothing compiled needlessly", 0, "whymiss", "run", "-o", "one.zip", __file__, "3")
    says("] <lambda> recompiled", 0, "whymiss", "run", "--live", __file__, "3", "4")
    says("in the baseline", 1, "whymiss", "check", ".whymiss/last", "--baseline", "one.zip")
    Path("test_suite.py").write_text(SUITE)
    says("the limit is 1", 1, "pytest", "--strict-markers", "test_suite.py")
    says("= whymiss =", 1, "pytest", "--whymiss", "test_suite.py")
    says("step compiled again", 0, sys.executable, "notebook.py", *CELLS)
    Path("pyproject.toml").write_text("[tool.whymiss]\nmax-compiles = 2\n")
    says("Nothing compiled needlessly", 0, "whymiss", "run", __file__, "5", "6")


if __name__ == "__main__":
    train(sys.argv[1:]) if sys.argv[1:] else main()
