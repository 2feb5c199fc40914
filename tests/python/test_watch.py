"""whymiss.watch(), from the checkout."""

import json
import re
from pathlib import Path

import pytest
from captures import MIDDLE, NEWEST, python

from tools import releases
from tools._captured import WHYMISS
from tools._shell import ROOT

PROGRAMS = Path(__file__).with_name("programs")


ENVIRONMENT = releases.cpu_environment(WHYMISS=str(WHYMISS), PYTHONPATH=str(ROOT / "python"))


def with_tools():
    return releases.environment(
        "kernel-and-pytest", [f"jax=={NEWEST}", "ipykernel", "nbclient", "pytest-xdist"]
    )


def output(interpreter, folder, *arguments):
    result = python(interpreter, folder, *arguments, env=ENVIRONMENT)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("release", [MIDDLE, NEWEST])
def test_blocks_fail_with_the_explanation(release, tmp_path):
    printed = output(releases.python_with(release), tmp_path, PROGRAMS / "watched.py")
    assert printed.count("whymiss: ") == 3


def test_a_notebook_shows_the_answer_under_the_cell(tmp_path):
    kernel = with_tools()
    block = "with whymiss.watch():\n    for n in (3, 4): step(np.ones(n))"
    first = "import jax, whymiss, numpy as np\n@jax.jit\ndef step(tokens): return tokens * 2"
    cells = json.loads(output(kernel, tmp_path, PROGRAMS / "notebook.py", first, block, block))
    assert "the shape of `tokens` changes" in cells[1] and "In[2]:2" in cells[1]
    assert "Nothing compiled in this block" in cells[2]


def test_the_extension_answers_only_under_a_cell_that_recompiles(tmp_path):
    first = (
        "%load_ext whymiss\nimport jax, numpy as np\n@jax.jit\ndef step(tokens): return tokens * 2"
    )
    calls = [f"_ = step(np.ones({length}))" for length in (3, 3, 4, 4)]
    cells = json.loads(output(with_tools(), tmp_path, PROGRAMS / "notebook.py", first, *calls))
    assert [bool(it) for it in cells] == [False, False, False, True, False]
    assert "step compiled again" in cells[3] and "tokens: f32[3] → f32[4]" in cells[3]


def test_a_block_is_compared_with_earlier_ones_and_counts_only_its_own(tmp_path):
    job = """\
import jax, numpy as np, whymiss
step = jax.jit(lambda tokens: tokens * 2)
for length in (3, 4):
    with whymiss.watch(max_compiles=1) as seen:
        step(np.ones(length))
print(seen.answer, seen.report["functions"][0]["compiles"])
"""
    printed = output(with_tools(), tmp_path, "-c", job)
    assert "tokens: f32[3] → f32[4]" in printed and printed.endswith(" 1\n")


SUITE = """\
import jax, numpy as np, pytest
step = jax.jit(lambda tokens: tokens * 2)

def test_warms_up():
    for length in (3, 4):
        step(np.ones(length))

@pytest.mark.whymiss(max_compiles={step: 1})
def test_ragged():
    test_warms_up()

@pytest.mark.whymiss(max_compiles="1")
def test_mistyped():
    pass

@pytest.mark.whymiss
def test_steady():
    step(np.ones(3))
"""
REMADE = """\
import jax, numpy as np, pytest

@pytest.fixture
def update():
    return jax.jit(lambda x: jax.numpy.sin(x) - x)

@pytest.mark.parametrize("case", range(6))
def test_update(update, case):
    update(np.ones(3))

@jax.jit
def steady(x):
    return x + 1

@pytest.mark.whymiss(max_compiles=1)
@pytest.mark.parametrize("case", range(4))
def test_marked(case):
    steady(np.ones(3))
"""


def run_suite(folder, text, *options):
    (folder / "test_suite.py").write_text(text)
    arguments = ("-m", "pytest", "-p", "whymiss._pytest", "--strict-markers", *options)
    return python(with_tools(), folder, *arguments, env=ENVIRONMENT).stdout


def test_a_marked_test_starts_from_empty_caches(tmp_path):
    printed = run_suite(tmp_path, SUITE)
    assert "2 failed, 2 passed" in printed and "TypeError: max_compiles" in printed
    assert "<lambda> compiled twice, and the limit is 1" in printed


@pytest.mark.parametrize("options", [[], ["-n2"]])
def test_the_suite_ends_with_its_costliest_compiles(tmp_path, options):
    summary = run_suite(tmp_path, REMADE, "--whymiss", *options).split("= whymiss =")[1]
    assert "it is a new function object each time" in summary and "test_suite.py:9" in summary
    assert "6 x  <lambda>" in summary and "10 passed" in summary
    assert "clear_caches" not in summary and not re.search(
        r"steady compiled (twice|\d+ times)", summary
    )


def test_the_plugin_loads_nothing_until_it_is_used(tmp_path):
    test = "import sys\ndef test_it(): assert 'whymiss._capture' not in sys.modules"
    assert "1 passed" in run_suite(tmp_path, test)
