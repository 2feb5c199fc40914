"""The files that one -o stands for: which may be replaced, and which this process takes.

The leader of a launch writes run.zip or run.rank3.zip, or run.job2.zip if another job has that.
A worker writes run.worker1.zip or run.rank3.worker1.zip.
"""

from __future__ import annotations

import contextlib
import errno
import io
import itertools
import json
import os
import re
import time
from typing import Any

from .archive import first_member
from .launch import Launch, Output, Rank, launcher_rank, new_launch
from .locks import is_locked, try_lock
from .workers import is_running

END = "end.json"
MANIFEST = "manifest.json"
TOOL = "whymiss_capture"
_PROBE_SIZE = 4096
_LOCK_ATTEMPTS = 10
_LOCK_PAUSE_SECONDS = 0.02


def plan_launch(path: str | os.PathLike[str], *, ir: bool) -> Launch:
    """Raises FileExistsError if the file is there already and is not a capture."""
    launch = new_launch(path, ir=ir)
    Outputs(launch, launch.outputs[0], launcher_rank()).refuse_other_files()
    return surveyed(launch)


def surveyed(launch: Launch) -> Launch:
    """Notes which files are there before the job starts."""
    rank = launcher_rank()
    return launch._replace(outputs=[Outputs(launch, it, rank).survey() for it in launch.outputs])


class Outputs:
    def __init__(self, launch: Launch, output: Output, rank: Rank | None) -> None:
        self._launch, self._output, self._rank = launch, output, rank
        self._stem, self._suffix = os.path.splitext(output.path)
        self._own_stem = self._stem + (f".rank{rank.number}" if rank else "")
        self.usual = self._own_stem + self._suffix

    def refuse_other_files(self) -> None:
        for path in (self._output.path, self.usual):
            # What cannot be read cannot be taken either, which is said when the capture begins.
            is_readable = os.path.isfile(path) and os.access(path, os.R_OK)
            if os.path.isdir(path) or (is_readable and _manifest_of(path) is None):
                raise FileExistsError(
                    f"cannot write {shown(path)}: it exists and is not a capture, so it is left "
                    "as it is. Name another file to record to, such as run.zip."
                )

    def survey(self) -> Output:
        """Time is read off the files, since a file server's clock need not agree with ours."""
        newest_first = sorted(self._in_charge_of(), key=_modified, reverse=True)
        finished = (path for path in newest_first if not self._is_in_use(path))
        return self._output._replace(earlier_until=next(map(_modified, finished), -1))

    def check_writable(self) -> None:
        import tempfile

        folder = os.path.dirname(self.usual)
        os.makedirs(folder, exist_ok=True)
        if not os.path.exists(self.usual):
            tempfile.TemporaryFile(dir=folder).close()
        elif os.path.isfile(self.usual):
            open(self.usual, "r+b").close()
        else:
            raise OSError(errno.EINVAL, "it is not a regular file")

    def take(self, *, leader: bool) -> io.FileIO:
        """An empty, locked file for this process. What earlier runs left makes way for it."""
        os.makedirs(os.path.dirname(self.usual), exist_ok=True)
        if earlier := self.earlier():
            _check_room(os.path.dirname(self.usual))
        for path in earlier:
            if not (leader and path == self.usual):
                self._remove(path)
        if leader and (file := self._take_usual()):
            return file
        # The later Pythons of one shell script are no other job.
        is_other_job = leader and self.usual not in self.of_this_launch()
        kind, numbers = (
            ("job", itertools.count(2)) if is_other_job else ("worker", itertools.count(1))
        )
        while True:
            with contextlib.suppress(FileExistsError):
                file = io.FileIO(f"{self._own_stem}.{kind}{next(numbers)}{self._suffix}", "x")
                _lock_patiently(file)
                return file

    @property
    def idle(self) -> str:
        return f"{self._own_stem}.idle{self._suffix}"

    def take_idle(self) -> io.FileIO:
        """For a job that compiled nothing, beside the capture of an earlier one."""
        return io.FileIO(self.idle, "x" if _manifest_of(self.idle) is None else "w")

    def earlier(self) -> list[str]:
        """The captures of earlier runs that this process would replace."""
        mine = self._in_charge_of()
        return [path for path in mine if self._is_earlier(path) and not is_locked(path)]

    def of_this_launch(self) -> list[str]:
        """Those of the leader and its workers."""
        ours = self._launch.id
        return [path for path in self._all() if (_manifest_of(path) or {}).get("launch") == ours]

    def of_other_launches(self, *, same_run: bool) -> list[str]:
        """Written since this launch began: by the other ranks of its run, or by another job."""
        found = []
        for path in self._all() if same_run else self._in_charge_of():
            manifest = _manifest_of(path) if _modified(path) > self._output.earlier_until else None
            is_foreign = manifest and manifest.get("launch") != self._launch.id
            if manifest and is_foreign and (manifest.get("run") == self._launch.run) == same_run:
                found.append(path)
        return found

    def _take_usual(self) -> io.FileIO | None:
        file = io.FileIO(os.open(self.usual, os.O_RDWR | os.O_CREAT, 0o666), "r+")
        file.name = self.usual
        if _lock_patiently(file) and _is_at(file, self.usual):
            if os.path.getsize(self.usual) == 0:
                return file
            if self._is_earlier(self.usual):
                file.truncate(0)
                return file
        file.close()
        return None

    def _remove(self, path: str) -> None:
        """Looks again under the lock, since another process may have taken the name by now."""
        with contextlib.suppress(OSError), io.FileIO(path, "r+") as file:
            if try_lock(file.fileno()) and _is_at(file, path) and self._is_earlier(path):
                if os.name == "nt":
                    file.close()
                os.remove(path)

    def _is_earlier(self, path: str) -> bool:
        manifest = _manifest_of(path) if _modified(path) <= self._output.earlier_until else None
        if manifest is None or manifest.get("launch") == self._launch.id:
            return False
        # A capture that was renamed, or written under another -o, is the user's to keep.
        names = [os.path.basename(self._output.path), os.path.basename(path)]
        is_ours = path == self.usual or manifest.get("names", names) == names
        return is_ours and not is_running(manifest.get("launch"), self._launch)

    def _is_in_use(self, path: str) -> bool:
        manifest = _manifest_of(path)
        return manifest is not None and (
            is_locked(path) or is_running(manifest.get("launch"), self._launch)
        )

    def _in_charge_of(self) -> list[str]:
        """Each other rank of this launch sees to its own files, whenever it may start."""
        own = self._rank
        return [
            path
            for path, rank in self._all().items()
            if own is None or rank is None or rank == own.number or rank >= own.out_of
        ]

    def _all(self) -> dict[str, int | None]:
        """Each file that is named like one of ours, with its rank."""
        folder, stem = os.path.split(self._stem)
        marks = r"(?:\.rank(\d+))?(?:\.(?:worker|job)\d+|\.idle)?"
        pattern = re.compile(re.escape(stem) + marks + re.escape(self._suffix))
        try:
            matches = filter(None, map(pattern.fullmatch, sorted(os.listdir(folder))))
        except OSError:
            return {}
        return {os.path.join(folder, it[0]): int(it[1]) if it[1] else None for it in matches}


