"""The capture under real torch, which is large: `./dev real-torch-compile` runs these."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from projects import Project, unpacked

from tools._captured import WHYMISS
from tools._shell import ROOT

pytestmark = pytest.mark.skipif("TORCH_PYTHON" not in os.environ, reason="needs torch")

JOB = """\
import os, torch
@torch.compile(dynamic=False, backend=os.environ.get("BACKEND", "eager"))
def step(tokens):
    return tokens.sin() * float(os.environ["SCALE"]) if "SCALE" in os.environ else tokens.sin()
def train():
    for length in map(int, os.environ.get("LENGTHS", "4 5 6").split()):
        step(torch.ones(length + int(os.environ.get("RANK", 0))))
train()
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "inductor"))
    project = Project(tmp_path, Path(os.environ["TORCH_PYTHON"]))
    project.write("train.py", JOB)
    return project


def test_a_job_goes_from_its_cause_to_fixed(project):
    answer = project.whymiss("run", "-o", "ci.zip", "train.py")[1]
    assert "tokens: f32[4] → f32[5] → f32[6]" in answer and "called at: train.py:7" in answer
    assert project.whymiss("check", "ci.zip", "--max-compiles", "step=1")[2] == 1
    assert "Fixed: step now compiles once" in project.whymiss("run", "train.py", LENGTHS="4 4")[1]


def test_twice_has_a_cache_of_its_own(project):
    answer = project.whymiss("run", "--twice", "train.py", BACKEND="inductor", LENGTHS="4")[1]
    assert "Every graph hit the cache" in answer
    assert not list(project.folder.glob("inductor/fxgraph"))
    project.write(
        "seeded.py",
        "import os, torch\nseed = str(os.getpid())\n"
        "torch.compile(lambda x: x.sin() * int(seed))(torch.ones(3))",
    )
    assert "has another graph" in project.whymiss("run", "--twice", "seeded.py")[1]


def test_the_users_own_trace_is_as_it_would_be(project):
    def records(folder):
        (trace,) = (project.folder / folder).iterdir()
        return re.findall(r'(?m)^V.* (\S+:\d+)\] \{"(?!str")(\w+)', trace.read_text())

    subprocess.run(
        [project.python, "train.py"],
        cwd=project.folder,
        env={**os.environ, "TORCH_TRACE": "plain"},
        check=True,
    )
    assert "step compiled 3 times" in project.whymiss("run", "train.py", TORCH_TRACE="beside")[1]
    assert records("beside") == records("plain")


def test_ranks_are_one_run(project):
    torchrun = ["-m", "torch.distributed.run", "--master-addr=127.0.0.1", "--nproc-per-node=2"]
    assert "step compiled 3 times" in project.whymiss("run", *torchrun, "train.py")[1]
    report = json.loads(project.whymiss("inspect", ".whymiss/last", "--json")[0])
    assert (len(report["runs"]), {it["rank"] for it in report["compiles"]}) == (1, {0, 1})


def test_a_crash_at_the_limit_is_explained_and_passes_no_gate(project):
    project.write("train.py", JOB.replace("dynamic=False", "dynamic=False, fullgraph=True"))
    _, answer, status = project.whymiss("run", "train.py", LENGTHS=" ".join(map(str, range(2, 12))))
    assert (
        status == 1 and "The job failed" in answer and "raised an error" in " ".join(answer.split())
    )
    assert project.whymiss("check", ".whymiss/last", "--max-compiles", "20")[2] == 3


@pytest.mark.parametrize("options", [[], ["--no-ir"]])
def test_no_secret_variable_or_generated_code_is_stored(project, options):
    project.write(
        "train.py",
        """\
import torch
@torch.library.custom_op("job::tagged", mutates_args=())
def tagged(x: torch.Tensor, tag: str) -> torch.Tensor:
    return x.clone()
tagged.register_fake(lambda x, tag: torch.empty_like(x))
@torch.compile
def step(x, api_key, url):
    return tagged(x.sin(), api_key) * len(url)  # planted-in-a-comment
for n in "12":
    step(torch.ones(3), f"planted-key-{n}", f"https://me:planted-password-{n}@host/")
""",
    )
    answer = project.whymiss(
        "run", "-o", "ci.zip", *options, "train.py", AWS_DYNAMODB_KEY="planted-variable"
    )[1]
    assert "new value" in " ".join(answer.split())
    assert ("`url` and `api_key`" in " ".join(answer.split())) == (not options)
    stored = unpacked((project.folder / "ci.zip").read_bytes())
    assert b"planted" not in stored and b"cpp_fused" not in stored
    assert (b"sin" in stored and b"train.py" in stored) == (not options)


def test_watch(project):
    project.write(
        "watched.py",
        """\
import torch, whymiss
step = torch.compile(lambda x: x.sin(), backend="eager", dynamic=False)
step(torch.ones(3))
with whymiss.watch(max_compiles=0):
    step(torch.ones(3))
with whymiss.watch(max_compiles={step: 0}):
    step(torch.ones(3))
print("steady")
with whymiss.watch(max_compiles=0):
    step(torch.ones(4))
""",
    )
    env = {**os.environ, "WHYMISS": str(WHYMISS), "PYTHONPATH": str(ROOT / "python")}
    done = subprocess.run(
        [project.python, "watched.py"], cwd=project.folder, env=env, capture_output=True, text=True
    )
    assert done.stdout == "steady\n" and "<lambda> compiled once, and the limit is 0" in done.stderr


def test_no_ir_keeps_no_name_or_shape_of_a_parameter(project):
    project.write(
        "train.py",
        """\
import os, torch
model = torch.nn.ModuleDict({"private_layer": torch.nn.Linear(7919, int(os.environ["WIDTH"]))})
step = torch.compile(lambda x: model["private_layer"](x), dynamic=False)
with torch.no_grad():
    for rows in (2, 3, 4):
        step(torch.ones(rows, 7919))
""",
    )
    for width in "23":
        answer = project.whymiss("run", "--no-ir", "-o", "ci.zip", "train.py", WIDTH=width)[1]
        assert "`x.shape[0]` changes" in answer and "(empty)" not in answer
    stored = unpacked((project.folder / "ci.zip").read_bytes())
    assert b"private_layer" not in stored and not re.search(rb"[\[ ]7919[,\]]", stored)
