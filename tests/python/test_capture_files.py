"""Which files the capture script writes, replaces and leaves alone. No framework is needed."""

import os
import subprocess
import sys
import zipfile

import pytest
from captures import Capture, caching, python

from tools._captured import SCRIPT, WHYMISS

# Hands the script what a recorder would. Each argument is a step.
JOB = """
import gc, os, resource, subprocess, sys, whymiss_capture
(recording,) = [it for it in gc.get_objects() if isinstance(it, whymiss_capture.Recording)]
for step in sys.argv[1:]:
    if step.startswith("worker-"):
        subprocess.run([sys.executable, "job.py", step[7:]], check=True)
    elif step.startswith("limit-"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(step[6:]),) * 2)
    elif step == "wait":
        print(flush=True)
        input()
    else:
        recording.write({f"lookups/{step}": os.urandom(3000)})
print("done")
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    return tmp_path


def run(folder, *steps, output="run.zip", **variables):
    arguments = [SCRIPT, "-o", output, "job.py", *steps]
    result = python(sys.executable, folder, *arguments, env=caching(folder, **variables))
    assert (result.returncode, result.stdout[-5:]) == (0, "done\n"), result.stderr
    return result.stderr


def paused(folder, *steps):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    job = subprocess.Popen(
        [sys.executable, SCRIPT, "job.py", *steps], cwd=folder, text=True, **pipes
    )
    job.stdout.readline()
    return job


def recorded(folder):
    captures = [Capture(file) for file in folder.glob("*.zip") if zipfile.is_zipfile(file)]
    return {
        it.path.name: " ".join(name[8:] for name in it.files if name.startswith("lookups/"))
        for it in captures
    }


def rank(number, count):
    return {"RANK": str(number), "WORLD_SIZE": str(count)}


@pytest.mark.parametrize(
    ("output", "victim", "variables"),
    [("job.py", "job.py", {}), ("data.zip", "data.zip", {}), ("a.zip", "a.rank1.zip", rank(1, 2))],
)
def test_what_is_no_capture_is_not_overwritten(folder, output, victim, variables):
    if victim.endswith(".zip"):
        with zipfile.ZipFile(folder / victim, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("manifest.json", '{"tool": "another"}')
    before, env = (folder / victim).read_bytes(), caching(folder, **variables)
    result = python(sys.executable, folder, SCRIPT, "-o", output, "-c", "print(1)", env=env)
    assert (result.returncode, result.stdout) == (2, "") and "not a capture" in result.stderr
    code = f"import whymiss_capture as w\nwith w.capture({output!r}): print(1)"
    result = python(sys.executable, folder, "-Bc", code, env={**env, "PYTHONPATH": SCRIPT.parent})
    assert result.stdout == "" and "FileExistsError" in result.stderr
    assert (folder / victim).read_bytes() == before


def test_a_mistyped_script_keeps_the_capture(folder):
    run(folder, "a", "worker-b")
    result = python(sys.executable, folder, SCRIPT, "jbo.py")
    assert result.returncode == 2 and "nothing was recorded" in result.stderr
    assert recorded(folder) == {"run.zip": "a", "run.worker1.zip": "b", "run.idle.zip": ""}
    run(folder, "c")
    assert recorded(folder) == {"run.zip": "c"}


def test_a_rerun_clears_its_own_files_and_no_others(folder):
    run(folder, "mine", output="run.rank7.zip")
    (folder / "run.worker1.zip").write_text("notes")
    run(folder, "a", "worker-b", "worker-c")
    assert run(folder, "worker-d") == ""
    assert recorded(folder) == {"run.zip": "", "run.worker2.zip": "d", "run.rank7.zip": "mine"}
    assert (folder / "run.worker1.zip").read_text() == "notes"


def test_ranks_clear_an_earlier_run_and_not_each_other(folder):
    run(folder, "alone")
    for number in range(3):
        run(folder, "old", "worker-old", **rank(number, 3))
    for number in range(2):
        assert run(folder, "new", **rank(number, 2)) == ""
    assert recorded(folder) == {"run.rank0.zip": "new", "run.rank1.zip": "new"}
    run(folder, "alone")
    assert recorded(folder) == {"run.zip": "alone"}


@pytest.mark.parametrize("steps", [("a", "wait"), ("wait", "a"), ("worker-a", "wait")])
def test_two_jobs_at_once_both_keep_their_lookups(folder, steps):
    first = paused(folder, *steps)
    said = {"b": run(folder, "b"), "a": first.communicate("\n")[1]}
    files = {lookups: name for name, lookups in recorded(folder).items() if lookups}
    assert files.keys() == {"a", "b"}
    assert all(name in said[job] for job, name in files.items() if name != "run.zip")


@pytest.mark.parametrize("output", ["job.py/run.zip", os.devnull])
def test_a_job_runs_though_it_cannot_be_recorded(folder, output):
    (line,) = run(folder, "a", "worker-b", output=output).splitlines()
    assert line.startswith(f"whymiss_capture: cannot write {output}: ")


def test_a_full_disk_does_not_cost_the_earlier_capture(folder):
    run(folder, "a")
    (line,) = run(folder, "limit-100", "b").splitlines()
    assert line.endswith("is not recorded. Kept from an earlier run: run.zip.")
    assert recorded(folder) == {"run.zip": "a"}


@pytest.mark.parametrize("limit", [400, 3500, 3800, 7000, 9000])
def test_a_capture_that_fills_the_disk_shows_it(folder, limit):
    (line,) = run(folder, f"limit-{limit}", *"abcdef").splitlines()
    assert line.endswith("its capture is incomplete.")
    shown = subprocess.run([WHYMISS, "inspect", folder / "run.zip"], capture_output=True, text=True)
    assert any(
        word in shown.stdout + shown.stderr for word in ["are missing", "cut short", "is empty"]
    )
    run(folder, "g")
    assert recorded(folder) == {"run.zip": "g"}
