"""Begins and ends a capture in this process."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
import threading
from collections.abc import Iterator, Mapping

from .catalyst_recorder import CatalystRecorder
from .dynamo_recorder import DynamoRecorder
from .hooks import Call, Hooks
from .jax_recorder import JaxRecorder
from .launch import Launch
from .notices import Notices
from .outputs import plan_launch, surveyed
from .recording import Recording
from .stand_in_cache import redirect_torch
from .torch_recorder import TorchRecorder
from .workers import hand_down, inherit_launch, leading, make_startup_folder, startup_variables

_startup_folders: dict[str, str] = {}


@contextlib.contextmanager
def capture(output: str | os.PathLike[str] = "run.zip", *, ir: bool = True) -> Iterator[None]:
    """Records the lookups made inside the block, and by the workers started in it.

    A function that was called before the block is not compiled again, so makes no lookup.
    Raises FileExistsError if `output` is there already and is not a capture.
    """
    launch, folder = plan_launch(output, ir=ir), None
    with contextlib.ExitStack() as stack:
        # Pasted into a cell, this script has no file to hand to workers.
        with contextlib.suppress(NameError, OSError):
            folder = make_startup_folder(launch)
            stack.enter_context(leading(folder))
            stack.enter_context(_variables_set(startup_variables(launch, folder)))
            hand_down(launch)
        session = _Session(launch, folder, leader=True)
        stack.push(lambda _, error, __: session.end(_end_by(error)))
        yield


def _start_with_python(startup_folder: str) -> None:
    # A capture within a capture has two start-up folders on the path, and records to the inner.
    if _startup_folders.setdefault("first", startup_folder) != startup_folder:
        return
    launch, is_first, leader = inherit_launch()
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    if is_first and launch.is_supervised:
        launch = surveyed(launch)
        # By this, `whymiss run` tells a job that compiled nothing from one that it cannot see.
        open(os.path.join(startup_folder, "started"), "wb").close()
    elif is_first:
        stack.enter_context(leading(startup_folder))
    hand_down(launch)
    session = _Session(launch, startup_folder, leader=leader)
    if leader and not launch.is_supervised:
        session.watch_exit()
    stack.callback(lambda: session.end(_end_by(_uncaught_error() or session.exit)))


def _end_by(error: BaseException | None) -> str:
    if error is None or (isinstance(error, SystemExit) and not error.code):
        return "finished"
    return "killed" if isinstance(error, KeyboardInterrupt) else "failed"


def _uncaught_error() -> BaseException | None:
    """pytest and shells keep their last error there too."""
    traceback = getattr(sys, "last_traceback", None)
    is_fatal = traceback and traceback.tb_frame.f_globals.get("__name__") in ("__main__", "runpy")
    return sys.last_value if is_fatal and not hasattr(sys, "ps1") else None


class _Session:
    def __init__(self, launch: Launch, startup_folder: str | None, *, leader: bool) -> None:
        self._recording = Recording(launch, Notices(startup_folder), leader=leader)
        self.exit: SystemExit | None = None
        self._hooks = Hooks(self._recording.note_error)
        JaxRecorder(self._recording, self._hooks)
        DynamoRecorder(self._recording, self._hooks)
        CatalystRecorder(self._recording, self._hooks)
        self._torch = TorchRecorder(self._recording, self._hooks, startup_folder)
        if launch.caches_under:
            redirect_torch(launch.caches_under, self._hooks)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forked)

    def watch_exit(self) -> None:
        """Python does not tell its exit handlers the status."""

        def exiting(call: Call) -> Iterator[None]:
            if threading.current_thread() is threading.main_thread():
                self.exit = SystemExit(*call.values)
            yield

        self._hooks.watch(sys, "exit", exiting, "the job's end is not known")

    def end(self, end: str) -> None:
        self._torch.end()
        self._hooks.remove()
        self._recording.end(
            end,
            expected_lookups=any(it in sys.modules for it in ("jax", "torch_xla", "torch._dynamo")),
        )

    def _forked(self) -> None:
        self._recording.forked()
        self._torch.forked()


@contextlib.contextmanager
def _variables_set(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)
