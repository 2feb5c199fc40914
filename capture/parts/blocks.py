"""Records blocks of a running process, each to a capture of its own, for whymiss.watch()."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .dynamo_recorder import DynamoRecorder
from .hooks import Hooks
from .jax_recorder import JaxRecorder
from .launch import Rank, new_launch
from .notices import Notices
from .recording import Recording
from .remembered import Remembered


class _Block(NamedTuple):
    thread: int
    recording: Recording
    # The functions that it has compiled.
    functions: set[object]


class Blocks(Recording):
    """One set of hooks serves all blocks, and is idle between them.

    A compile belongs to the blocks that its thread has open or, if there are none, to all.
    """

    def __init__(self) -> None:
        super().__init__(new_launch(ir=True), Notices(None), leader=False)
        self._open_blocks: list[_Block] = []
        self._remembered = Remembered()
        # Those from before any block, which hold for all.
        self._lasting_notes: list[tuple[str, str, str | None]] = []
        self._hooks = Hooks(self.note_error)
        JaxRecorder(self, self._hooks)
        DynamoRecorder(self, self._hooks)

    @contextlib.contextmanager
    def record(self, path: str, run: str | None = None) -> Iterator[None]:
        """The blocks of several processes are one run if they are given one name for it."""
        launch = new_launch(path, ir=True)
        recording = Recording(launch._replace(run=run or launch.run), self._notices, leader=True)
        block = _Block(threading.get_ident(), recording, set())
        with self._lock:
            self._open_blocks.append(block)
            self._hooks.active = True
        try:
            yield
        finally:
            for note in self._lasting_notes:
                recording.note(*note)
            with self._lock:
                self._open_blocks.remove(block)
                self._hooks.active = bool(self._open_blocks)
            recording.end("finished", expected_lookups=False)

    @property
    def has_stopped(self) -> bool:
        return not self._open_blocks

    def join(self, rank: Rank, run: str) -> None:
        """A block is of this process alone."""

    def note(self, topic: str, fault: str, lost: str | None) -> None:
        if not self._open_blocks:
            self._lasting_notes.append((topic, fault, lost))
        for block in self._blocks():
            block.recording.note(topic, fault, lost)

    def write(self, members: Mapping[str, bytes]) -> None:
        with self._lock:
            functions = self._remembered.add(members)
            for block in self._blocks():
                earlier = self._remembered.members_of(functions - block.functions)
                block.functions.update(functions)
                block.recording.write({**earlier, **members})

    def write_folder(self, folder: str, files: Mapping[str, bytes]) -> None:
        for block in self._blocks():
            block.recording.write_folder(folder, files)

    def _blocks(self) -> list[_Block]:
        with self._lock:
            own = [it for it in self._open_blocks if it.thread == threading.get_ident()]
            return own or list(self._open_blocks)