def shown(path: str) -> str:
    """From the job's folder, if it lies there."""
    with contextlib.suppress(OSError, ValueError):
        if not (relative := os.path.relpath(path)).startswith(os.pardir):
            return relative
    return path


def holds_lookups(path: str) -> bool:
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return any(
                not name.startswith((MANIFEST, END, "exit.json", "errors/"))
                for name in archive.namelist()
            )
    except (OSError, zipfile.BadZipFile):
        return bool(_manifest_of(path))


def _manifest_of(path: str) -> dict[str, Any] | None:
    """None if the file is no capture. Empty if the file is, as a full disk leaves it."""
    with contextlib.suppress(Exception):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                head = file.read(_PROBE_SIZE)
            manifest: dict[str, Any] = json.loads(first_member(head)) if head else {}
            return manifest if not head or manifest["tool"] == TOOL else None
    return None


def _modified(path: str) -> int:
    with contextlib.suppress(OSError):
        return os.stat(path).st_mtime_ns
    return 0


def _is_at(file: io.FileIO, path: str) -> bool:
    return os.path.exists(path) and os.path.samestat(os.fstat(file.fileno()), os.stat(path))


def _lock_patiently(file: io.FileIO) -> bool:
    """A process that only looks at the file holds its lock for a moment."""
    for _ in range(_LOCK_ATTEMPTS):
        if try_lock(file.fileno()):
            return True
        time.sleep(_LOCK_PAUSE_SECONDS)
    return False


def _check_room(folder: str) -> None:
    """An earlier capture is not given up for one that cannot even begin."""
    import tempfile

    with contextlib.suppress(PermissionError), tempfile.TemporaryFile(dir=folder) as probe:
        probe.write(bytes(_PROBE_SIZE))
