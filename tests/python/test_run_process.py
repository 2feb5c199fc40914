"""Under `whymiss run` a job behaves as it does without it. Most need no framework."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import venv
from pathlib import Path

import pytest
from captures import Capture

from tools._captured import WHYMISS
from tools._shell import ROOT

# Says which signals it gets. SIGWINCH asks how many, and a line of input ends it.
# A handler could interrupt another's print, so it waits for them.
LISTENER = """\
import os, signal, threading
wanted, got = {signal.SIGTERM, signal.SIGUSR1, signal.SIGINT, signal.SIGWINCH}, 0
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0))).start()
print(os.getpid(), flush=True)
while True:
    is_question = signal.sigwait(wanted) == signal.SIGWINCH
    got += not is_question
    print(got if is_question else "got", flush=True)
"""


def listener(project, **options):
    project.write("listen.py", LISTENER)
    process = project.start("run", "listen.py", options={"start_new_session": True}, **options)
    return process, int(process.stdout.readline())


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(project, send):
    process, _ = listener(project)
    for count, number in enumerate([signal.SIGTERM, signal.SIGUSR1, signal.SIGINT] * 4, 1):
        send(process.pid, number)
        assert process.stdout.readline() == "got\n"
        # Signals are passed on in order, so a second copy would come before this.
        process.send_signal(signal.SIGWINCH)
        assert process.stdout.readline() == f"{count}\n"
    process.communicate("\n")
    assert process.returncode == 0


def test_a_signal_that_comes_before_the_job_has_started_reaches_it(project):
    history = project.folder / ".whymiss"
    history.mkdir()
    with (history / ".lock").open("w") as lock:
        # whymiss writes its .gitignore and then waits for this lock, with no job yet.
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = project.start("run", "-c", "input()")
        while not (history / ".gitignore").exists():
            time.sleep(0.01)
        process.terminate()
    assert process.wait(timeout=60) == -signal.SIGTERM


def test_nohup_holds(project):
    process, _ = listener(project, before=["nohup"])
    os.killpg(process.pid, signal.SIGHUP)
    process.send_signal(signal.SIGHUP)
    process.send_signal(signal.SIGWINCH)
    assert process.stdout.readline() == "0\n"
    assert "whymiss: " in process.communicate("\n")[1] and process.returncode == 0


def test_killing_whymiss_kills_the_job(project):
    process, _ = listener(project)
    process.kill()
    # Its input stays open, so only its death closes its output.
    assert process.stdout.read() == ""


def test_the_job_inherits_no_blocked_signal(project):
    code = "import signal; print(signal.pthread_sigmask(signal.SIG_BLOCK, []))"
    assert project.whymiss("run", "--twice", "-c", code)[0] == "set()\n" * 2


def test_any_command_can_be_the_job(project):
    project.write("job.sh", "python -c pass\npython train.py\npython train.py\nexit 5\n")
    _, answer, status = project.whymiss("run", "-o", "run.zip", "sh", "job.sh", FAULT="ragged")
    assert status == 5 and "train_step compiled" in answer and "whymiss_capture" not in answer
    files = {it.name: len(Capture(it).modules()) for it in project.folder.glob("*.zip")}
    assert files == {"run.zip": 3, "run.worker1.zip": 3}


@pytest.mark.parametrize(
    ("job", "reason", "status"),
    [
        (["-c", "pass"], "Nothing was compiled", 0),
        (["python", "-I", "-c", "pass"], "-E, -I or -S", 0),
        (["false"], "no Python process", 1),
        (["no-such-command"], "cannot start no-such-command", 127),
    ],
)
def test_without_an_answer_there_is_a_reason(project, job, reason, status):
    _, answer, ended = project.whymiss("run", *job)
    assert answer.startswith("whymiss: ") and reason in answer and ended == status


def test_a_job_runs_where_nothing_can_be_recorded(project):
    project.write(".whymiss", "in the way")
    output, answer, status = project.whymiss("run", "-c", "print(1); exit(4)", TMPDIR="/no/such")
    assert (output, status) == ("1\n", 4) and "could not be recorded" in answer
    (project.folder / "tmp").mkdir()
    temporary = {"TMPDIR": str(project.folder / "tmp"), "FAULT": "ragged"}
    assert "compiled 3 times" in project.whymiss("run", "train.py", **temporary)[1]
    project.whymiss("run", "-c", "import os; os.kill(os.getpid(), 9)", **temporary)
    assert os.listdir(project.folder / "tmp") == []


def test_none_of_the_jobs_objects_is_kept_alive(project):
    job = """
