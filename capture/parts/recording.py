"""One process's capture, which goes to each of the launch's outputs."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
import threading
from collections.abc import Mapping

from .archive import packed
from .capture_file import LOOKUPS_LOST, CaptureFile, to_json
from .launch import Launch, Rank, launcher_rank
from .notices import Notices
from .privacy import describe_error

_NO_LOOKUP_LOST = "No lookup is lost."


class Recording:
    def __init__(self, launch: Launch, notices: Notices, *, leader: bool) -> None:
        self.launch = launch
        self._notices = notices
        self._rank = launcher_rank()
        self._notes: dict[str, bytes] = {}
        # Counts the times that a test emptied the caches on purpose.
        self.era = 0
        self._begin(leader=leader)
        for file in self._files if leader else []:
            file.check_writable()

    @property
    def has_stopped(self) -> bool:
        return all(file.has_stopped for file in self._files)

    def forked(self) -> None:
        for file in self._files:
            file.let_go()
        self._begin(leader=False)

    def join(self, rank: Rank, run: str) -> None:
        """Moves to a rank's own file. Without a launcher, only the framework knows the rank."""
        with self._lock:
            if (rank, run) != (self._rank, self.launch.run):
                for file in self._files:
                    file.close("finished")
                self._rank, self.launch = rank, self.launch._replace(run=run)
                self._choose_files()

    def next_number(self, series: str) -> str:
        return f"{next(self._series.setdefault(series, itertools.count())):06}"

    def write(self, members: Mapping[str, bytes]) -> None:
        with self._lock:
            if members and not self.has_stopped:
                ready = packed({**self._unstored_notes(), **members})
                self._is_idle = False
                self.size += sum(it.size for it in ready)
                for file in self._files:
                    file.add(ready)

    def write_folder(self, folder: str, files: Mapping[str, bytes]) -> None:
        """A file that an earlier folder has too is only named, in same-as.json."""
        with self._lock:
            members, same_as = {}, {}
            for name, content in files.items():
                first = self._folders.setdefault((name, hashlib.sha256(content).digest()), folder)
                if first == folder:
                    members[f"{folder}/{name}"] = content
                else:
                    same_as[name] = first
            if same_as:
                members[f"{folder}/same-as.json"] = to_json({"same_as": same_as})
            self.write(members)

    def note(self, topic: str, fault: str, lost: str | None) -> None:
        """Says once, here and in the capture, what is not recorded. `None` stands for lookups."""
        text = f"{fault}, so {lost or 'lookups may be missing'}."
        with self._lock:
            if topic not in self._notes:
                harm = _NO_LOOKUP_LOST if lost else LOOKUPS_LOST
                self._notes[topic] = f"{harm}\n{text}".encode(errors="replace")
                self._notices.once(topic, text)
                if not (self._is_idle and lost):
                    self.write(self._unstored_notes())

    def note_error(self, where: str, error: Exception, lost: str | None) -> None:
        with contextlib.suppress(Exception):
            cause = " ".join(describe_error(error, ir=self.launch.ir).split())
            self.note(where, f"recording {where} failed ({cause})", lost)

    def end(self, end: str, *, expected_lookups: bool) -> None:
        with self._lock:
            for file in self._files:
                if self.leader and self._is_idle and not self.launch.is_supervised:
                    file.stand_for_idle_job(expected_lookups=expected_lookups)
                if self.leader:
                    file.tell_of_other_jobs()
                file.close(end)

    def _begin(self, *, leader: bool) -> None:
        self.leader = leader
        self._lock = threading.RLock()
        self._series: dict[str, itertools.count[int]] = {}
        self._choose_files()

    def _choose_files(self) -> None:
        writer = os.urandom(8).hex()
        self._files = [
            CaptureFile(self.launch, output, self._rank, self._notices, writer, leader=self.leader)
            for output in self.launch.outputs
        ]
        self._is_idle = True
        # Of all that was written, before compression.
        self.size = 0
        self._notes_stored = 0
        # The first folder that had a file of this name and digest.
        self._folders: dict[tuple[str, bytes], str] = {}

    def _unstored_notes(self) -> dict[str, bytes]:
        unstored = list(enumerate(self._notes.values()))[self._notes_stored :]
        self._notes_stored = len(self._notes)
        return {f"errors/{number:06}.txt": note for number, note in unstored}
