"""Long jobs, declared limits and baselines, under real JAX."""

import json
import re

SERVER = """\
import os, sys, jax, numpy as np
@jax.jit
def prefill(tokens):
    return jax.numpy.sin(tokens).sum()
for length in range(1, 1 + int(os.environ.get("BUCKETS", 3))):
    prefill(np.ones(length))
print("serving", flush=True)
sys.stdin.readline()
"""
MODEL = """\
import os, jax, numpy as np
@jax.jit
def train_step(layers, x):
    for weights in layers:
        x = jax.numpy.tanh(x @ weights) + x
    return x.sum()
for step in range(int(os.environ.get("SHAPES", 1))):
    train_step([np.ones((4, 4))] * int(os.environ.get("LAYERS", 2)), np.ones((1 + step, 4)))
"""


def test_recompiles_are_told_while_the_job_runs(project):
    project.write("serve.py", SERVER)
    job = project.start("run", "--live", "serve.py", BUCKETS="20")
    lines = [job.stderr.readline() for _ in range(5)]
    assert re.fullmatch(
        r"whymiss: \[[\d.]+ s\] prefill recompiled: tokens f32\[1\] → f32\[2\], "
        r"at serve.py:6 \([\d.]+ s\)\n",
        lines[0],
    )
    assert "has recompiled 8 times" in lines[3] and "has recompiled 16 times" in lines[4]
    assert job.stdout.readline() == "serving\n"
    answer = project.whymiss("inspect", ".whymiss/last")[0]
    assert "The job is still running." in answer and "prefill compiled 20 times" in answer
    assert project.whymiss("check", ".whymiss/last", "--max-compiles", "99")[2] == 3
    assert "recompiled" not in job.communicate("\n")[1]
    assert project.whymiss("check", ".whymiss/last", "--max-compiles", "99")[2] == 0


def test_a_running_job_that_has_compiled_nothing_is_not_the_one_before(project):
    project.whymiss("run", "train.py", FAULT="ragged")
    project.write("serve.py", SERVER)
    job = project.start("run", "serve.py", BUCKETS="0")
    job.stdout.readline()
    answer, _, status = project.whymiss("inspect", ".whymiss/last")
    job.communicate("\n")
    assert status == 0 and answer.startswith("The job is still running. Nothing was compiled.")


def test_declared_limits_keep_the_answer_quiet_until_something_is_new(project):
    project.write("serve.py", SERVER)
    project.write(
        "pyproject.toml", "\ufeff[tool.whymiss]\r\nmax-compiles = { prefill = 3, decode = 1 }\r\n"
    )
    answer = project.whymiss("run", "--live", "serve.py")[1]
    assert answer.startswith("whymiss: Nothing compiled needlessly.")
    statuses = [
        project.whymiss("check", ".whymiss/last", *it)[2]
        for it in ([], ["--max-compiles=1"], ["--max-compiles=prefill=2"])
    ]
    assert statuses == [0, 0, 1]
    answer = project.whymiss("run", "serve.py", BUCKETS="4")[1]
    assert "prefill compiled 4 times, past its limit of 3" in answer and "f32[3] → f32[4]" in answer
    assert project.whymiss("check", ".whymiss/last")[2] == 1


def test_a_limit_of_the_wrong_kind_is_an_error(project):
    project.whymiss("run", "train.py")
    for setting in ('max-compiles = "3"', "max-compiles = { step = -1 }", "max_compile = 3"):
        project.write("pyproject.toml", f"[tool.whymiss]\n{setting}\n")
        _, error, status = project.whymiss("check", ".whymiss/last", "--max-compiles=9")
        assert status == 2 and "pyproject.toml" in error and "line 2" in error


def test_a_baseline_shows_what_a_commit_added(project):
    project.write("model.py", MODEL)
    for name, variables in {"old": {}, "deep": {"LAYERS": "24"}, "more": {"SHAPES": "2"}}.items():
        project.whymiss("run", "-o", f"{name}.zip", "model.py", cached=True, **variables)
    report = json.loads(project.whymiss("diff", "old.zip", "deep.zip", "--json")[0])
    lead, table = report["findings"][0], report["before_and_after"]
    assert lead["id"] == "program-grew" and lead["evidence"][0]["at"].endswith("model.py:5")
    assert [it["id"] for it in report["findings"] if it["severity"] == "cause"] == ["program-grew"]
    assert re.fullmatch(r"train_step 1 \d+ → \d+ .* → .*", " ".join(table["rows"][0]["cells"]))
    assert table["note"].count("% of the job's") == 2

    def check(name, baseline="old"):
        output, _, status = project.whymiss("check", f"{name}.zip", "--baseline", f"{baseline}.zip")
        return output.splitlines()[0], status

    assert check("old")[1] == check("old", baseline="deep")[1] == 0
    assert check("more") == ("Failed. train_step compiled twice, and once in the baseline.", 1)
    assert re.match(r"Failed. train_step has \d+ operations", check("deep")[0])
    project.whymiss("run", "-o", "crashed.zip", "train.py", "fail")
    assert check("old", baseline="crashed")[1] == 3