import gc, weakref, jax
@jax.tree_util.register_static
class Config: pass
config, step = Config(), jax.jit(lambda config, x: x + 1)
step(config, 1.0)
alive = [weakref.ref(config), weakref.ref(step)]
del config, step
jax.clear_caches(), gc.collect()
print([it() is not None for it in alive])
"""
    plain = subprocess.check_output([project.python, "-c", job], text=True)
    assert project.whymiss("run", "-c", job)[0] == plain == "[False, False]\n"


def test_a_script_gets_the_python_that_the_user_means(tmp_path):
    def environment(name, *packages):
        venv.create(tmp_path / name, symlinks=True)
        for package in packages:
            (next((tmp_path / name).glob("lib/*/site-packages")) / f"{package}.py").touch()
        shutil.copy(WHYMISS, tmp_path / name / "bin")
        return tmp_path / name / "bin"

    def chosen(*command, path, **variables):
        env = {"PATH": os.pathsep.join(map(str, path)), **variables}
        job = ["run", "-c", "import sys; print(sys.executable)"]
        printed = subprocess.check_output([*command, *job], cwd=tmp_path, env=env, text=True)
        return Path(printed.strip()).parent

    own, other, tool = environment("own", "jax"), environment("other", "jax"), environment("tool")
    (links := tmp_path / "links").mkdir()
    (links / "whymiss").symlink_to(tool / "whymiss")
    assert chosen(own / "whymiss", path=[other]) == own
    assert chosen(own / "whymiss", path=[other], VIRTUAL_ENV=str(other.parent)) == other
    assert chosen("whymiss", path=[links, other]) == other
    assert chosen("whymiss", path=[tool, other]) == other
    module = {"PYTHONPATH": str(ROOT / "python"), "WHYMISS": str(WHYMISS)}
    assert chosen(tool / "python", "-m", "whymiss", path=[other], **module) == tool
    (links / "python3").symlink_to(sys.executable)
    assert chosen(WHYMISS, path=[links]) == links


def test_concurrent_launches_each_get_their_own_answer(project):
    job = """
import os, jax, numpy as np
def body(x): return x + 1
body.__name__ = os.environ["NAME"]
step = jax.jit(body)
step(np.ones(1)), step(np.ones(2))
"""
    names = [f"step_{letter}" for letter in "abcdef"]
    jobs = [project.start("run", "-o", "run.zip", "-c", job, NAME=name) for name in names]
    for name, process in zip(names, jobs):
        answer = process.communicate()[1]
        assert [it for it in names if it in answer] == [name]
        details = json.loads(project.whymiss("inspect", answer.split()[-1], "--json")[0])
        assert [it["name"] for it in details["functions"]] == [name]


def test_the_history_is_capped_and_private(project):
    for number in range(20):
        project.whymiss("run", "true", str(number))
    history = project.folder / ".whymiss"
    assert len(list(history.glob("true-*"))) == 16 and history.stat().st_mode & 0o777 == 0o700
    with open(history / "last/large", "wb") as file:
        file.truncate(300 << 20)
    project.whymiss("run", "true")
    assert list(history.glob("true-*")) == [(history / "last").resolve()]


def test_a_very_large_module_is_stored_by_its_digests(project):
    job = """
import sys, time, jax, numpy as np
table = np.random.default_rng(0).random((6000, 1000), "float32") + int(sys.argv[1])
jax.jit(lambda x: time.sleep(0.2) or x @ table)(np.ones(6000))  # A quick compile is not examined.
"""
    project.write("large.py", job)
    embedded = {"JAX_EMBEDDED_CONSTANTS_MAX_BYTES": "2000000000"}
    for name in "12":
        answer = project.whymiss("run", "-o", f"{name}.zip", "large.py", name, **embedded)[1]
        assert "array of 22 MiB" in answer and "large.py:4" in answer
        assert (project.folder / f"{name}.zip").stat().st_size < 100_000
    assert "sha256_" in project.whymiss("diff", "1.zip", "2.zip", "--all")[0]


def test_equal_files_are_stored_once_and_read_for_each_lookup(project):
    project.whymiss("run", "-o", "run.zip", "train.py", FAULT="ragged")
    assert len(Capture(project.folder / "run.zip").stored("config.json")) == 1
    lookups = json.loads(project.whymiss("inspect", "run.zip", "--json")[0])["lookups"]
    assert [it["verification"] for it in lookups] == ["verified"] * 3
