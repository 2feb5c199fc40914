"""Makes every Python that this process starts begin a capture of its own.

Python imports a module named sitecustomize as it starts. One is put on PYTHONPATH.
"""

from __future__ import annotations

import contextlib
import json
import marshal
import os
import struct
import sys
from collections.abc import Iterator

from .launch import Launch, Output, launcher_rank
from .locks import is_locked, try_lock

LAUNCH_VARIABLE = "WHYMISS_CAPTURE"
_STARTUP_PREFIX = "whymiss-capture-"

_OWN_CODE = sys._getframe().f_code

# `whymiss run` takes this text out of the script, by its first line.
_SITECUSTOMIZE = b"""\
import os, sys

here = os.path.dirname(__file__)
try:
    import whymiss_capture
    whymiss_capture._start_with_python(here)
except Exception:
    pass
sys.path[:] = [folder for folder in sys.path if folder != here]

# Python's own sitecustomize, if there is one, still has to run.
ours = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError as error:
    if getattr(error, "name", __name__) != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, ours)
"""


def make_startup_folder(launch: Launch) -> str:
    with open(__file__, "rb") as script:
        files = {"whymiss_capture.py": script.read(), "sitecustomize.py": _SITECUSTOMIZE}
    folder = make_folder(f"{_STARTUP_PREFIX}{launch.id}-", within=None)
    try:
        for name, content in files.items():
            with open(os.path.join(folder, name), "wb") as file:
                file.write(content)
    except OSError:
        remove_folder(folder)
        raise
    with contextlib.suppress(Exception):
        _store_compiled(os.path.join(folder, "whymiss_capture.py"))
    return folder


def _store_compiled(copy: str) -> None:
    """Saves the job compiling this script again, which is most of what starting it costs."""
    import importlib.util

    status, path = os.stat(copy), importlib.util.cache_from_source(copy)
    stamp = struct.pack("<4x2I", int(status.st_mtime) & 0xFFFFFFFF, status.st_size)
    os.makedirs(os.path.dirname(path))
    with open(path, "wb") as file:
        file.write(importlib.util.MAGIC_NUMBER + stamp + marshal.dumps(_OWN_CODE))


@contextlib.contextmanager
def leading(startup_folder: str) -> Iterator[None]:
    """The folder's lock shows that the launch is running, even while it has no file open."""
    leader = os.getpid()
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            descriptor = os.open(startup_folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            try_lock(descriptor)
        try:
            yield
        finally:
            if os.getpid() == leader:
                remove_folder(startup_folder)


def is_running(launch_id: str | None, asker: Launch) -> bool:
    """As far as this machine can tell. `whymiss run` has a start-up folder in each launch's."""
    import glob
    import tempfile

    homes = []
    with contextlib.suppress(OSError):
        homes.append(glob.escape(tempfile.gettempdir()))
    if asker.is_supervised:
        launches = os.path.dirname(os.path.dirname(asker.outputs[0].path))
        homes.append(os.path.join(glob.escape(launches), "*", ".setup"))
    name = glob.escape(f"{_STARTUP_PREFIX}{launch_id}-") + "*"
    return any(is_locked(it) for home in homes for it in glob.glob(os.path.join(home, name)))


def make_folder(prefix: str, *, within: str | None) -> str:
    import tempfile  # Slow to import, and most workers have no need of it.

    return tempfile.mkdtemp(prefix=prefix, dir=within)


def remove_folder(folder: str) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)


def startup_variables(launch: Launch, folder: str) -> dict[str, str]:
    """For the process that will lead the launch."""
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")])),
        LAUNCH_VARIABLE: json.dumps({"launch": launch._asdict()}),
    }


def inherit_launch() -> tuple[Launch, bool, bool]:
    """The launch; whether no other Python started this one; and whether it leads its rank."""
    handed = json.loads(os.environ[LAUNCH_VARIABLE])
    launch = Launch(**handed["launch"])
    launch = launch._replace(outputs=[Output(*it) for it in launch.outputs])
    is_first = "led" not in handed
    return launch, is_first, is_first or _rank_number() not in (handed["led"], None)


def hand_down(launch: Launch) -> None:
    """The Pythons that this one starts are its workers, unless they get ranks of their own."""
    os.environ[LAUNCH_VARIABLE] = json.dumps({"launch": launch._asdict(), "led": _rank_number()})


def _rank_number() -> int | None:
    rank = launcher_rank()
    return rank.number if rank else None
