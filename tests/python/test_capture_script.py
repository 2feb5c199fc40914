"""The capture script apart from any framework."""

import io
import os
import sys
import zipfile

import pytest
from captures import Capture, caching, python

from capture.parts.archive import Archive, packed
from capture.parts.torch_dumps import GRAPH_DUMP, Dump
from tools import bundle_capture
from tools._captured import SCRIPT

SHOW_ITSELF = """
import sys, traceback
print(sys.argv, sys.path, sys.flags, __name__, globals().get("__file__"), sys.stdin.read())
traceback.print_stack()
sys.exit(7)
"""


def test_the_script_is_what_its_parts_make():
    assert SCRIPT.read_text() == bundle_capture.bundle(), "run ./dev bundle-capture"


@pytest.mark.parametrize(
    "job", [["job.py", "-o", "--no-ir", "-h"], ["-m", "job", "--", "-m"], ["-c", SHOW_ITSELF, "x"]]
)
def test_the_job_sees_what_it_would_have_seen(tmp_path, job):
    (tmp_path / "job.py").write_text(SHOW_ITSELF)
    plain = python(sys.executable, tmp_path, "-O", *job, input="piped")
    result = python(sys.executable, tmp_path, "-O", SCRIPT, "-o", "a/b.zip", *job, input="piped")
    assert (result.returncode, result.stdout, result.stderr) == (7, plain.stdout, plain.stderr)
    assert Capture(tmp_path / "a/b.zip").manifest["ir"] is True


def test_another_sitecustomize_still_runs_and_nothing_is_left_behind(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('theirs')")
    (tmp_path / "tmp").mkdir()
    env = caching(tmp_path, PYTHONPATH=str(tmp_path), TMPDIR=str(tmp_path / "tmp"))
    code = "import sitecustomize; print(sitecustomize.__file__)"
    result = python(sys.executable, tmp_path, SCRIPT, "-c", code, env=env)
    # It runs once for the script's own interpreter, and once for the job's.
    assert result.stdout.endswith(f"theirs\n{tmp_path}/sitecustomize.py\n")
    assert os.listdir(tmp_path / "tmp") == []


def test_a_launchers_ranks_share_a_run_and_its_next_step_does_not(tmp_path):
    def run(rank, step):
        job = {"SLURM_JOB_ID": "41", "SLURM_STEP_NUM_TASKS": "2"}
        env = caching(tmp_path, SLURM_PROCID=rank, SLURM_STEP_ID=step, **job)
        python(sys.executable, tmp_path, SCRIPT, "-c", "pass", env=env)
        return Capture(tmp_path / f"run.rank{rank}.zip").manifest["run"]

    assert run("0", "0") == run("1", "0") != run("1", "1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([SCRIPT], "name the script"),
        ([SCRIPT, "-o", ".", "job.py"], "cannot write ."),
        ([SCRIPT, "--noir", "job.py"], "--noir"),
        (["-I", SCRIPT, "job.py"], "use capture()"),
    ],
)
def test_a_bad_command_is_refused_before_the_job_starts(tmp_path, arguments, message):
    result = python(sys.executable, tmp_path, *arguments)
    assert result.returncode == 2 and message in result.stderr


def test_the_archive_is_whole_after_every_write(tmp_path):
    archive, members = Archive(io.FileIO(tmp_path / "a.zip", "w")), {}
    for number in range(120):
        # Names come round again, and sizes straddle the gap before the directory.
        added = {f"member{number % 50}": os.urandom(number * 7919 % 3000)}
        archive.add(packed(added))
        members.update(added)
        with zipfile.ZipFile(tmp_path / "a.zip") as read:
            assert {name: read.read(name) for name in read.namelist()} == members
    archive.close()


def test_the_archive_holds_more_members_than_sixteen_bits_count(tmp_path):
    archive = Archive(io.FileIO(tmp_path / "a.zip", "w"))
    archive.add(packed({str(number): b"x" for number in range(66000)}))
    archive.close()
    with zipfile.ZipFile(tmp_path / "a.zip") as read:
        assert len(read.namelist()) == 66000 and read.read("65999") == b"x"


def test_a_graph_is_kept_once_and_only_when_whole(tmp_path):
    def block(line, operation):
        frames = f"[ScheduleSyncTensorsGraph]\n  step (model.py:{line})\n"
        graph = f"## BEGIN_GRAPH\nIR {{\n  %0 = {operation}\n}}\nGraph Hash: 2b\n## END_GRAPH\n"
        return f"{frames}Root Hashes: (1a)\n{graph}".encode()

    file, dump = tmp_path / "ir.txt.0", Dump(str(tmp_path / "ir.txt"), GRAPH_DUMP, ours=True)
    text = block(1, "aten::mul") + block(2, "aten::mul") + block(3, "aten::add")
    file.write_bytes(text[:-5])
    assert dump.news(ir=True) == block(1, "aten::mul")
    file.write_bytes(text)
    assert dump.news(ir=False) == (
        b"[ScheduleSyncTensorsGraph]\nRoot Hashes: (1a)\n"
        b"## BEGIN_GRAPH\nGraph Hash: 2b\n## END_GRAPH\n"
    )
