"""What is made to be passed on holds no secret, and replaces nothing of the user's."""

import pytest
from captures import MIDDLE, python
from projects import unpacked

from capture.parts.privacy import without_secrets
from tools import releases
from tools._shell import FIXTURES

JOB = """\
import dataclasses, functools, jax, numpy as np
@dataclasses.dataclass(frozen=True)
class Config:
    api_key: str
    database: str
    note: str
    width: int
@jax.tree_util.register_static
@dataclasses.dataclass(frozen=True)
class Login:
    password: str
data = np.frombuffer(b"CLOSED-OVER-DATA" * 4, "uint8")
@functools.partial(jax.jit, static_argnames=["config", "token"])
def step(x, login, config, token):
    return x * config.width + data
for n in range(2):
    config = Config(f"PLANTED {n}", "db://me:PLANTED@db/x", f"hf_PLANTED0123456789{n}", n + 2)
    step(1.0, Login("PLANTED"), config, f"PLANTED{n}" * 3)
step(1.0, Login("PLANTED too"), config, "PLANTED1" * 3)
"""
# A page as far as the command knows one.
PAGE = '<title>whymiss</title><script type="text/plain" data-asset="page.wasm"></script>'
LOG = FIXTURES / "pairs/flag-added/a/input"


def test_no_secret_reaches_a_capture_or_a_ticket(project):
    project.write("job.py", JOB)
    answer = project.whymiss("run", "-o", "run.zip", "--html", "ticket.html", "job.py")[1]
    assert "step compiled 3 times" in answer
    stored = [project.folder / "run.zip", *project.folder.glob(".whymiss/last/*.zip")]
    for capture in stored:
        content = unpacked(capture.read_bytes())
        assert b"CLOSED-OVER-DATA" in content and b"PLANTED" not in content
    ticket = (project.folder / "ticket.html").read_bytes()
    assert b"step compiled 3 times" in ticket and b"jit_step-" in ticket
    assert not any(word in unpacked(ticket) for word in (b"PLANTED", b"CLOSED-OVER", b"<script"))


def test_a_secret_in_a_log_is_masked_in_the_reply_and_the_ticket(project):
    project.write("job.py", JOB)
    env = releases.cpu_environment(JAX_EXPLAIN_CACHE_MISSES="1")
    log = python(releases.python_with(MIDDLE), project.folder, "job.py", env=env).stderr
    project.write("job.log", log)
    project.write(".env", "JAX_PLATFORMS=cpu\nDB_URL=PLANTED\n")
    inspect = ("inspect", "job.log", ".env", "--markdown", "--html", "ticket.html")
    reply = project.whymiss(*inspect)[0]
    assert "step" in reply and "PLANTED" not in reply
    assert b"PLANTED" not in unpacked((project.folder / "ticket.html").read_bytes())
    project.write("page.html", PAGE)
    assert "PLANTED" in project.whymiss(*inspect, "--no-mask", WHYMISS_PAGE="page.html")[0]
    assert b"DB_URL=PLANTED" in unpacked((project.folder / "ticket.html").read_bytes())

    # That file, used as the page, passes none of its work on.
    project.whymiss("inspect", LOG, "--html", "next.html", "--no-mask", WHYMISS_PAGE="ticket.html")
    assert b"PLANTED" not in unpacked((project.folder / "next.html").read_bytes())


def test_a_page_without_ir_has_no_earlier_capture_that_has_it(project):
    project.write("job.py", JOB)
    project.write("page.html", PAGE)
    project.whymiss("run", "job.py")
    unmasked = ("--html", "ticket.html", "--no-mask", "job.py")
    project.whymiss("run", "--no-ir", *unmasked, WHYMISS_PAGE="page.html")
    content = unpacked((project.folder / "ticket.html").read_bytes())
    assert b"jit_step-" in content and b"CLOSED-OVER" not in content


def test_the_page_of_a_running_job_holds_its_capture(project):
    project.write("job.py", JOB + "print('waiting', flush=True)\ninput()\n")
    project.write("page.html", PAGE)
    job = project.start("run", "job.py")
    while job.stdout.readline() != "waiting\n":
        assert job.poll() is None
    inspect = ("inspect", ".whymiss/last/", "--html", "ticket.html", "--no-mask")
    answer, message, status = project.whymiss(*inspect, WHYMISS_PAGE="page.html")
    job.communicate("\n")
    assert status == 0 and answer.startswith("The job is still running.")
    assert "It holds all of .whymiss/last/run.zip, with nothing masked." in message


def test_only_its_own_files_are_replaced(project):
    project.write("theirs.html", "<html>a ticket</html>")
    for target in ("theirs.html", "no/such/folder.html", "."):
        output, message, status = project.whymiss("run", "--html", target, "-c", "print(1)")
        assert (output, status) == ("", 2) and message.startswith(f"whymiss: {target}: ")
    assert (project.folder / "theirs.html").read_text() == "<html>a ticket</html>"
    assert [project.whymiss("inspect", LOG, "--html", "ours.html")[2] for _ in "12"] == [0, 0]
    assert project.whymiss("inspect", LOG, "ours.html", "--html", "./ours.html")[2] == 2


@pytest.mark.parametrize(
    "text",
    [
        "{'api_key': 'PLANTED x'}",
        "(('password', b'PLANTED'),)",
        "C(auth=('me', 'PLANTED'), n=1)",
        "C(accessToken=PLANTED)",
        "'https://host/x?sig=PLANTED'",
        "'Bearer PLANTED.PLANTED'",
        "'-----BEGIN RSA PRIVATE KEY-----PLANTED-----END RSA PRIVATE KEY-----'",
    ],
)
def test_a_secret_is_known_by_name_or_look(text):
    hidden = without_secrets(text)
    assert "PLANTED" not in hidden and hidden != without_secrets(text.replace("D", "X"))


def test_only_secrets_are_hidden():
    assert "x" not in without_secrets("'x'", "api_key")
    text = "C(max_tokens=2048, tokenizer='gpt2', eos_token='</s>', use_auth=False, key='layer.3')"
    assert without_secrets(text) == text
