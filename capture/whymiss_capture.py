# Generated from capture/parts by `./dev bundle-capture`; edit those, not this.
"""Records the compiles of a JAX, torch.compile, PyTorch/XLA or Catalyst job, for whymiss.

    python whymiss_capture.py -o run.zip train.py ARGS...
    python whymiss_capture.py -o run.zip -m package.module ARGS...

In a notebook:

    import whymiss_capture
    with whymiss_capture.capture("run.zip"):
        train_step(state, batch)

The capture holds the compiled programs, their constants and source paths included; --no-ir
(or ir=False) leaves them out. Of the environment and the command line it holds only what bears
on caching. Nothing is sent anywhere.

Needs Python 3.9 or later and nothing else. Apache License 2.0.
"""

from __future__ import annotations

import atexit
import base64
import collections
import contextlib
import datetime
import enum
import errno
import functools
import glob
import hashlib
import io
import itertools
import json
import logging
import marshal
import math
import os
import re
import struct
import sys
import threading
import time
import types
import weakref
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import FrameType
from typing import Any, NamedTuple, NoReturn

# --------------------------------------------------------------------------------------------------
# A zip file that is whole after every write, so that a killed job leaves a readable one.
# --------------------------------------------------------------------------------------------------

_MAX_16 = 0xFFFF
_MAX_32 = 0xFFFFFFFF
_ZIP64_VERSION = 45
_DEFLATE_VERSION = 20
_DEFLATE = 8
_FIRST_DOS_DATE = 0x21
_SMALLEST_COMPRESSED = 2 << 10
_SAMPLE_SIZE = 64 << 10


class Member(NamedTuple):
    """Compressed once, for any number of archives."""

    name: str
    size: int
    checksum: int
    packed: bytes


def packed(files: Mapping[str, bytes]) -> list[Member]:
    return [Member(name, len(it), zlib.crc32(it), _deflated(it)) for name, it in files.items()]


def _deflated(content: bytes) -> bytes:
    if len(content) < _SMALLEST_COMPRESSED:
        # Setting up a compressor is most of what a small member would cost.
        return struct.pack("<B2H", 1, len(content), len(content) ^ _MAX_16) + content
    level = 1
    if len(content) > 4 * _SAMPLE_SIZE:
        # Weights hardly shrink, and trying takes longer than compiling them.
        sample = content[len(content) // 2 :][:_SAMPLE_SIZE]
        level = int(len(zlib.compress(sample, 1)) < 0.7 * len(sample))
    deflater = zlib.compressobj(level, wbits=-zlib.MAX_WBITS)
    return deflater.compress(content) + deflater.flush()


class Archive:
    """Members, then a gap, then the central directory.

    New members go into the gap and their records onto the directory's end, so a write costs
    only its own size. When the gap runs out, the directory is first copied further on.
    """

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self._records: dict[str, bytes] = {}
        self._members_end = 0
        self._directory_start = 0
        self._directory_end = 0

    def add(self, members: Sequence[Member]) -> None:
        """A member replaces an earlier one of the same name."""
        body = bytearray()
        records = {}
        for member in members:
            header, records[member.name] = _zip_headers(member, self._members_end + len(body))
            body += header
            body += member.packed
        end = self._members_end + len(body)
        replaces = any(name in self._records for name in records)
        if end > self._directory_start:
            self._place_directory(end + 4 * self._directory_size())
        self._write_at(self._members_end, body)
        self._members_end = end
        self._records.update(records)
        if replaces:
            self._place_directory(self._directory_start)
        else:
            self._extend_directory(b"".join(records.values()))

    def close(self) -> None:
        self._place_directory(self._members_end)
        self._file.close()

    def end_early(self, members: Sequence[Member]) -> None:
        """After a failed write. Without room for these, the zip is left visibly cut short."""
        end = self._directory_start = self._directory_end = self._members_end
        with contextlib.suppress(OSError, ValueError), self._file:
            try:
                self._file.truncate(end)
                if self._records:
                    self.add(members)
            except OSError:
                self._file.truncate(end)

    def let_go(self) -> None:
        """Closes a forked process's copy of the file, and writes nothing."""
        with contextlib.suppress(OSError):
            self._file.close()

    def _directory_size(self) -> int:
        return self._directory_end - self._directory_start

    def _place_directory(self, start: int) -> None:
        self._directory_start = self._directory_end = start
        self._extend_directory(b"".join(self._records.values()))
        self._file.truncate()

    def _extend_directory(self, records: bytes) -> None:
        size = self._directory_size() + len(records)
        trailer = _zip_trailer(len(self._records), self._directory_start, size)
        self._write_at(self._directory_end, records + trailer)
        self._directory_end += len(records)

    def _write_at(self, offset: int, content: bytes | bytearray) -> None:
        self._file.seek(offset)
        rest = memoryview(content)
        while rest:
            rest = rest[self._file.write(rest) :]


def first_member(head: bytes) -> bytes:
    """Read from its own header, since a cut zip has no directory. Raises if there is none."""
    name_size, extra_size = struct.unpack_from("<2H", head, 26)
    packed = head[30 + name_size + extra_size :]
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed)


def _zip_headers(member: Member, offset: int) -> tuple[bytes, bytes]:
    """The member's own header, which has its sizes, and its record in the directory."""
    sizes = (len(member.packed), member.size)
    version, extra = _DEFLATE_VERSION, b""
    if max(*sizes, offset) >= _MAX_32:
        version = _ZIP64_VERSION
        extra = struct.pack("<2H3Q", 1, 24, member.size, len(member.packed), offset)
        sizes, offset = (_MAX_32, _MAX_32), _MAX_32
    path = member.name.encode()
    fields = struct.pack("<5H", version, 0, _DEFLATE, 0, _FIRST_DOS_DATE)
    fields += struct.pack("<3I2H", member.checksum, *sizes, len(path), len(extra))
    record = struct.pack("<H", version) + fields + struct.pack("<3H2I", 0, 0, 0, 0, offset)
    return b"PK\3\4" + fields + path + extra, b"PK\1\2" + record + path + extra


def _zip_trailer(count: int, start: int, size: int) -> bytes:
    trailer = b""
    if count >= _MAX_16 or start + size >= _MAX_32:
        versions = (_ZIP64_VERSION, _ZIP64_VERSION)
        trailer += b"PK\6\6" + struct.pack("<Q2H8x4Q", 44, *versions, count, count, size, start)
        trailer += b"PK\6\7" + struct.pack("<4xQI", start + size, 1)
    count, size, start = min(count, _MAX_16), min(size, _MAX_32), min(start, _MAX_32)
    return trailer + b"PK\5\6" + struct.pack("<4x2H2I2x", count, count, size, start)


# --------------------------------------------------------------------------------------------------
# What all the processes of one launch share, and what the cluster says of this one.
# --------------------------------------------------------------------------------------------------

# Each launcher's variables for the rank, the number of ranks, and what tells launches apart.
_LAUNCHERS = (
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE OMPI_MCA_ess_base_jobid"),
    ("RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID SLURM_STEP_ID"),
    ("PMI_RANK", "PMI_SIZE", "PMI_KVSNAME PMI_JOBID PBS_JOBID LSB_JOBID"),
)


class Output(NamedTuple):
    """A file to record to. It stands for those of ranks and workers too."""

    path: str
    # The files of earlier runs were last written no later than this, in nanoseconds.
    earlier_until: int = -1


class Launch(NamedTuple):
    # Under `whymiss run`: one in the launch's own folder, and then that of -o.
    outputs: list[Output]
    ir: bool
    run: str
    # Unlike `run`, never that of a job that the cluster restarted.
    id: str
    # In seconds since 1970.
    started: float
    # Whether `whymiss run` waits for the job. It then cleans up, and speaks for an idle job.
    is_supervised: bool = False
    # A folder that stands in for whichever cache directories the job names.
    caches_under: str | None = None


class Rank(NamedTuple):
    number: int
    out_of: int


def new_launch(*paths: str | os.PathLike[str], ir: bool) -> Launch:
    # Hashed, since some schedulers put a host's name in the job id.
    run = hashlib.sha256(_job_id() or os.urandom(16)).hexdigest()[:16]
    outputs = [Output(os.path.abspath(path)) for path in paths]
    return Launch(outputs, ir, run, os.urandom(8).hex(), time.time())


def launcher_rank() -> Rank | None:
    """This process's rank, if a launcher started several."""
    for rank, count, _ in _LAUNCHERS:
        if _is_several(count) and os.environ.get(rank, "").isdecimal():
            return Rank(int(os.environ[rank]), int(os.environ[count]))
    return None


def _job_id() -> bytes:
    """Empty for a lone process: two runs in one allocation are still two runs."""
    names = [name for _, count, ids in _LAUNCHERS if _is_several(count) for name in ids.split()]
    # "none" is torchrun's default id.
    values = [os.environ[name] for name in names if os.environ.get(name, "none") != "none"]
    return os.fsencode(" ".join(values))


def _is_several(variable: str) -> bool:
    count = os.environ.get(variable, "")
    return count.isdecimal() and int(count) > 1


# --------------------------------------------------------------------------------------------------
# The few lines that this script adds to the job's standard error.
# --------------------------------------------------------------------------------------------------


def say(text: str) -> None:
    with contextlib.suppress(Exception):
        sys.stderr.write(f"whymiss_capture: {text}\n")
        sys.stderr.flush()


class Notices:
    """Each topic is told once, by the first of the processes that share the folder."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        self._topics: set[str] = set()

    def once(self, topic: str, text: str) -> None:
        if topic not in self._topics:
            self._topics.add(topic)
            if self._is_first(topic):
                say(text)

    def _is_first(self, topic: str) -> bool:
        if self._folder is None:
            return True
        name = "said-" + hashlib.sha256(topic.encode()).hexdigest()
        try:
            open(os.path.join(self._folder, name), "xb").close()
        except OSError as error:
            return not isinstance(error, FileExistsError)
        return True


# --------------------------------------------------------------------------------------------------
# Advisory locks, which tell a running job's files from those that a job has left behind.
# --------------------------------------------------------------------------------------------------


def try_lock(descriptor: int, *, shared: bool = False) -> bool:
    """False only if another holds the lock: some file systems have no locks."""
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


def is_locked(path: str) -> bool:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return False
    try:
        return not try_lock(descriptor, shared=True)
    finally:
        os.close(descriptor)


# --------------------------------------------------------------------------------------------------
# Makes every Python that this process starts begin a capture of its own.
#
# Python imports a module named sitecustomize as it starts. One is put on PYTHONPATH.
# --------------------------------------------------------------------------------------------------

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


# --------------------------------------------------------------------------------------------------
# The files that one -o stands for: which may be replaced, and which this process takes.
#
# The leader of a launch writes run.zip or run.rank3.zip, or run.job2.zip if another job has that.
# A worker writes run.worker1.zip or run.rank3.worker1.zip.
# --------------------------------------------------------------------------------------------------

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


# --------------------------------------------------------------------------------------------------
# One file of one process. It is taken at the first write, so an idle run replaces nothing.
# --------------------------------------------------------------------------------------------------

FORMAT = 2
# The first line of a note under errors/, which whymiss reads.
LOOKUPS_LOST = "Lookups may be missing."
_NOTHING_COMPILED = (
    "A function that has already run is not compiled again: in JAX, call jax.clear_caches() first."
)


class CaptureFile:
    """No fault in writing reaches the job: the file says so, and stops."""

    def __init__(
        self,
        launch: Launch,
        output: Output,
        rank: Rank | None,
        notices: Notices,
        writer: str,
        *,
        leader: bool,
    ) -> None:
        self._writer = writer
        self._launch, self._output, self._notices, self._leader = launch, output, notices, leader
        self._outputs = Outputs(launch, output, rank)
        self._archive: Archive | None = None
        self._path = ""
        self.has_stopped = False

    def check_writable(self) -> None:
        with self._writing():
            self._outputs.check_writable()

    def add(self, members: Sequence[Member]) -> None:
        with self._writing():
            if not self.has_stopped:
                (self._archive or self._open(self._outputs.take(leader=self._leader))).add(members)

    def stand_for_idle_job(self, *, expected_lookups: bool) -> None:
        """For a leader that has written nothing. An earlier capture is worth more than its own."""
        outputs = self._outputs
        text = "nothing was recorded, since the job compiled nothing."
        if expected_lookups:
            text += f" {_NOTHING_COMPILED}"
        if self.has_stopped:
            return
        if outputs.of_this_launch() or any(
            map(holds_lookups, outputs.of_other_launches(same_run=True))
        ):
            self.add([])
        elif kept := [path for path in outputs.earlier() if holds_lookups(path)]:
            self._notices.once("idle", f"{text} Kept from an earlier run: {_listed(kept)}.")
            # By this, `whymiss check` knows that those are not of the last job.
            with self._writing():
                self._open(outputs.take_idle())
        else:
            self.add([])
            if expected_lookups:
                self._notices.once("idle", text)

    def tell_of_other_jobs(self) -> None:
        outputs = self._outputs
        if outputs.of_other_launches(same_run=False) and (ours := outputs.of_this_launch()):
            text = f"another job also recorded to {shown(self._output.path)}. This one is in"
            self._notices.once(" ".join(ours), f"{text} {_listed(ours)}.")

    def close(self, end: str) -> None:
        """`end` is how the job ended, as far as this process can tell."""
        with self._writing():
            if self._archive:
                self._archive.add(
                    packed(
                        {END: to_json({"job_ended": end, "time": round(time.time(), 3)})}
                        if self._leader
                        else {}
                    )
                )
                self._archive.close()
        self._archive, self.has_stopped = None, True

    def let_go(self) -> None:
        """Leaves the file to the process that this one was forked from."""
        if self._archive:
            self._archive.let_go()

    def _open(self, file: io.FileIO) -> Archive:
        usual = self._outputs.usual
        self._path, self._archive = str(file.name), Archive(file)
        root = self._launch.caches_under
        manifest = {
            "format": FORMAT,
            "tool": TOOL,
            "run": self._launch.run,
            "ir": self._launch.ir,
            "started": round(self._launch.started, 3),
            "launch": self._launch.id,
            "writer": self._writer,
            "awaits_end": self._leader,
            "stand_in_cache": root and os.path.basename(root),
            "names": [os.path.basename(path) for path in (self._output.path, self._path)],
        }
        self._archive.add(packed({MANIFEST: to_json(manifest)}))
        if (
            self._leader
            and self._path != self._outputs.idle
            and usual not in self._outputs.of_this_launch()
        ):
            text = f"{shown(usual)} is taken, so this job records to {shown(self._path)}."
            self._notices.once(self._path, text)
        return self._archive

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._stop(error.strerror or str(error))

    def _stop(self, why: str) -> None:
        self.has_stopped = True
        archive, self._archive = self._archive, None
        text = f"cannot write {shown(self._path or self._outputs.usual)}: {why}. The job goes on, "
        text += "but its capture is incomplete." if archive else "but is not recorded."
        if archive:
            note = f"{LOOKUPS_LOST}\nwriting failed ({why}), so later lookups are missing."
            archive.end_early(packed({"errors/999999.txt": note.encode(errors="replace")}))
        elif earlier := self._outputs.earlier():
            text += f" Kept from an earlier run: {_listed(earlier)}."
        self._notices.once(f"writing {self._output.path}", text)


def to_json(value: object) -> bytes:
    """Not indented, since that would leave Python's quick encoder unused."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def _listed(paths: list[str]) -> str:
    return ", ".join(map(shown, paths))


# --------------------------------------------------------------------------------------------------
# Watches a library's imports and calls without changing what they do.
# --------------------------------------------------------------------------------------------------


class Call:
    """One call of a watched function. The result or the error is there once it has ended."""

    def __init__(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._function, self._args, self._kwargs = function, args, kwargs
        self.values = (*args, *kwargs.values())
        self.result: Any = None
        self.error: BaseException | None = None

    @functools.cached_property
    def arguments(self) -> dict[str, Any]:
        """By name, since their positions move between releases."""
        bound = _signature(self._function).bind(*self._args, **self._kwargs)
        bound.apply_defaults()
        return dict(bound.arguments)

    def find(self, fits: Callable[[Any], bool]) -> Any:
        """The first argument of a kind, whatever its name and place; else None."""
        return next(filter(fits, self.values), None)


@functools.cache
def _signature(function: Any) -> Any:
    import inspect  # Slow to import, and every worker runs this file as it starts.

    return inspect.signature(function)


Watcher = Callable[[Call], Iterator[None]]


class Hooks:
    """No exception from a watcher reaches the job: it goes to `on_error`.

    With it goes `lost`, a clause on what is therefore not recorded. None stands for lookups.
    """

    def __init__(self, on_error: Callable[[str, Exception, str | None], None]) -> None:
        self._on_error = on_error
        self._awaited: dict[str, Callable[[Any], None]] = {}
        self._replaced: list[tuple[Any, str, Any, Any]] = []
        self.active = True
        sys.meta_path.insert(0, self)

    def after_import(self, name: str, action: Callable[[Any], None]) -> None:
        """Importing the library ourselves would read its settings before the job has made them."""
        if name in sys.modules:
            with self.guard(name):
                action(sys.modules[name])
        else:
            self._awaited[name] = action

    def watch(self, owner: Any, name: str, watcher: Watcher, lost: str | None = None) -> bool:
        """False if this release lacks the function."""
        original = getattr(owner, name, None)
        if original is not None:
            self.replace(owner, name, self.wrap(original, name, watcher, lost))
        return original is not None

    def wrap(self, original: Any, name: str, watcher: Watcher, lost: str | None) -> Any:
        """The watcher is a generator that yields once, for the call to be made."""

        @functools.wraps(original)
        def watched(*args: Any, **kwargs: Any) -> Any:
            call = Call(original, args, kwargs)
            steps = watcher(call) if self.active else iter(())
            with self.guard(name, lost):
                next(steps, None)
            try:
                call.result = original(*args, **kwargs)
                return call.result
            except BaseException as error:
                call.error = _without_this_frame(error)
                raise
            finally:
                with self.guard(name, lost):
                    next(steps, None)
                call.error = None

        return watched

    def replace(self, owner: Any, name: str, replacement: Any) -> None:
        self._replaced.append((owner, name, getattr(owner, name), replacement))
        setattr(owner, name, replacement)

    def remove(self) -> None:
        self.active = False
        with contextlib.suppress(ValueError):
            sys.meta_path.remove(self)
        for owner, name, original, replacement in reversed(self._replaced):
            if getattr(owner, name, None) is replacement:
                setattr(owner, name, original)

    @contextlib.contextmanager
    def guard(self, where: str, lost: str | None = None) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._on_error(where, error, lost)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        """As an import finder: lets the others find an awaited module, and watches it load."""
        if name not in self._awaited:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                with self.guard(name):
                    self.watch(spec.loader, "exec_module", lambda call: self._loading(name, call))
                return spec
        return None

    def _loading(self, name: str, call: Call) -> Iterator[None]:
        yield
        # One loader may serve many modules, as that of a zip file does.
        (module,) = call.arguments.values()
        if module.__name__ == name and call.error is None and name in self._awaited:
            self._awaited.pop(name)(module)


def _without_this_frame(error: BaseException) -> BaseException:
    """Keeps the job's traceback as it would have been (from Python 3.11)."""
    return error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)


# --------------------------------------------------------------------------------------------------
# What is kept out of a capture.
# --------------------------------------------------------------------------------------------------

_LONGEST_DETAIL = 300
_PRIVATE_OPTION = r"address|backend_target|secret|password|credential|_token$|tls"
_SALT = os.urandom(16)

# A `tokenizer`, an `author` and the `eos_token` of a vocabulary are no secrets.
_SECRET_NAME = (
    r"(?i:(?<![be]os_)(?<!pad_)(?<!unk_)token(?!s)|(?:api|auth|access)_tokens|secret|passw(?:or)?d|passphrase|credential|cookie|"
    r"authorization|(?:api|access|private|secret|account|license|signing|wandb|auth)[_-]?key|"
    r"(?<![a-z])(?:auth|pwd|dsn|sig|signature))s?(?![a-z])"
)
_PLAIN_VALUE = r"True|False|None|[-\d.e]{1,6}"
QUOTED_TEXT = r"""b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*\""""
_BRACKETED = rf"[(\[{{](?:{QUOTED_TEXT}|[^()\[\]{{}}'\"])*[)\]}}]"
_TOKEN_PREFIXES = (
    r"hf_|gh[opsur]_|github_pat_|glpat-|[sr]k[-_]|xox.-|AKIA|ASIA|AIza|ya29\.|eyJ|wandb_|pypi-"
)
_SECRETS = [
    r"(?s)(?P<before>)(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:END [A-Z ]*KEY-----|$))",
    r"(?P<before>://)(?P<secret>[^/\s'\"]*)(?=@)",
    r"(?P<before>://[^\s?'\"]*\?)(?P<secret>[^\s'\"]+)",
    r"(?P<before>\b(?:[Bb]earer|Basic) )(?P<secret>[\w.+/=~-]{8,})",
    r"(?P<before>['\"])(?P<secret>(?=(?:[A-Za-z]*\d){3})[A-Za-z\d]{24,})(?=['\"])",
    # As in api_key='…', {'api_key': '…'} and ('api_key', '…').
    rf"(?P<before>{_SECRET_NAME}\w{{0,40}}(?:['\"]? ?[=:] ?|['\"], ))"
    rf"(?!(?:{_PLAIN_VALUE})(?![\w-])|<hidden )"
    rf"(?P<secret>{QUOTED_TEXT}|\w*{_BRACKETED}|[^\s,;&)}}\]'\"]+)",
    rf"(?P<before>)(?<![\w-])(?P<secret>(?:{_TOKEN_PREFIXES})(?=[\w.-]*[A-Z\d])[\w.-]{{12,}})",
]


def chosen_variables(names: Iterable[str]) -> dict[str, str]:
    """Variables are stored by name, never by prefix: JAX_API_TOKEN is none of our business."""
    return {name: os.environ[name] for name in sorted(names) if name in os.environ}


def plain_values(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options as JSON can hold them, less those that name a host or a secret."""
    names = [name for name in sorted(options) if not _is_private(name)]
    return {name: _plain(options[name]) for name in names}


@functools.cache
def _is_private(option: str) -> bool:
    return re.search(_PRIVATE_OPTION, option) is not None


def without_credentials(text: str) -> str:
    """Takes the user, password and query out of any URL."""
    if "://" not in text:
        return text
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    return re.sub(r"(://[^\s?]*)\?[^\s'\"]*", r"\1", text)


def without_secrets(text: str, name: str = "") -> str:
    """The printed value of `name`, with a digest for each secret, known by name or by look."""
    if is_secret_name(name) and not re.fullmatch(_PLAIN_VALUE, text):
        return _stand_in(text)
    for pattern in _SECRETS:
        text = re.sub(pattern, lambda it: it["before"] + _stand_in(it["secret"]), text)
    return text


def is_secret_name(name: str) -> bool:
    return re.search(_SECRET_NAME, name) is not None


def salted_digest(text: str) -> str:
    """The salt is stored nowhere, so a short password cannot be found by trying."""
    return hashlib.sha256(_SALT + text.encode(errors="replace")).hexdigest()[:8]


def _stand_in(secret: str) -> str:
    return f"<hidden {salted_digest(secret)}>"


def describe_error(error: BaseException, *, ir: bool) -> str:
    """A compiler's message may quote the program, so without IR only the type is given."""
    kind, message = type(error).__name__, without_credentials(str(error))
    return f"{kind}: {without_secrets(message)}"[:_LONGEST_DETAIL] if ir else kind


def _plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        value = value.value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return without_credentials(str(value))


# --------------------------------------------------------------------------------------------------
# One process's capture, which goes to each of the launch's outputs.
# --------------------------------------------------------------------------------------------------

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


# --------------------------------------------------------------------------------------------------
# Records Catalyst's lookups of functions that it has already lowered.
# --------------------------------------------------------------------------------------------------


class _Lowering:
    """The events of one compilation. Objects are numbered in order of appearance."""

    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []
        self.open_events: list[dict[str, Any]] = []
        # The objects are kept, so that Python cannot give an id to another.
        self._tables: dict[int, tuple[int, Any]] = {}
        self._objects: dict[int, tuple[int, Any]] = {}
        self._keys: dict[Any, int] = {}
        self._filled_by: dict[tuple[int, int], int] = {}

    def begin_event(self, level: str, arguments: Mapping[str, Any], *, ir: bool) -> dict[str, Any]:
        function = arguments["callable_"]
        event = {
            "seq": len(self.events),
            "parent": self.open_events[-1]["seq"] if self.open_events else None,
            "level": level,
            "table": _number_by_identity(self._tables, _table_of(arguments["ctx"])),
            "name": getattr(function, "__name__", type(function).__name__),
            "type": type(function).__name__,
            "callable": _number_by_identity(self._objects, function),
            "grad": _describe_grad(arguments.get("metadata") or arguments.get("context")),
            "pipeline": [
                {
                    **_describe_pass(one),
                    "stage": stage,
                    "object": _number_by_identity(self._objects, one),
                }
                for stage, passes in _stages(arguments)
                for one in passes
            ],
            "result": "bypass",
            "key": None,
            "served_by": None,
            **_describe_jaxpr(arguments["call_jaxpr"], ir=ir),
            "symbol": None,
        }
        self.events.append(event)
        self.open_events.append(event)
        return event

    def note_lookup(self, table: Any, key: Any, *, found: bool) -> None:
        """Only an event's first lookup, in its own table, is its own; callbacks make others."""
        event = self.open_events[-1]
        if event["key"] is not None or _number_by_identity(self._tables, table) != event["table"]:
            return
        number = event["key"] = self._keys.setdefault(key, len(self._keys))
        event["result"] = "hit" if found else "miss"
        slot = (event["table"], number)
        if found:
            event["served_by"] = self._filled_by.get(slot)
        else:
            self._filled_by[slot] = event["seq"]


class _CatalystThread(threading.local):
    lowering: _Lowering | None = None


class CatalystRecorder:
    def __init__(self, recording: Recording, hooks: Hooks) -> None:
        self._recording = recording
        self._hooks = hooks
        self._thread = _CatalystThread()
        hooks.after_import("catalyst.jax_extras.lowering", self._watch_lowering)
        hooks.after_import("catalyst.jax_primitives_utils", self._watch_lookups)

    def _watch_lowering(self, lowering: Any) -> None:
        self._watch_or_say(lowering, "custom_lower_jaxpr_to_module", self._lowering_module)

    def _watch_lookups(self, utils: Any) -> None:
        watch = self._hooks.watch
        watch(utils, "get_or_create_qnode_funcop", functools.partial(self._lowering, "qnode"))
        watch(utils, "get_or_create_funcop", functools.partial(self._lowering, "function"))
        self._watch_or_say(utils, "get_cached", self._looking_up)

    def _watch_or_say(self, module: Any, name: str, watcher: Watcher) -> None:
        if not self._hooks.watch(module, name, watcher):
            self._recording.note(name, f"Catalyst has no {module.__name__}.{name}", None)

    def _lowering_module(self, _: Call) -> Iterator[None]:
        lowering = _Lowering()
        outer, self._thread.lowering = self._thread.lowering, lowering
        yield
        self._thread.lowering = outer
        if lowering.events:
            names = ("catalyst", "pennylane", "jax")
            versions = {name: sys.modules[name].__version__ for name in names}
            content = {"framework": "catalyst", "versions": versions, "events": lowering.events}
            number = self._recording.next_number("catalyst")
            self._recording.write({f"catalyst/{number}.json": to_json(content)})

    def _lowering(self, level: str, call: Call) -> Iterator[None]:
        lowering = self._thread.lowering
        if lowering is None:
            return
        event = lowering.begin_event(level, call.arguments, ir=self._recording.launch.ir)
        yield
        lowering.open_events.pop()
        if call.result is not None:
            event["symbol"] = call.result.sym_name.value

    def _looking_up(self, call: Call) -> Iterator[None]:
        yield
        lowering = self._thread.lowering
        if lowering is not None and lowering.open_events:
            table = _table_of(call.arguments["ctx"])
            lowering.note_lookup(table, call.arguments["key"], found=call.result is not None)


def _table_of(context: Any) -> Any:
    return context.module_context.cached_primitive_lowerings


def _number_by_identity(numbers: dict[int, tuple[int, Any]], thing: Any) -> int:
    return numbers.setdefault(id(thing), (len(numbers), thing))[0]


def _describe_grad(marker: tuple[Any, ...] | None) -> dict[str, Any] | None:
    if not marker:
        return None
    method, step, *argnums = marker
    step = None if step is None else float(step)
    return {"method": str(method), "h": step, "argnums": [int(number) for number in argnums]}


def _stages(arguments: Mapping[str, Any]) -> Any:
    """Before 0.15 there is one list of passes, with no name."""
    return arguments.get("pipelines") or [("main", arguments.get("pipeline") or ())]


def _describe_pass(step: Any) -> dict[str, Any]:
    if hasattr(step, "valued_options"):
        name, switches, valued = step.name, step.options, step.valued_options
    else:
        name, switches, valued = step.pass_name, step.args, step.kwargs
    options = {str(switch): True for switch in switches}
    return {"name": str(name), "options": {**options, **plain_values(valued)}}


def _describe_jaxpr(jaxpr: Any, *, ir: bool) -> dict[str, Any]:
    text = re.sub(r"\b0x[0-9a-f]+", "0x0", str(jaxpr))
    described = {"jaxpr_sha256": hashlib.sha256(text.encode()).hexdigest()}
    if not ir:
        return described
    inner = getattr(jaxpr, "jaxpr", jaxpr)
    types = [str(variable.aval) for variable in inner.invars]
    return {"in_types": types, "equations": len(inner.eqns), "jaxpr": text, **described}


# --------------------------------------------------------------------------------------------------
# Whose code a frame or a value is: the user's, a library's or Python's.
# --------------------------------------------------------------------------------------------------

USER = "the user"
PYTHON = "Python"
# These are libraries wherever they are installed. Any other is one in a folder of packages.
_KNOWN_LIBRARIES = (
    "jax jaxlib numpy equinox diffrax flax optax orbax chex haiku numpyro keras torch transformers"
)
_IS_NESTED = 0x10


def owner_of_names(names: Mapping[str, Any]) -> str:
    """For a module's globals: USER, PYTHON or the name of a package."""
    if names is globals():
        return PYTHON
    return _owner(str(names.get("__name__")), str(names.get("__file__")))


def owner_of_value(value: Any) -> str:
    """That of a function's code, or else of the value's class."""
    module = sys.modules.get(type(value).__module__)
    names = value.__globals__ if type(value) is type(_owner.__wrapped__) else None
    return owner_of_names(names or getattr(module, "__dict__", {}))


@functools.cache
def _owner(module: str, path: str) -> str:
    package = module.partition(".")[0]
    if package in _KNOWN_LIBRARIES.split():
        return package
    if re.search(r"[/\\](site|dist)-packages[/\\]", path):
        # A program that was installed, and then run with -m, is the user's.
        main = getattr(sys.modules.get("__main__"), "__package__", None) or "__main__"
        return USER if package in ("__main__", main.partition(".")[0]) else package
    is_standard = (
        path.startswith(os.path.dirname(os.__file__)) or package in sys.builtin_module_names
    )
    return PYTHON if is_standard or "_frozen_" in module else USER


def is_library(owner: str) -> bool:
    return owner not in (USER, PYTHON)


def stack() -> list[tuple[FrameType, str]]:
    """Each frame with its owner, innermost first, without Python's own."""
    frames = []
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if (owner := owner_of_names(frame.f_globals)) != PYTHON:
            frames.append((frame, owner))
        frame = frame.f_back
    return frames


def users_frame(frames: Sequence[tuple[FrameType, str]]) -> FrameType | None:
    return next((frame for frame, owner in frames if owner == USER), None)


def line_of(frame: FrameType | None) -> str | None:
    return frame and f"{frame.f_code.co_filename}:{frame.f_lineno}"


def library_frames(
    frames: Sequence[tuple[FrameType, str]], framework: str
) -> list[tuple[FrameType, str]]:
    """Those between the user's line and the framework, outermost first."""
    end = next((at for at, (_, owner) in enumerate(frames) if owner == USER), len(frames))
    return [it for it in reversed(frames[:end]) if it[1] != framework]


def library_call(frames: Sequence[tuple[FrameType, str]]) -> tuple[str, str] | None:
    """The package of the first of these, and what the user called in it, past any decorator."""
    if not frames:
        return None
    plain = (it for it in frames if not it[0].f_code.co_flags & _IS_NESTED)
    frame, package = next(plain, frames[0])
    # A helper is no call of the user's, who then called a closure.
    if re.match("_[a-z]", frame.f_code.co_name):
        frame, package = frames[0]
    code = frame.f_code
    owner = frame.f_locals.get("self") if code.co_varnames[:1] == ("self",) else None
    return package, code.co_name if owner is None else f"{type(owner).__name__}.{code.co_name}"


def innermost_function(function: Any) -> Any:
    """Inside partials, methods and decorators."""
    for _ in range(16):
        name = "func" if isinstance(function, functools.partial) else "__func__"
        inner = attribute_of(function, name) or attribute_of(function, "__wrapped__")
        if inner is None:
            break
        function = inner
    return function


def definition_of(function: Any) -> str | None:
    inner = innermost_function(function)
    code = attribute_of(inner, "__code__") or attribute_of(
        attribute_of(type(inner), "__call__"), "__code__"
    )
    return code and f"{code.co_filename}:{code.co_firstlineno}"


def name_of(function: Any) -> str:
    while isinstance(function, functools.partial) and not attribute_of(function, "__name__"):
        function = function.func
    return str(attribute_of(function, "__name__") or type(function).__name__)


def attribute_of(value: Any, name: str) -> Any:
    """A job's own __getattr__ may raise anything."""
    try:
        return getattr(value, name, None)
    except Exception:
        return None


# --------------------------------------------------------------------------------------------------
# Finds the function that Dynamo is about to compile, and the user's line that called it.
# --------------------------------------------------------------------------------------------------

_RESUMED = "torch_dynamo_resume_in_"
_WRAPPED = ("fn", "func", "f", "function", "method")
_HAS_ARGS_AND_KWARGS = 0x0C


def describe_dynamo_call(*, ir: bool) -> dict[str, Any]:
    frames = stack()
    names = next(it.f_locals for it, _ in frames if it.f_code.co_name == "_compile")
    code: types.CodeType = names["code"]
    owner = owner_of_names(names["globals"])
    call = {
        "name": _users_name(code, names["locals"], owner),
        "line": code.co_firstlineno,
        "library": None if owner == USER else owner,
    }
    if code.co_name.startswith(_RESUMED):
        # It is called by its own first part.
        whole = code.co_name.removeprefix(_RESUMED).rpartition("_at_")[0]
        frames = [
            it
            for it in frames
            if it[0].f_code.co_name != whole and not it[0].f_code.co_name.startswith(_RESUMED)
        ]
    places = {"file": code.co_filename, "called_at": line_of(users_frame(frames))} if ir else {}
    return {**call, **places, "through": library_call(library_frames(frames, "torch"))}


def _users_name(code: types.CodeType, variables: dict[str, Any], owner: str) -> str:
    """A library's decorator, or torch's own wrapper, goes by the name of what it wraps."""
    is_wrapper = owner != USER and code.co_flags & _HAS_ARGS_AND_KWARGS == _HAS_ARGS_AND_KWARGS
    held = (variables.get(it) for it in code.co_freevars if it in _WRAPPED and is_wrapper)
    wrapped = next(filter(callable, held), None)
    if wrapped is None:
        return code.co_name
    is_module = attribute_of(attribute_of(wrapped, "__self__") or wrapped, "forward") is not None
    return (
        "forward"
        if is_module
        and name_of(wrapped) in (type(wrapped).__name__, "_call_impl", "_wrapped_call_impl")
        else name_of(wrapped)
    )


# --------------------------------------------------------------------------------------------------
# Keeps of Dynamo's guards and graphs what whymiss reads: no source lines, and no secrets.
# --------------------------------------------------------------------------------------------------

# A guard has a label in capitals, and ends in a comment with the user's source line.
_GUARD = r"\+- (?!DIMENSION|NO_HASATTR|NO_TENSOR|OBJECT_ALIASING)([A-Z_]+: [^\n]*)"
_MODULE_INTEGER = "integer attributes of the nn.Module"
_SHORTEST_SOUGHT = 6


class GuardFilter:
    def __init__(self, *, ir: bool) -> None:
        self._ir = ir
        # Each secret that a guard had, as it may also be in a graph.
        self.secrets: dict[str, str] = {}
        self._guard = functools.lru_cache(1 << 16)(self._without_secrets)
        self._quoted = functools.lru_cache(1 << 16)(self._hidden)

    def tree(self, text: str) -> str:
        guards = (it.partition("  # ")[0].rstrip() for it in re.findall(_GUARD, text))
        return "\n".join(
            self._guard(it) for it in guards if "__dict__" not in it or "___dict_contains" not in it
        )

    def reason(self, text: str) -> str:
        line = text.partition("\n")[0]
        guard, _, comment = line.partition("  # ")
        places = re.findall(r"# (\S+:\d+ in \S+)", f"# {comment}") if self._ir else []
        hint = f" (HINT: {_MODULE_INTEGER})" * (_MODULE_INTEGER in line)
        return (
            self._guard(guard.partition(" (HINT")[0].rstrip())
            + "".join(f"  # {it}" for it in places[-1:])
            + hint
        )

    def graph(self, text: str) -> str:
        """Without IR, only the number of operations is left."""
        text = re.sub(r"(?m)^ *#(?! File: ).*\n|, code: .*", "", text)
        if not self._ir:
            return "_ = _()\n" * len(re.findall(r"(?m)^[^#\n]* = [^;\n]*[( .[]", text))
        return re.sub(r"'(?:[^'\\\n]|\\.){8,}'", lambda it: self._quoted(it[0], ""), text)

    def _without_secrets(self, guard: str) -> str:
        subject, equals, value = guard.partition(" == ")
        if equals and is_secret_name(subject):
            value = self._quoted(value, subject)
        return re.sub(QUOTED_TEXT, lambda it: self._quoted(it[0], ""), subject + equals + value)

    def _hidden(self, text: str, name: str) -> str:
        shown = without_secrets(text, name)
        if shown != text and len(bare := text.strip("'\"")) >= _SHORTEST_SOUGHT:
            self.secrets[bare] = shown.strip("'\"")
        return shown


# --------------------------------------------------------------------------------------------------
# Records torch.compile, as a trace with only the records that whymiss reads, and each key's bytes.
#
# A handler on torch's trace logger would have torch print every graph and all generated code.
# So this watches the function that makes the records, and asks only for those that it needs.
# --------------------------------------------------------------------------------------------------

_TIMES = "duration_us aot_autograd_cumulative_compile_time_us inductor_cumulative_compile_time_us"
# The fields that are kept of each kind of record.
_KEPT_FIELDS = {
    "aot_backward_graph": "",
    "artifact": "name",
    "bwd_compilation_metrics": "duration_us",
    "compilation_metrics": f"start_time_us {_TIMES} has_guarded_code fail_type functorch_config",
    "create_symbol": "source val",
    "describe_source": "describer_id id source",
    "describe_tensor": "describer_id id size stride",
    "dynamo_cpp_guards_str": "",
    "dynamo_output_graph": "",
    "dynamo_start": "",
}
# These have the name and shape of every parameter.
_OF_THE_MODEL = ("create_symbol", "describe_source", "describe_tensor", "dynamo_cpp_guards_str")
_TEXT_OF_THE_MODEL = r"(?s)\A(\S+ (?:gm|example_inputs\S*|aot_config): ).*"
_OF_A_LOOKUP = "key cache_state cache_status_detailed cache_status_guard_expr cache_bypass_reason"
_AT_THE_LIMIT = "recompile limit exceeded"
# Past this, a key is mostly constants, and is kept by its components.
_LARGEST_KEY = 16 << 20


class DynamoRecorder:
    def __init__(self, recording: Recording, hooks: Hooks) -> None:
        self._recording, self._hooks, self._ir = recording, hooks, recording.launch.ir
        self._filter = GuardFilter(ir=self._ir)
        self._lock = threading.RLock()
        self._records: list[str] = []
        self._keys: list[bytes] = []
        # By digest: the bytes of a key or, where those may not be kept, its components.
        self._hashed: dict[str, bytes | list[str]] = {}
        hooks.after_import("torch._logging._internal", self._watch_records)
        hooks.after_import("torch._inductor.codecache", self._watch_keys)

    def _watch_records(self, module: Any) -> None:
        original = module.trace_structured
        watched = self._hooks.wrap(original, "torch.compile", self._tracing, None)
        for name, user in sys.modules.copy().items():
            if (
                name.startswith("torch.")
                and getattr(user, "__dict__", {}).get("trace_structured") is original
            ):
                self._hooks.replace(user, "trace_structured", watched)
        logging.getLogger("torch.__trace").addFilter(_with_torchs_own_line)

    def _watch_keys(self, module: Any) -> None:
        self._hooks.watch(module.FxGraphCachePickler, "dumps", self._pickling, "keys have no bytes")

    def _pickling(self, call: Call) -> Iterator[None]:
        yield
        pickler, value = call.values
        if call.result and type(value).__name__ in (
            "FxGraphHashDetails",
            "AOTAutogradCacheDetails",
        ):
            digest = base64.b32encode(hashlib.sha256(call.result).digest())[:51].decode().lower()
            is_kept = self._ir and len(call.result) <= _LARGEST_KEY
            self._hashed[digest] = call.result if is_kept else pickler.debug_lines(value)

    def _tracing(self, call: Call) -> Iterator[None]:
        if call.values[0] in _KEPT_FIELDS and (self._ir or call.values[0] not in _OF_THE_MODEL):
            with self._lock:
                self._take(call.values[0], call.arguments)
        yield

    def _take(self, kind: str, arguments: Mapping[str, Any]) -> None:
        names, compile_id = _KEPT_FIELDS[kind].split(), _compile_id(arguments.get("compile_id"))
        given = arguments["metadata_fn"]() if names else {}
        fields, payload = {it: given.get(it) for it in names}, None
        if kind == "dynamo_start":
            kind, fields = "call", {**describe_dynamo_call(ir=self._ir), "era": self._recording.era}
        elif kind == "dynamo_cpp_guards_str":
            payload = self._filter.tree(arguments["payload_fn"]())
        elif kind == "dynamo_output_graph":
            payload = self._filter.graph(arguments["payload_fn"]())
        elif kind == "compilation_metrics":
            fields["pytorch_version"] = sys.modules["torch"].__version__
            fields["fail_reason"] = _AT_THE_LIMIT * (_AT_THE_LIMIT in str(given.get("fail_reason")))
        elif fields.get("name") == "recompile_reasons":
            reasons = arguments["payload_fn"]()
            reasons = [reasons] if isinstance(reasons, str) else reasons
            payload = json.dumps([self._filter.reason(it) for it in reasons])
        elif str(fields.get("name")).startswith(("fx_graph_cache_", "aotautograd_cache_")):
            payload = self._lookup(json.loads(arguments["payload_fn"]()))
            folder = os.environ.get("TORCHINDUCTOR_CACHE_DIR", "")
            self._add({"cache_folder": folder, **compile_id}, None)
        elif kind == "artifact":
            return
        self._add({kind: fields, **compile_id}, payload)
        if kind == "call" or kind.endswith("metrics"):
            self._write()

    def _lookup(self, told: Mapping[str, Any]) -> str:
        lookup = {it: told.get(it) for it in _OF_A_LOOKUP.split()}
        # When AOTAutograd's cache hits, Inductor's key is not made. Its components are replayed.
        hashed = self._hashed.pop((lookup["key"] or "")[1:], told.get("components") or [])
        if isinstance(hashed, bytes):
            self._keys.append(hashed)
        else:
            lookup["components"] = [
                it if self._ir else re.sub(_TEXT_OF_THE_MODEL, r"\1", it) for it in hashed
            ]
        return json.dumps(lookup)

    def _add(self, record: Mapping[str, Any], payload: str | None) -> None:
        prefix = f"V{datetime.datetime.now():%m%d %H:%M:%S.%f} {os.getpid()} whymiss_capture.py:0]"
        lines = (payload or "").splitlines()
        self._records.append(
            "\n\t".join(
                [f"{prefix} {json.dumps({**record, 'rank': _torch_rank()}, default=str)}", *lines]
            )
        )

    def _write(self) -> None:
        text, keys = "\n".join([*self._records, ""]), self._keys
        self._records, self._keys = [], []
        for secret, stand_in in self._filter.secrets.items():
            text = text.replace(secret, stand_in)
            keys = [it for it in keys if secret.encode(errors="replace") not in it]
        files = [("key", it) for it in keys] + [("log", text.encode(errors="replace"))]
        number = self._recording.next_number
        self._recording.write(
            {f"torch-compile/{number('dynamo')}.{ending}": it for ending, it in files}
        )


def _compile_id(given: Any) -> dict[str, int]:
    current = sys.modules["torch"]._guards.CompileContext.current_compile_id()
    names = ("compiled_autograd_id", "frame_id", "frame_compile_id")
    numbers = {it: getattr(current or given, it, None) for it in names}
    return {name: it for name, it in numbers.items() if it is not None}


def _torch_rank() -> int | None:
    distributed, launched = sys.modules["torch"].distributed, launcher_rank()
    is_joined = distributed.is_available() and distributed.is_initialized()
    return distributed.get_rank() if is_joined else launched and launched.number


def _with_torchs_own_line(record: logging.LogRecord) -> bool:
    """The user's own trace names the line that made each record, which would now be ours."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "watched":
        frame = frame.f_back
    if caller := frame.f_back:
        record.pathname, record.lineno = caller.f_code.co_filename, caller.f_lineno
    return True


# --------------------------------------------------------------------------------------------------
# Finds the private parts of JAX, which any release may move, rename or drop.
# --------------------------------------------------------------------------------------------------

_PRIVATE_PREFIX = "jax._src."
# So many modules use these names that only the usual one can be believed.
_COMMON_NAMES = ("get", "_cache", "_cache_used", "global_state")


class Missing(Exception):
    def __init__(self, path: str) -> None:
        super().__init__(f"JAX {sys.modules['jax'].__version__} has no {_PRIVATE_PREFIX}{path}")


def private_part(path: str) -> Any:
    """Such as "compiler._cache_write": from that module, or from the one that it has moved to."""
    home, _, name = path.rpartition(".")
    modules = [sys.modules.get(_PRIVATE_PREFIX + home)]
    if name not in getattr(modules[0], "__dict__", ()) and name not in _COMMON_NAMES:
        modules = _private_modules()
    for module in modules:
        if name in getattr(module, "__dict__", ()):
            return vars(module)[name]
    raise Missing(path)


def has_private_part(path: str) -> bool:
    try:
        private_part(path)
    except Missing:
        return False
    return True


def replace_everywhere(
    replacements: Mapping[int, Any], replace: Callable[[Any, str, Any], None]
) -> None:
    """Under every name that JAX has for an object, given by its id: callers may use any."""
    for module in _private_modules():
        for name, value in list(getattr(module, "__dict__", {}).items()):
            if id(value) in replacements:
                replace(module, name, replacements[id(value)])


def _private_modules() -> list[Any]:
    return [it for name, it in sys.modules.copy().items() if name.startswith(_PRIVATE_PREFIX)]


# --------------------------------------------------------------------------------------------------
# The inputs of a JAX key, read from JAX's objects.
# --------------------------------------------------------------------------------------------------

# Besides these, the variables that set one of JAX's options are stored.
_JAX_VARIABLES = ("XLA_FLAGS", "LIBTPU_INIT_ARGS", "PYTHONHASHSEED", "CUDA_VISIBLE_DEVICES")
_PGLE_MARKER = b"pgle profiled"


def jax_options() -> dict[str, Any]:
    """As this thread sees them, so with any context manager applied."""
    config = sys.modules["jax"].config
    if isinstance(getattr(type(config), "values", None), property):
        return dict(config.values)
    return {name: getattr(config, name, value) for name, value in config.values.items()}


def jax_option(name: str, default: Any = None) -> Any:
    """One of those, which is much quicker to get."""
    config = sys.modules["jax"].config
    return getattr(config, name) if hasattr(config, name) else jax_options().get(name, default)


def options_describe_model(compile_options: Any) -> bool:
    """A profile names the model's instructions, and layouts give its arrays' shapes."""
    build = compile_options.executable_build_options
    has_profile = (build.fdo_profile or _PGLE_MARKER) != _PGLE_MARKER
    return bool(has_profile or compile_options.argument_layouts or build.result_layout)


def describe_config(
    settings: Mapping[str, Any], hashed: Mapping[str, bytes], values: Mapping[str, Any]
) -> dict[str, Any]:
    """What was hashed is believed before the arguments, whose names may change."""
    options = plain_values(values)
    names = [name for name in os.environ if name.isupper() and name.lower() in options]
    option_variables = chosen_variables(names)
    compression = hashed.get("compression", b"").decode() or settings.get("compression_algorithm")
    return {
        "framework": "jax",
        "jax_version": sys.modules["jax"].__version__,
        "jaxlib_version": sys.modules["jaxlib.version"].__version__,
        "python_version": ".".join(map(str, sys.version_info[:3])),
        "env": {
            **{name: without_credentials(value) for name, value in option_variables.items()},
            **chosen_variables(_JAX_VARIABLES),
        },
        **({"compression": compression} if compression else {}),
        **({"custom_hook": hashed.get("custom_hook", b"").decode()} if hashed else {}),
        "ignore_callbacks": _ignored_callbacks(settings, options),
        "config": options,
    }


def flag_settings(prefixes: list[str]) -> dict[str, list[str]]:
    return {"argv": _flag_arguments(("--xla", *prefixes)), "extra_flag_prefixes": prefixes}


def describe_devices(backend: Any, devices: list[Any]) -> dict[str, Any]:
    return {
        "platform": backend.platform,
        "platform_version": backend.platform_version,
        "runtime_type": backend.runtime_type,
        "devices": [
            {"id": device.id, "kind": device.device_kind, "process_index": device.process_index}
            for device in devices
        ],
    }


def describe_topology(devices: list[Any]) -> dict[str, Any]:
    """Each release and back end offers a serialized form, a fingerprint, both or neither."""
    get_topology = getattr(private_part("lib.xla_client"), "get_topology_for_devices", None)
    if get_topology is None:
        raise Missing("lib.xla_client.get_topology_for_devices")
    offered = {}
    with contextlib.suppress(Exception):
        topology = get_topology(devices)
        with contextlib.suppress(Exception):
            offered["serialized"] = base64.b64encode(topology.serialize()).decode()
        offered["fingerprint"] = f"{topology.fingerprint():016x}"
    return offered or {"has_description": False}


def _flag_arguments(prefixes: tuple[str, ...]) -> list[str]:
    """The script's name, then only the arguments that JAX takes for flags."""
    script = [os.path.basename(path) for path in sys.argv[:1]]
    names = [name for name in script if not name.startswith(prefixes)]
    return names + [argument for argument in sys.argv if argument.startswith(prefixes)]


def _ignored_callbacks(key_arguments: Mapping[str, Any], options: Mapping[str, Any]) -> str:
    if "ignore_callbacks" in key_arguments:
        return str(key_arguments["ignore_callbacks"].name.lower())
    configured = options.get("jax_remove_custom_partitioning_ptr_from_cache_key")
    ignored = key_arguments.get("ignore_custom_partitioning", configured)
    return "custom_partitioning" if ignored else "no"


# --------------------------------------------------------------------------------------------------
# Tells the arguments of JAX's functions by their kinds, since names and places change.
# --------------------------------------------------------------------------------------------------

# A key's inputs, in the order in which JAX takes them, with words that their parameters have.
_INPUT_WORDS = {
    "module": "module|computation",
    "devices": "device",
    "options": "option",
    "backend": "backend|client",
}


def key_inputs(call: Call) -> dict[str, Any]:
    """Those of a key's inputs that the call has."""
    found: dict[str, Any] = {}
    for value in call.values:
        if kind := _kind_of(value):
            found.setdefault(kind, value)
    return found


def _kind_of(value: Any) -> str | None:
    if kind := _kind_of_type(value.__class__):
        return kind
    with contextlib.suppress(Exception):
        first = value.flat[0] if hasattr(type(value), "flat") else value[0]
        return "devices" if hasattr(first, "device_kind") else None
    return None


@functools.cache
def _kind_of_type(kind: object) -> str | None:
    marks = {
        "operation": "module",
        "executable_build_options": "options",
        "platform_version": "backend",
    }
    return next((name for mark, name in marks.items() if hasattr(kind, mark)), None)


def is_key(value: Any) -> bool:
    return isinstance(value, str) and re.search(r"[0-9a-f]{64}$", value) is not None


def call_for_key(get_key: Any, inputs: dict[str, Any]) -> Any:
    """Calls get_cache_key as this release's compiler would have."""
    import inspect

    parameters = inspect.signature(get_key).parameters
    required = [name for name, it in parameters.items() if it.default is it.empty]
    kinds = {
        name: kind
        for name in required
        for kind, words in _INPUT_WORDS.items()
        if re.search(words, name)
    }
    others = [kind for kind in _INPUT_WORDS if kind not in kinds.values()]
    kinds.update(zip([name for name in required if name not in kinds], others))
    arguments = {name: inputs[kind] for name, kind in kinds.items()}
    return get_key(**arguments, **_key_settings(list(parameters)))


def _key_settings(parameters: list[str]) -> dict[str, Any]:
    options = jax_options()
    ignore = options.get("jax_remove_custom_partitioning_ptr_from_cache_key")
    if "produce_original_cache_key" in parameters:
        original = options["jax_use_original_compilation_cache_key_generation"]
        return {"produce_original_cache_key": original}
    if ignore and "ignore_callbacks" in parameters:
        return {"ignore_callbacks": private_part("cache_key.IgnoreCallbacks").CUSTOM_PARTITIONING}
    return {name: True for name in parameters if ignore and "partitioning" in name}


# --------------------------------------------------------------------------------------------------
# Takes static values apart, into the leaves of a signature. It keeps none of them alive.
# --------------------------------------------------------------------------------------------------

_SCALARS = (type(None), bool, int, float, complex, str, bytes)
_FUNCTIONS = (types.FunctionType, types.MethodType, functools.partial)
_MODES = r"(?i)train(ing)?|eval(uate|uation)?|test|predict|infer(ence)?|val(id|idation)?"
_LONGEST_SHOWN = 200
_DEEPEST = 40
# Past these, a value is known by its digest alone.
_PARTS_OF_A_VALUE = 4000
_PARTS_OF_AN_OBJECT = 48


class Identities:
    """Numbers the objects of each name in the order in which they are met."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, int]] = {}
        self._counts: collections.Counter[str] = collections.Counter()
        self._bundles: dict[str, dict[tuple[int, ...], int]] = {}

    def of(self, value: Any, name: str) -> int:
        known, key = self._known, id(value)
        if key not in known:
            self._counts[name] += 1
            known[key] = None, self._counts[name]
            # Its address may be used again once it is gone.
            with contextlib.suppress(TypeError):
                known[key] = weakref.ref(value, lambda _: known.pop(key, None)), known[key][1]
        return known[key][1]

    def of_bundle(self, parts: Sequence[Any], name: str) -> int:
        """It is the same for as long as all its parts are."""
        known = self._bundles.setdefault(name, {})
        return known.setdefault(tuple(self.of(it, "") for it in parts), len(known) + 1)


class Leaves:
    def __init__(self, identities: Identities) -> None:
        self.all: list[dict[str, Any]] = []
        self._identities = identities
        self._parts_left = 0
        self._open: list[int] = []
        # Within an object that is compared by identity, text is no reason, and may be private.
        self._hides_text = False

    def add(self, path: str, depth: int, kind: str | None, shown: str, **more: Any) -> None:
        """An array has no kind."""
        leaf = {"path": path, "depth": min(depth, 255), "kind": kind, "shown": shown, **more}
        self.all.append({name: it for name, it in leaf.items() if it})

    def add_static(self, path: str, depth: int, value: Any, traits: Sequence[str] = ()) -> None:
        self._parts_left = _PARTS_OF_A_VALUE
        self._add(path, depth, value, list(traits))

    def add_function(
        self, function: Any, options: Mapping[str, str], traits: Sequence[str]
    ) -> None:
        """The one that is compiled. With other options it is another."""
        name = name_of(function)
        number = self._identities.of(function, name)
        digest = f"{number} {salted_digest(repr(options))}"
        self.add("the function", 0, "function", f"{name} #{number}", digest=digest, traits=traits)
        for option, shown in options.items():
            self.add(f"jit's {option}", 1, "static", shown[:_LONGEST_SHOWN])
        self._parts_left = _PARTS_OF_AN_OBJECT
        self._add_inside("", 0, function)

    def add_given_functions(self, functions: Sequence[Any]) -> None:
        """Those that one of JAX's own operations runs."""
        number = self._identities.of_bundle(functions, "function")
        self.add("what it runs", 0, "function", f"function #{number}", digest=str(number))

    def _add(self, path: str, depth: int, value: Any, traits: list[str]) -> None:
        self._parts_left -= 1
        if _is_plain(value):
            return self._add_plain(path, depth, value, traits)
        name, owner = type(value).__name__, owner_of_value(value)
        is_function = isinstance(value, _FUNCTIONS) or (
            callable(value) and hasattr(type(value), "lower")
        )
        # Such as an optimizer, whose parts are all new if one is.
        is_bundle = (
            isinstance(value, tuple) and hasattr(value, "_fields") and all(map(callable, value))
        )
        if is_function:
            name, owner = name_of(value), owner_of_value(innermost_function(value))
        origin = ["from a library", f"from {owner}"] if is_library(owner) else []
        equality: object = type(value).__eq__
        if (
            is_function
            or is_bundle
            or equality is object.__eq__
            or hasattr(type(value), "__array__")
        ):
            if is_bundle:
                origin += [f"from {owner_of_value(it)}" for it in value]
                number = self._identities.of_bundle(value, name)
            else:
                number = self._identities.of(getattr(value, "__self__", value), name)
            traits = [*traits, *origin, *["function"] * is_function]
            self.add(path, depth, "object", f"{name} #{number}", digest=str(number), traits=traits)
            return None if is_bundle else self._add_inside(path, depth, value)
        is_container = type(value) in (tuple, list)
        parts = [] if owner in ("jax", "jaxlib", "numpy") else _compared_parts_of(value)
        if isinstance(value, (tuple, list, Mapping)) or parts:
            size = f" of {len(value)}" if is_container else ""
            self.add(
                path, depth, "static", name + size, digest=_hash_of(value), traits=traits + origin
            )
            self._add_parts(
                path, depth, value, parts, traits if is_container else [*traits, "field", *origin]
            )
        else:
            self.add(
                path,
                depth,
                "static",
                self._printed(value, path),
                digest=_hash_of(value),
                traits=traits,
            )
        return None

    def _add_plain(self, path: str, depth: int, value: Any, traits: list[str]) -> None:
        word = value.name if isinstance(value, enum.Enum) else value
        is_mode = isinstance(value, bool) or (isinstance(word, str) and re.fullmatch(_MODES, word))
        is_number = type(value) in (int, float)
        shown = repr(value) if is_mode else self._printed(value, path)
        digest = _hash_of(value) if len(shown) == _LONGEST_SHOWN else None
        self.add(
            path,
            depth,
            "mode" if is_mode else "static",
            shown,
            digest=digest,
            traits=traits + ["number"] * is_number,
        )

    def _add_inside(self, path: str, depth: int, value: Any) -> None:
        """What an object that is compared by identity stands for."""
        if owner_of_value(innermost_function(value)) != USER and not isinstance(
            value, functools.partial
        ):
            return
        outer = self._parts_left, self._hides_text
        self._parts_left, self._hides_text = min(outer[0], _PARTS_OF_AN_OBJECT), True
        inner = innermost_function(value) if isinstance(value, types.FunctionType) else value
        self._add_parts(path, depth, value, list(captured_by(inner)), [])
        self._parts_left = self._parts_left if outer[1] else outer[0]
        self._hides_text = outer[1]

    def _add_parts(
        self, path: str, depth: int, value: Any, parts: list[tuple[str, Any]], traits: list[str]
    ) -> None:
        if id(value) in self._open or len(self._open) > _DEEPEST:
            return
        self._open.append(id(value))
        for step, part in itertools.takewhile(lambda _: self._parts_left > 0, parts):
            self._add((path + step).lstrip("."), depth + 1, part, traits)
        self._open.pop()

    def _printed(self, value: Any, path: str) -> str:
        try:
            text = (
                f"{{{', '.join(sorted(map(repr, value)))}}}"
                if isinstance(value, (set, frozenset))
                else repr(value)
            )
        except Exception:
            return type(value).__name__
        if type(value) in (type(None), int, float) and not is_secret_name(path):
            return text[:_LONGEST_SHOWN]
        is_hidden = self._hides_text and re.search("['\"]", text)
        return without_secrets(text, "secret" if is_hidden else path)[:_LONGEST_SHOWN]


def parts_of(value: Any) -> Iterator[tuple[str, Any]]:
    """Each with the step of a path that leads to it."""
    if isinstance(value, Mapping):
        yield from ((step_to_key(key), it) for key, it in list(value.items()))
    elif isinstance(value, (tuple, list)):
        names = getattr(value, "_fields", None)
        yield from ((f".{names[at]}" if names else f"[{at}]", it) for at, it in enumerate(value))
    else:
        slots = [
            it
            for kind in type(value).__mro__
            for it in vars(kind).values()
            if isinstance(it, types.MemberDescriptorType)
        ]
        for slot in slots:
            with contextlib.suppress(AttributeError):
                yield f".{slot.__name__}", slot.__get__(value)
        with contextlib.suppress(AttributeError):
            yield from (
                (f".{name}", it)
                for name, it in list(object.__getattribute__(value, "__dict__").items())
            )


def _compared_parts_of(value: Any) -> list[tuple[str, Any]]:
    """A dataclass may hold more than it compares, as a Flax module holds a serial number."""
    import dataclasses

    if not dataclasses.is_dataclass(value):
        return list(parts_of(value))
    compared = {f".{it.name}" for it in dataclasses.fields(value) if it.compare}
    return [it for it in parts_of(value) if it[0] in compared]


def step_to_key(key: Any) -> str:
    text = repr(key) if _is_plain(key) else type(key).__name__
    return (
        f"[{text if re.fullmatch(r'.[a-z_]*.', text) else without_secrets(text)[:_LONGEST_SHOWN]}]"
    )


def captured_by(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, functools.partial):
        code = getattr(value.func, "__code__", None)
        names = code.co_varnames[: code.co_argcount] if code else ()
        yield from (
            (f".{name}", it) for name, it in [*zip(names, value.args), *value.keywords.items()]
        )
    elif isinstance(value, types.MethodType):
        yield ".self", value.__self__
    elif isinstance(value, types.FunctionType):
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or ()):
            with contextlib.suppress(ValueError):
                yield f".{name}", cell.cell_contents
    elif not isinstance(value, (type, types.ModuleType)):
        yield from parts_of(value)


def _is_plain(value: Any) -> bool:
    if type(value) in (tuple, list, set, frozenset):
        return all(type(it) in _SCALARS for it in value)
    is_numpy_scalar = type(value).__module__ == "numpy" and getattr(value, "shape", None) == ()
    return type(value) in _SCALARS or isinstance(value, (enum.Enum, type)) or is_numpy_scalar


def _hash_of(value: Any) -> str | None:
    with contextlib.suppress(Exception):
        return salted_digest(str(hash(value)))
    return None


# --------------------------------------------------------------------------------------------------
# Finds the call that led to a compile on the stack. Calls that compile nothing cost nothing.
# --------------------------------------------------------------------------------------------------

Frames = Sequence[tuple[types.FrameType, str]]

# JAX's functions that get the very arguments of a jitted or pmapped function.
_CALLS = ("cache_miss", "wrapped")
_LOWERINGS = ("lower", "jit_lower", "trace", "jit_trace")
_CONTROL_FLOW = ("scan", "map", "while_loop", "fori_loop", "cond", "switch", "_cond")
_TRACED_IN_CONTROL_FLOW = ("init", "xs", "init_val", "operands", "pred", "index")
_STATIC_SETTINGS = ("static_argnums", "static_argnames", "static_broadcasted_tuple")
_JIT_OPTIONS = (
    r"(in|out)_(shardings|layouts)_leaves|donate_argnums|device|backend|compiler_options_kvs"
)
_TAKES_ANY_ARGUMENTS = 0x0C


class Invocation(NamedTuple):
    function: Any
    name: str
    # By position or keyword.
    given: Mapping[int | str, Any]
    static: Collection[int | str] = ()
    options: Mapping[str, str] = {}
    # What runs the function outside jit, such as lax.scan.
    runner: str | None = None
    # Whether an earlier compile was for this very call.
    is_continued: bool = False


def frames_of_jax(frames: Frames) -> list[types.FrameType]:
    """The innermost, up to the first that is not JAX's."""
    return [
        frame for frame, _ in itertools.takewhile(lambda it: it[1] in ("jax", "jaxlib"), frames)
    ]


def find_invocation(frames: Frames) -> Invocation | None:
    own = frames_of_jax(frames)
    primitive = next(
        (it.f_locals.get("prim") for it in own if it.f_code.co_name == "apply_primitive"), None
    )
    found = _of_primitive(getattr(primitive, "name", ""), own)
    calls = filter(None, map(_of_jitted, own))
    # pmap jits a function of its own, within the user's call.
    pmaps = (it.f_locals.get("jitted_f") for it in own if it.f_code.co_name in ("wrapped", "lower"))
    of_pmap = [attribute_of(it, "__wrapped__") for it in pmaps]
    call = next((it for it in calls if not any(it.function is inner for inner in of_pmap)), None)
    return found or (
        call if call and not _is_jaxs(call.function) else _of_shard_map(frames) or call
    )


def is_ahead_of_time(own: Sequence[types.FrameType]) -> bool:
    names = {it.f_code.co_name for it in own}
    is_staged = any(it.f_code.co_filename.endswith("stages.py") for it in own)
    return "cache_miss" not in names and (is_staged or not names.isdisjoint(_LOWERINGS))


def transformation_of(own: Sequence[types.FrameType]) -> str:
    """Such as "batch jvp". A backward pass has "transpose"."""
    rules = (
        it.f_code.co_name
        for it in own
        if it.f_back and re.match("process_|backward_pass", it.f_back.f_code.co_name)
    )
    return " ".join(re.findall("batch|jvp|linearize|partial_eval|transpose", " ".join(rules)))


def find_wrapper(libraries: Frames, jitted: Invocation) -> tuple[Invocation, str] | None:
    """The user's call of a library's own jit, such as eqx.filter_jit, with that library."""
    for frame, package in libraries:
        code = frame.f_code
        if code.co_flags & _TAKES_ANY_ARGUMENTS == _TAKES_ANY_ARGUMENTS:
            names = frame.f_locals
            held = [
                names.get(it)
                for it in (*code.co_varnames[: code.co_argcount], *code.co_freevars)
                if it != "self"
            ]
            with contextlib.suppress(Exception):
                held.append(names["self"].__wrapped__)
            for function in held:
                is_inner = jitted.function is function or jitted.function is attribute_of(
                    function, "_fun"
                )
                if callable(function) and not is_inner and name_of(function) == jitted.name:
                    return Invocation(
                        function, jitted.name, _given(frame), options=jitted.options
                    ), package
    return None


def functions_given_to(operation: Invocation) -> list[Any]:
    """Traced or not, among its static arguments and its primitive's parameters."""
    static = [operation.given.get(it) for it in operation.static]
    parameters = [it for _, it in captured_by(operation.function) if isinstance(it, dict)]
    return list(_functions_within([static, parameters], depth=4))


def _functions_within(value: Any, depth: int) -> Iterator[Any]:
    if not isinstance(value, (dict, tuple, list, frozenset)):
        if (callable(value) and not isinstance(value, type)) or hasattr(type(value), "eqns"):
            yield value
    elif depth:
        for it in value.values() if isinstance(value, dict) else value:
            yield from _functions_within(it, depth - 1)


def parameter_names(function: Any, count: int) -> list[str]:
    import inspect

    names, rest = [], "args"
    with contextlib.suppress(Exception):
        for it in inspect.signature(function).parameters.values():
            names += [it.name] if it.kind <= it.POSITIONAL_OR_KEYWORD else []
            rest = it.name if it.kind == it.VAR_POSITIONAL else rest
    return names[:count] + [f"{rest}[{index}]" for index in range(count - len(names))]


def _is_jaxs(function: Any) -> bool:
    return owner_of_value(innermost_function(function)) in ("jax", "jaxlib")


def _given(frame: types.FrameType) -> dict[int | str, Any]:
    code, names = frame.f_code, frame.f_locals
    args, kwargs = code.co_varnames[code.co_argcount + code.co_kwonlyargcount :][:2]
    return {**dict(enumerate(names[args])), **(names[kwargs] if code.co_flags & 0x08 else {})}


def _of_jitted(frame: types.FrameType) -> Invocation | None:
    code = frame.f_code
    if (
        code.co_name not in (*_CALLS, *_LOWERINGS)
        or code.co_flags & _TAKES_ANY_ARGUMENTS != _TAKES_ANY_ARGUMENTS
    ):
        return None
    names = _settings(frame.f_locals)
    function = names.get("fun")
    # Some releases' pmap has it under another name, or keeps only a wrapper of it.
    if function is None and "static_broadcasted_tuple" in names:
        function = attribute_of(names.get("wrapped_fun"), "f") or names.get("f")
    if not callable(function):
        return None
    given = _given(frame)
    count = sum(isinstance(it, int) for it in given)
    static = [it for name in _STATIC_SETTINGS for it in names.get(name) or ()]
    static = [it + count if isinstance(it, int) and it < 0 else it for it in static]
    chosen = (
        {}
        if _is_jaxs(function)
        else {name: it for name, it in names.items() if re.fullmatch(_JIT_OPTIONS, name) and it}
    )
    options = {
        name.replace("_leaves", ""): str(it)
        for name, it in chosen.items()
        if it != (None,) and "Unspecified" not in str(it)
    }
    return Invocation(function, name_of(function), given, static, options)


def _settings(names: Mapping[str, Any], depth: int = 3) -> dict[str, Any]:
    """A frame's variables, with jit's settings wherever this release holds them."""
    found = dict(names)
    if "jit_func" in found:
        found.update(fun=found["jit_func"]._fun, jit_info=found["jit_func"]._jit_info)
    if (settings := found.get("jit_info")) is not None:
        return {**{step[1:]: it for step, it in parts_of(settings)}, **found}
    for name, it in names.items() if depth else ():
        is_helper = name not in ("fun", "f") and isinstance(
            it, (types.FunctionType, functools.partial)
        )
        if is_helper and owner_of_value(getattr(it, "func", it)) == "jax":
            # A decorator of JAX's may stand before the function that has them.
            inner = [*captured_by(innermost_function(it))] if _is_jaxs(it) else []
            held = {step[1:]: part for step, part in [*captured_by(it), *inner]}
            found = {**_settings(held, depth - 1), **found}
    return found


def _of_primitive(primitive: str, own: Sequence[types.FrameType]) -> Invocation | None:
    for frame in reversed(own) if primitive in ("scan", "while", "cond", "call_exported") else ():
        code = frame.f_code
        exported: Any = frame.f_locals.get("self") if code.co_name == "call" else None
        if hasattr(exported, "fun_name"):
            return Invocation(exported, exported.fun_name, _given(frame))
        if code.co_name in _CONTROL_FLOW and "control_flow" in code.co_filename:
            count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & 0x04)
            given = _unflattened(frame.f_locals, code.co_varnames[:count])
            body = next((it for it in ("f", "body_fun", "true_fun") if it in given), None)
            function = given.pop(body) if body else given["branches"][0]
            # Other functions are as new as the body, and would only say so again.
            given = {
                name: it
                for name, it in given.items()
                if name in _TRACED_IN_CONTROL_FLOW or isinstance(it, int)
            }
            static = [name for name in given if name not in _TRACED_IN_CONTROL_FLOW]
            return Invocation(
                function, name_of(function), given, static, runner=f"lax.{code.co_name.lstrip('_')}"
            )
    return None


def _unflattened(names: Mapping[str, Any], parameters: Sequence[str]) -> dict[int | str, Any]:
    """Newer releases keep only the flattened form of what is traced, under one of two names."""
    given: dict[int | str, Any] = {}
    for parameter in parameters:
        it = names.get(parameter, names.get(f"{parameter}_flat"))
        if owner_of_value(it) == "jax" and hasattr(type(it), "unflatten"):
            given[parameter] = it.unflatten()
        elif parameter in names:
            given[parameter] = it
    return given


def _of_shard_map(frames: Frames) -> Invocation | None:
    """Outside jit, shard_map compiles its function one operation at a time."""
    for frame, owner in frames:
        code = frame.f_code
        if (
            code.co_name == "wrapped"
            and owner == "jax"
            and code.co_filename.endswith("shard_map.py")
            and "f" in code.co_freevars
        ):
            names = frame.f_locals
            is_continued, names["whymiss_has_seen"] = "whymiss_has_seen" in names, True
            return Invocation(
                names["f"],
                name_of(names["f"]),
                dict(enumerate(names["args"])),
                runner="shard_map",
                is_continued=is_continued,
            )
    return None


def lowered_module(own: Sequence[types.FrameType]) -> Any:
    """The one that these frames have just made."""
    module = sys.modules["jax"].interpreters.mlir.ir.Module
    held = (
        getattr(it, "module", None)
        for frame in own[:6]
        for it in frame.f_locals.values()
        if type(it).__name__ == "LoweringResult"
    )
    return next((it for it in held if isinstance(it, module)), None)


# --------------------------------------------------------------------------------------------------
# Where each function was jitted: one made again and again is not two that are each made once.
# --------------------------------------------------------------------------------------------------

# The frames of jax.jit itself.
_FILES_OF_JIT = ("pjit.py", "api.py", "traceback_util.py")


class Origin(NamedTuple):
    # A digest of the whole stack.
    place: int
    is_made_again: bool
    is_by_library: bool
    is_at_import: bool
    users_position: object


class Origins:
    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, Origin]] = {}
        self._used_places: set[int] = set()
        # Of all that was jitted outside JAX.
        self.names: set[str] = set()

    def making(self, call: Call) -> Iterator[None]:
        frames = stack()
        maker = next(
            (
                owner
                for frame, owner in frames
                if owner != "jax" or not frame.f_code.co_filename.endswith(_FILES_OF_JIT)
            ),
            "jax",
        )
        function = (
            getattr(call.values[0], "fun", call.values[0])
            if isinstance(call.values[0], tuple)
            else call.values[0]
        )
        known, key = self._known, id(function)
        if maker != "jax":
            self.names.add(name_of(function))
            place = hash(tuple(map(position_of, (frame for frame, _ in frames))))
            at_import = any(
                frame.f_code.co_name == "<module>" and is_library(owner) for frame, owner in frames
            )
            origin = Origin(
                place,
                place in self._used_places,
                is_library(maker),
                at_import,
                position_of(users_frame(frames)),
            )
            with contextlib.suppress(TypeError):
                known[key] = weakref.ref(function, lambda _: known.pop(key, None)), origin
        yield

    def of_compiled(self, function: Any) -> Origin | None:
        """None for JAX's own, and for one that was jitted before the capture began."""
        _, origin = self._known.get(id(function), (None, None))
        if origin:
            self._used_places.add(origin.place)
        return origin


def position_of(frame: FrameType | None) -> object:
    """By its code's text, since a notebook compiles a cell anew each time."""
    return frame and (frame.f_code.co_filename, frame.f_lineno, frame.f_lasti)


# --------------------------------------------------------------------------------------------------
# The arguments of a call to JAX, as leaves under the user's own names.
# --------------------------------------------------------------------------------------------------

_DEFAULTS = r", memory_kind=(device|unpinned_host)|, axis_types=\((Auto,? ?)+\)"
_DEEPEST_TREE = 100


class Pytrees:
    """Where a library stands between the call and jit, `traced` has the ids of what jit traced."""

    def __init__(
        self, leaves: Leaves, traced: Collection[int] | None = None, library: str = ""
    ) -> None:
        self._leaves, self._traced, self._library = leaves, traced, library
        self._jax = sys.modules["jax"]
        self._open: list[int] = []
        # How the argument that was added last is transformed, as by vmap along one axis.
        self.transformations: set[str] = set()

    def add(self, path: str, depth: int, value: Any) -> None:
        while hasattr(type(value), "_trace") and (inner := _under_tracer(value)) is not None:
            self.transformations.add(f"{type(value).__name__} {getattr(value, 'batch_dim', '')}")
            value = inner
        if isinstance(value, self._jax.Array) or id(value) in self._open or depth > _DEEPEST_TREE:
            return self._add_leaf(path, depth, value)
        children, tree = self._jax.tree_util.tree_flatten_with_path(
            value, lambda it: it is not value
        )
        if (node := tree.node_data()) is None:
            return self._add_leaf(path, depth, value)
        size = f" of {len(value)}" if type(value) in (tuple, list) else ""
        self._leaves.add(
            path, depth, "structure", "None" if value is None else type(value).__name__ + size
        )
        is_plain = value is None or type(value) is dict or isinstance(value, (tuple, list))
        attributes = [] if is_plain else list(parts_of(value))
        steps = {id(it): step for step, it in attributes}
        self._open.append(id(value))
        for (key, *_), child in children:
            is_named = type(key).__name__ != "FlattenedIndexKey"
            step = step_to_key(key.key) if type(key).__name__ == "DictKey" else str(key)
            self.add(
                path + (step if is_named else steps.pop(id(child), f"[{key.key}]")),
                depth + 1,
                child,
            )
        self._open.pop()
        if not is_plain:
            taken = {str(key) for (key, *_), _ in children}
            self._add_metadata(
                path,
                depth + 1,
                value,
                node[1],
                [it for it in attributes if it[0] not in taken and id(it[1]) in steps],
            )
        return None

    def _add_metadata(
        self, path: str, depth: int, node: Any, metadata: Any, attributes: list[tuple[str, Any]]
    ) -> None:
        """An attribute is a part of the key only if the node put it into its metadata."""
        held = _ids_within(metadata)
        packages = {
            ".".join(kind.__module__.split(".")[:size])
            for kind in type(node).__mro__[:-1]
            for size in (1, 2)
        }
        traits = ["metadata", *sorted(f"from {it}" for it in packages)]
        for step, it in attributes:
            if id(it) in held and not step.startswith("._"):
                self._leaves.add_static(path + step, depth, it, traits)
        with contextlib.suppress(Exception):
            digest = salted_digest(str(hash(metadata)))
            self._leaves.add(
                f"the metadata of {path}", depth, "static", digest, tier=1, traits=traits
            )

    def _add_leaf(self, path: str, depth: int, value: Any) -> None:
        is_array = hasattr(type(value), "shape") or hasattr(type(value), "sharding")
        if not is_array and self._traced is not None and id(value) not in self._traced:
            # The library takes its own objects apart, and makes all others static.
            if (
                any(it.__module__.startswith(self._library) for it in type(value).__mro__)
                and id(value) not in self._open
            ):
                self._leaves.add(path, depth, "structure", type(value).__name__)
                self._open.append(id(value))
                for step, it in parts_of(value):
                    if not step.startswith("._"):
                        self.add(path + step, depth + 1, it)
                self._open.pop()
            elif id(value) not in self._open:
                self._leaves.add_static(path, depth, value)
            return
        try:
            kind = _type_function()(value)
        except Exception:
            return self._leaves.add(path, depth, "structure", type(value).__name__)
        shape = ",".join(map(str, getattr(kind, "shape", ())))
        is_placed = getattr(value, "_committed", type(value).__name__ == "ShapeDtypeStruct")
        sharding = None if hasattr(type(value), "_trace") or not is_placed else value.sharding
        self._leaves.add(
            path,
            depth,
            None,
            f"{getattr(kind, 'dtype', type(kind).__name__)}[{shape}]",
            is_weak=bool(getattr(kind, "weak_type", False)),
            placement=sharding and placement_of(sharding),
        )
        return None


def add_context(leaves: Leaves) -> None:
    """whymiss takes JAX's options from the lookup's config."""
    meshes: tuple[Any, ...] = (
        lambda: private_part("mesh.thread_resources").env.physical_mesh,
        lambda: sys.modules["jax"].sharding.get_abstract_mesh(),
    )
    shown = "none"
    for mesh_of in meshes:
        with contextlib.suppress(Exception):
            shown = shown if (mesh := mesh_of()).empty else re.sub(_DEFAULTS, "", str(mesh))
    leaves.add("the mesh", 0, "context", shown)
    with contextlib.suppress(Exception):
        digest = salted_digest(str(hash(private_part("config.trace_context")())))
        leaves.add("JAX's trace context", 0, "context", digest, tier=1)


def add_digest(leaves: Leaves, library: str, values: Iterable[Any]) -> None:
    """Of all but the arrays that a library passes to jit, for a change that no leaf shows."""
    with contextlib.suppress(Exception):
        leaves.add(
            f"what {library} passes to jit",
            0,
            "static",
            salted_digest(str(hash(tuple(values)))),
            tier=1,
        )


@functools.lru_cache(maxsize=256)
def placement_of(sharding: Any) -> str:
    return re.sub(_DEFAULTS, "", str(sharding))


def _type_function() -> Any:
    jax = sys.modules["jax"]
    return getattr(jax, "typeof", None) or jax.api_util.shaped_abstractify


def _under_tracer(tracer: Any) -> Any:
    """The whole batch, or the primal value."""
    slots = dict(parts_of(tracer))
    return slots.get(".primal", slots.get(".val"))


def _ids_within(metadata: Any, depth: int = 4) -> set[int]:
    is_opened = depth and (
        isinstance(metadata, (tuple, list, dict))
        or (depth > 2 and is_library(owner_of_value(metadata)))
    )
    inner = (_ids_within(it, depth - 1) for _, it in (parts_of(metadata) if is_opened else ()))
    return {id(metadata)}.union(*inner)


# --------------------------------------------------------------------------------------------------
# Describes the call on the stack, as the record of a compile has it.
# --------------------------------------------------------------------------------------------------

# A library's function with no more operations than this is like one of JAX's own.
_SMALL_HELPER = 48
# Libraries that bear on a cure without being on the stack.
_BYSTANDERS = ("orbax",)


class Describer:
    def __init__(self, *, ir: bool) -> None:
        self.origins = Origins()
        self._ir = ir
        self._identities = Identities()
        self._cleared = 0, "never"

    def clearing(self, _: Call) -> Iterator[None]:
        line = line_of(users_frame(stack())) if self._ir else None
        self._cleared = self._cleared[0] + 1, line or "in a library"
        yield

    def describe(self, jitted: Invocation, frames: Frames, module: Any) -> dict[str, Any]:
        libraries, user = library_frames(frames, "jax"), users_frame(frames)
        call, wrapper = find_wrapper(libraries, jitted) or (jitted, None)
        owner = owner_of_value(innermost_function(call.function))
        origin = self.origins.of_compiled(jitted.function)
        is_helper = (
            bool(libraries)
            and is_library(owner)
            and not wrapper
            and (origin.is_at_import if origin else not call.runner)
        )
        is_operation = (
            owner in ("jax", "jaxlib")
            and not origin
            and not call.runner
            and not hasattr(call.function, "fun_name")
        ) or (is_helper and _is_small(module))
        is_by_library = origin.is_by_library if origin else bool(libraries)
        is_same_call = origin.users_position == position_of(user) if origin else owner != USER
        passes_static = wrapper and any(
            it is jitted.given.get(key) for key, it in call.given.items() if key in jitted.static
        )
        traits = ["jitted by a library"] * (bool(wrapper or is_by_library) and not passes_static)
        traits += ["made by a library"] * (is_by_library and is_same_call and not wrapper)
        traits += ["outside jit"] * bool(call.runner)
        traits += [f"beside {it}" for it in _BYSTANDERS if it in sys.modules]
        leaves, own = Leaves(self._identities), frames_of_jax(frames)
        through = (wrapper, call.name) if wrapper else library_call(libraries)
        if not is_operation:
            leaves.add_function(call.function, call.options, traits)
        elif functions := functions_given_to(call):
            leaves.add_given_functions(functions)
            through = through or library_call([(it, "jax") for it in reversed(own)])
        form = self._add_arguments(leaves, call, jitted, wrapper, is_operation=is_operation)
        form = transformation_of(own) + form
        found = {
            "function": call.name,
            "library": owner if is_library(owner) else None,
            "is_operation": is_operation,
            "is_made_again": origin.is_made_again if origin and not wrapper else None,
            "form": form or None,
            **({"manner": "sequel"} if call.is_continued else {}),
        }
        place = None if is_operation else definition_of(call.function)
        # Names, shapes and paths describe the model.
        if not self._ir:
            return {**found, "form": salted_digest(f"{form} {place} {origin and origin.place}")}
        through = through or (("jax", call.runner) if call.runner else None)
        return {
            **found,
            "defined_at": place,
            "called_at": line_of(user),
            "through": through,
            "leaves": leaves.all,
        }

    def _add_arguments(
        self,
        leaves: Leaves,
        call: Invocation,
        jitted: Invocation,
        wrapper: str | None,
        *,
        is_operation: bool,
    ) -> str:
        """Gives how each is transformed, if any is."""
        pytrees, form = Pytrees(leaves), ""
        if wrapper:
            dynamic = [it for key, it in jitted.given.items() if key not in jitted.static]
            traced, tree = sys.modules["jax"].tree_util.tree_flatten(dynamic)
            pytrees = Pytrees(leaves, set(map(id, traced)), wrapper)
            add_digest(leaves, wrapper, [tree, *(jitted.given.get(it) for it in jitted.static)])
        count = sum(isinstance(it, int) for it in call.given)
        names = (
            [f"argument {it}" for it in range(count)]
            if is_operation
            else parameter_names(call.function, count)
        )
        for key, value in call.given.items():
            name = key if isinstance(key, str) else names[key]
            if key in call.static:
                if not is_operation:
                    leaves.add_static(name, 0, value)
                continue
            pytrees.add(name, 0, value)
            form += f" {name}: {sorted(pytrees.transformations)}" if pytrees.transformations else ""
            pytrees.transformations.clear()
            if not (is_operation or wrapper or call.runner):
                way = "by keyword" if key == name else "by position"
                leaves.add(f"how {name} is passed", 1, "structure", way, traits=["passing"])
        if not is_operation:
            add_context(leaves)
            leaves.add(
                "jax.clear_caches()",
                0,
                "context",
                self._cleared[1],
                digest=str(self._cleared[0]),
                traits=["cleared"],
            )
        return form


def _is_small(module: Any) -> bool:
    bodies = (
        (block for it in module.body.operations for region in it.regions for block in region.blocks)
        if module
        else ()
    )
    operations = [it for block in bodies for it in block.operations]
    return len(operations) <= _SMALL_HELPER and not any(
        it.operation.name == "stablehlo.while" for it in operations
    )


# --------------------------------------------------------------------------------------------------
# The seconds that JAX's public events give for the phases before a compile.
# --------------------------------------------------------------------------------------------------

TRACED_EVENT = "/jax/core/compile/jaxpr_trace_duration"
LOWERED_EVENT = "/jax/core/compile/jaxpr_to_mlir_module_duration"
_REMEMBERED_SPANS = 4096


class Span(NamedTuple):
    start: float
    end: float
    # Old releases give none.
    function: str | None = None


class Lowering(NamedTuple):
    start: float
    phases: dict[str, float]


class Phases:
    """Of one thread."""

    def __init__(self) -> None:
        self._traces: collections.deque[Span] = collections.deque(maxlen=_REMEMBERED_SPANS)
        self._compiles: collections.deque[Span] = collections.deque(maxlen=_REMEMBERED_SPANS)

    def traced(self, seconds: float, function: str | None) -> None:
        now = time.time()
        self._traces.append(Span(now - seconds, now, function))

    def compiled(self, start: float) -> None:
        self._compiles.append(Span(start, time.time()))

    def lowered(self, seconds: float, function: str | None) -> Lowering:
        start, phases = time.time() - seconds, {"lower_seconds": seconds}
        # Inner functions are traced before the outer one ends, and lowering traces yet others.
        trace = next((it for it in reversed(self._traces) if it.start < start), None)
        if trace and (
            None in (trace.function, function)
            or function
            in (trace.function, *(f"{it}({trace.function})" for it in ("jit", "pjit", "pmap")))
        ):
            start, inside = trace.start, 0.0
            for it in reversed(self._compiles):
                if it.start < start:
                    break
                inside += it.end - it.start if it.start <= trace.end else 0.0
            phases["trace_seconds"] = max(0.0, trace.end - start - inside)
        self._traces.clear()
        return Lowering(start, phases)


# --------------------------------------------------------------------------------------------------
# Writes the record of each compile, when it starts and when it ends.
# --------------------------------------------------------------------------------------------------

_REMEMBERED_MODULES = 4096
_OF_A_FUNCTION = ("function", "defined_at", "library", "is_operation", "through")


class _CompilingThread(threading.local):
    # For a module that was not found on the stack.
    lowering: Lowering | None = None
    # Of a trace() whose lower() is yet to come.
    traced: dict[str, Any] | None = None

    def __init__(self) -> None:
        self.phases = Phases()


class CompileWriter:
    def __init__(self, recording: Recording) -> None:
        self.describer = Describer(ir=recording.launch.ir)
        self._recording = recording
        self._thread = _CompilingThread()
        # By the id of the module, which may be compiled much later, and on another thread.
        self._lowerings: collections.OrderedDict[
            int, tuple[Lowering | None, dict[str, Any] | None]
        ] = collections.OrderedDict()
        # By the name of the module, which a backward pass shares with its forward pass.
        self._functions: dict[str, dict[str, Any]] = {}

    def traced(self, seconds: float, function: str | None) -> None:
        self._thread.phases.traced(seconds, function)
        # Every inner function is traced too, so this must be quick.
        frame, names = sys._getframe(), list[str]()
        while frame.f_back and len(names) < 16 and names[-1:] != ["cache_miss"]:
            frame = frame.f_back
            names.append(frame.f_code.co_name)
        if not {"jit_trace", "trace"}.isdisjoint(names) and {
            "jit_lower",
            "lower",
            "cache_miss",
        }.isdisjoint(names):
            self._thread.traced = self._describe(stack(), None)

    def lowered(self, seconds: float, function: str | None) -> None:
        lowering = self._thread.lowering = self._thread.phases.lowered(seconds, function)
        frames, call = stack(), None
        own = frames_of_jax(frames)
        module = lowered_module(own)
        traced, self._thread.traced = self._thread.traced, None
        if is_ahead_of_time(own):
            call = self._describe(frames, module) or (
                traced if "trace_seconds" in lowering.phases else None
            )
        if module is not None:
            self._lowerings[id(module)], self._thread.lowering = (lowering, call), None
            if len(self._lowerings) > _REMEMBERED_MODULES:
                self._lowerings.popitem(last=False)

    def start(self, module: Any, module_name: str, rank: int) -> tuple[str, float]:
        """Gives the record's name, and when the work began."""
        lowering, early_call = self._lowerings.get(id(module), (self._thread.lowering, None))
        self._thread.lowering = None
        if id(module) in self._lowerings:
            self._lowerings[id(module)] = None, early_call
        name, start = (
            self._recording.next_number("compiles"),
            lowering.start if lowering else time.time(),
        )
        record = {
            "compile_started": round(start, 6),
            "framework": "jax",
            "function": _function_of(module_name),
            "rank": rank,
            "process": os.getpid(),
            "era": self._recording.era,
            "phases": lowering.phases if lowering else {},
        }
        try:
            record.update(self._call(module, module_name, early_call))
        except Exception as error:
            self._recording.note_error("a call", error, "its arguments have no names")
        self._recording.write({f"compiles/{name}.json": to_json(record)})
        return name, start

    def end(self, name: str, start: float, result: str, seconds: float) -> dict[str, bytes]:
        self._thread.phases.compiled(start)
        phases = {"read_seconds" if result == "served" else "compile_seconds": seconds}
        return {f"compiles/{name}.end.json": to_json({"compile_ended": result, "phases": phases})}

    def _call(
        self, module: Any, module_name: str, early_call: dict[str, Any] | None
    ) -> dict[str, Any]:
        frames = stack()
        own = frames_of_jax(frames)
        line = {"called_at": line_of(users_frame(frames))} if self._recording.launch.ir else {}
        if is_ahead_of_time(own):
            return {**line, **(early_call or {}), "manner": "ahead-of-time"}
        if "transpose" in transformation_of(own):
            return {
                **self._functions.get(module_name, {}),
                **line,
                "manner": "sequel",
                "form": "backward",
            }
        if call := self._describe(frames, module):
            self._functions[module_name] = {name: call.get(name) for name in _OF_A_FUNCTION}
            return call
        names = {it.f_code.co_name for it in own}
        # What was traced may be run piece by piece, with no call in Python, as within cg.
        is_jaxs = _function_of(module_name) not in self.describer.origins.names
        if "apply_primitive" in names or ("eval_jaxpr" in names and is_jaxs):
            return {**line, "is_operation": True}
        self._recording.note(
            "calls",
            "JAX compiled for a call that this script cannot find on the stack",
            "its arguments have no names",
        )
        return line

    def _describe(self, frames: Any, module: Any) -> dict[str, Any] | None:
        invocation = find_invocation(frames)
        return invocation and self.describer.describe(invocation, frames, module)


def _function_of(module_name: str) -> str:
    return re.sub(r"^_lambda_?$", "<lambda>", re.sub(r"^(p?jit|pmap)_", "", module_name))


# --------------------------------------------------------------------------------------------------
# The bytes that JAX hashes for a key, taken as it hashes them.
#
# Hashing again would not do: a custom hook, for one, may answer differently each time.
# --------------------------------------------------------------------------------------------------


class HashedEntry(NamedTuple):
    name: str
    content: bytes
    cumulative: str
    digest: str

    def summary(self) -> dict[str, str]:
        return {"name": self.name, "digest": self.digest, "cumulative": self.cumulative}


class TappedHash:
    """Stands in for the running hash of one key."""

    def __init__(self) -> None:
        self.hash: Any = None
        self.entries: list[HashedEntry] = []
        self._pending: list[bytes] = []

    def update(self, content: bytes) -> None:
        self.hash.update(content)
        self._pending.append(bytes(content))

    def end_entry(self, name: str) -> None:
        content, cumulative = b"".join(self._pending), self.hash.hexdigest()
        # The first entry is the module, which is too large to hash twice.
        digest = hashlib.sha256(content).hexdigest() if self.entries else cumulative
        self.entries.append(HashedEntry(name, content, cumulative, digest))
        self._pending = []

    def entries_of(self, key: str | None) -> list[HashedEntry]:
        """Empty if a release has come to hash in a way that the tap does not see in full."""
        if key is None or (self.entries and key.endswith(self.entries[-1].cumulative)):
            return self.entries
        return []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.hash, name)


class TappedHashlib:
    """Stands in for hashlib in JAX's module. The first hash made for a key is the running one."""

    def __init__(self, original: Any, current_tap: Callable[[], TappedHash | None]) -> None:
        self._original = original
        self._current_tap = current_tap

    def sha256(self, *args: Any, **kwargs: Any) -> Any:
        made = self._original.sha256(*args, **kwargs)
        tap = self._current_tap()
        if tap is None or tap.hash is not None or args:
            return made
        tap.hash = made
        return tap

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


# --------------------------------------------------------------------------------------------------
# A JAX program as bytecode and as text.
# --------------------------------------------------------------------------------------------------

# Constants are twice their size as text, so a large module is printed without its large ones.
_MAX_BYTECODE_PRINTED_WHOLE = 4 << 20
_MAX_ELEMENTS_PRINTED = 1024
_MAX_BYTECODE_ALWAYS_PRINTED = 16 << 10
_MAX_OPERATIONS_OUTLINED = 100_000
_NEWEST_KNOWN_RELEASE = (0, 12, 2)


def module_name(module: Any) -> str:
    return str(module.operation.attributes["sym_name"]).strip('"')


def module_bytecode(module: Any) -> bytes:
    output = io.BytesIO()
    module.operation.write_bytecode(file=output)
    return output.getvalue()


def is_known_release() -> bool:
    return bool(sys.modules["jax"].__version_info__[:3] <= _NEWEST_KNOWN_RELEASE)


def is_worth_printing(bytecode_size: int) -> bool:
    """Printing a large module is slow, and needless where whymiss can read its bytecode."""
    return not is_known_release() or bytecode_size <= _MAX_BYTECODE_ALWAYS_PRINTED


def module_text(module: Any, bytecode_size: int) -> bytes:
    """Text can be compared even when the release is too new for whymiss to read its bytecode."""
    limit = None if bytecode_size <= _MAX_BYTECODE_PRINTED_WHOLE else _MAX_ELEMENTS_PRINTED
    return _printed(module.operation, limit)


def module_outline(module: Any) -> bytes | None:
    """The text, with a digest in place of each large constant. None if even that is very long."""
    with module.context:
        copy = module.operation.clone(ip=False)
        for count, operation in enumerate(_operations(copy)):
            if count > _MAX_OPERATIONS_OUTLINED:
                return None
            if operation.name == "stablehlo.constant":
                # One whose type Python has no buffer for is left to the printer, with no digest.
                with contextlib.suppress(BufferError, TypeError, ValueError):
                    _replace_by_digest(operation)
        return _printed(copy.operation, _MAX_ELEMENTS_PRINTED)


def _replace_by_digest(constant: Any) -> None:
    ir = sys.modules["jaxlib.mlir.ir"]
    value = ir.DenseElementsAttr(constant.attributes["value"])
    if len(value) > _MAX_ELEMENTS_PRINTED and not value.is_splat:
        digest = hashlib.sha256(memoryview(value)).hexdigest()[:16]
        text = f"dense_resource<sha256_{digest}> : {value.type}"
        constant.attributes["value"] = ir.Attribute.parse(text)


def _operations(parent: Any) -> Iterator[Any]:
    for region in parent.regions:
        for block in region.blocks:
            for child in block.operations:
                yield child.operation
                yield from _operations(child)


def _printed(operation: Any, most_elements: int | None) -> bytes:
    text: bytes = operation.get_asm(
        binary=True, enable_debug_info=True, large_elements_limit=most_elements
    )
    return text


# --------------------------------------------------------------------------------------------------
# Where a process stands in a JAX job of several.
# --------------------------------------------------------------------------------------------------

_RUN_ID_KEY = "whymiss_capture/run"
_RUN_ID_TIMEOUT_MS = 5000


def distributed_state() -> Any:
    return private_part("distributed.global_state")


def rank_and_count(backend: Any) -> tuple[int, int]:
    count = len({device.process_index for device in backend.devices()})
    # The processes of a compile-only back end are imagined.
    if count > 1 and backend.runtime_type != "compile_only_runtime":
        return backend.process_index(), count
    state = distributed_state()
    return state.process_id or 0, getattr(state, "num_processes", None) or 1


def agree_on_run(proposal: str) -> str:
    """The first rank to propose an id wins, so none waits for a rank that is not captured."""
    with contextlib.suppress(Exception):
        distributed_state().client.key_value_set(_RUN_ID_KEY, proposal)
    with contextlib.suppress(Exception):
        client = distributed_state().client
        return str(client.blocking_key_value_get(_RUN_ID_KEY, _RUN_ID_TIMEOUT_MS))
    return proposal


# --------------------------------------------------------------------------------------------------
# Writes the files of one JAX lookup. With one that cannot be had, whymiss still uses the rest.
# --------------------------------------------------------------------------------------------------

# Without IR, only these entries' bytes are stored: a future entry might hold the model.
_ENTRIES_WITHOUT_MODEL = (
    "jax_lib version",
    "backend version",
    "the backend",
    "XLA flags",
    "devices",
    "accelerator_config",
    "compression",
    "custom_hook",
)
# A larger module is stored by its digests and its outline. So, once the capture has grown to a
# part of what whymiss can load, is any that is not small.
_LARGEST_MODULE = 16 << 20
_LARGEST_MODULE_WHEN_FULL = 64 << 10
_FULL_SIZE = 192 << 20
# The module's text and its hashed bytes only stand in for bytecode that whymiss cannot read.
_LOOKUPS_WITH_SPARES = 100


class LookupWriter:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._joined = False
        self._last_surroundings: tuple[object, dict[str, bytes]] = None, {}

    def write(
        self,
        compile_name: str,
        key: str | None,
        inputs: Mapping[str, Any],
        settings: Mapping[str, Any],
        entries: Sequence[HashedEntry],
    ) -> str:
        """`settings` are the arguments of the key's function, by name. Gives the folder."""
        count = self._recording.next_number("lookups")
        has_spares = int(count) < _LOOKUPS_WITH_SPARES or not is_known_release()
        files = {
            "lookup.json": to_json({**self._summary(key, inputs, entries), "compile": compile_name})
        }
        files.update(self._input_files(inputs, settings, entries))
        if self._recording.launch.ir:
            files.update(self._module_files(inputs, entries, with_text=has_spares))
        has_all = has_spares and "module.mlirbc" in files
        storable = list(_ENTRIES_WITHOUT_MODEL)
        if "compile_options.pb" in files:
            storable.append("compile_options")
        for number, entry in enumerate(entries):
            if has_all or entry.name in storable:
                name = re.sub(r"[^A-Za-z0-9_]", "_", entry.name)
                files[f"hashed/{number:02}-{name}.bin"] = entry.content
        folder = f"lookups/{count}"
        self._recording.write_folder(folder, files)
        return folder

    def rank(self, inputs: Mapping[str, Any]) -> tuple[int, int]:
        """With the number of ranks. One of several moves the capture to its own file."""
        rank, count = 0, 1
        with self.part("the rank"):
            rank, count = rank_and_count(inputs["backend"]) if "backend" in inputs else (0, 1)
            if count > 1 and not self._joined:
                self._recording.join(Rank(rank, count), agree_on_run(self._recording.launch.run))
                self._joined = True
        return rank, count

    @contextlib.contextmanager
    def part(self, name: str) -> Iterator[None]:
        """One part of a lookup, which fails alone."""
        try:
            yield
        except Missing as missing:
            self._recording.note(str(missing), str(missing), f"{name} is not recorded")
        except Exception as error:
            self._recording.note_error(name, error, "it is left out")

    def _input_files(
        self, inputs: Mapping[str, Any], settings: Mapping[str, Any], entries: Sequence[HashedEntry]
    ) -> dict[str, bytes]:
        files = self._surroundings(inputs, settings, entries)
        ir = self._recording.launch.ir
        with self.part("compile_options.pb"):
            if ir or not options_describe_model(inputs["options"]):
                files["compile_options.pb"] = inputs["options"].SerializeAsString()
        return files

    def _surroundings(
        self, inputs: Mapping[str, Any], settings: Mapping[str, Any], entries: Sequence[HashedEntry]
    ) -> dict[str, bytes]:
        """The config and the topology, which seldom change, and are slow to describe."""
        options = jax_options()
        digests = [it.digest for it in entries[1:]]
        devices = list(getattr(given := inputs.get("devices", ()), "flat", given))
        # An excluded flag changes no digest.
        flags = [os.environ.get(name) for name in ("XLA_FLAGS", "LIBTPU_INIT_ARGS")]
        state = (options, digests, [it.id for it in devices], flags)
        last_state, files = self._last_surroundings
        if entries and state == last_state:
            return dict(files)
        files, prefixes = {}, []
        with self.part("the list of added flag prefixes"):
            prefixes = list(private_part("cache_key.get_flag_prefixes")())
        with self.part("config.json"):
            hashed = {entry.name: entry.content for entry in entries}
            config = {**describe_config(settings, hashed, options), **flag_settings(prefixes)}
            files["config.json"] = to_json(config)
        with self.part("topology.json"):
            topology = describe_devices(inputs.get("backend") or devices[0].client, devices)
            with self.part("the description of the topology"):
                topology.update(describe_topology(devices))
            files["topology.json"] = to_json(topology)
        self._last_surroundings = state, files
        return dict(files)

    def _module_files(
        self, inputs: Mapping[str, Any], entries: Sequence[HashedEntry], *, with_text: bool
    ) -> dict[str, bytes]:
        files = {}
        is_full = self._recording.size > _FULL_SIZE
        largest = _LARGEST_MODULE_WHEN_FULL if is_full else _LARGEST_MODULE
        size = max((len(it.content) for it in entries), default=0)
        if size <= largest:
            with self.part("module.mlirbc"):
                bytecode = module_bytecode(inputs["module"])
                if (size := len(bytecode)) <= largest:
                    files["module.mlirbc"] = bytecode
        with self.part("printed.mlir"):
            if size > largest:
                outline = module_outline(inputs["module"])
                files.update(
                    {"printed.mlir": outline} if outline and len(outline) <= largest else {}
                )
            elif with_text and is_worth_printing(size):
                files["printed.mlir"] = module_text(inputs["module"], size)
        return files

    def _summary(
        self, key: str | None, inputs: Mapping[str, Any], entries: Sequence[HashedEntry]
    ) -> dict[str, Any]:
        (rank, count), name = self.rank(inputs), key and key.rpartition("-")[0]
        with self.part("the module's name"):
            name = name or module_name(inputs["module"])
        return {
            "framework": "jax",
            "module": name,
            "key": key,
            "rank": rank,
            "process_count": count,
            "entries": [entry.summary() for entry in entries],
        }


# --------------------------------------------------------------------------------------------------
# What became of a JAX lookup, judged from the calls that JAX went on to make.
# --------------------------------------------------------------------------------------------------

# Releases with both of these decide at the first compilation whether to use the cache.
_DECIDING_ONCE = ("compilation_cache.is_cache_used", "compilation_cache._cache_used")


class Outcome(NamedTuple):
    outcome: str
    reason: str | None = None
    detail: str | None = None


class Compilation:
    """What was seen during one request for an executable."""

    def __init__(self) -> None:
        self.requested = False
        # The name of its record, and when its trace began.
        self.record: tuple[str, float] | None = None
        self.inputs: dict[str, Any] = {}
        # JAX's public events, by the last part of their names.
        self.events: set[str] = set()
        # Each lookup's folder and key. With PGLE there are two, of which JAX uses one.
        self.keys: dict[str, str | None] = {}
        self.used_key: str | None = None
        self.bypassed = False
        self.found = False
        self.read_seconds: float | None = None
        self.seconds: float | None = None
        self.host_callbacks = False
        self.offered_to_store = False
        self.entry_size: int | None = None
        self.error: str | None = None
        self.key_error: str | None = None
        self.read_error: str | None = None
        self.write_error: str | None = None

    @property
    def hit(self) -> bool:
        return self.found or "cache_hits" in self.events


def judge(compilation: Compilation, key: str | None) -> Outcome:
    if compilation.bypassed:
        return _why_bypassed(compilation.inputs["backend"])
    if key is None:
        return Outcome("not-written", detail=f"No key was computed. {compilation.key_error}")
    if compilation.used_key is None and len(compilation.keys) > 1:
        return Outcome("unknown", detail=compilation.error)
    if compilation.used_key not in (key, None):
        return Outcome("unknown", detail="With PGLE, JAX used this compilation's other key.")
    if compilation.hit:
        return Outcome("hit")
    if compilation.read_error:
        return Outcome("load-failed", detail=compilation.read_error)
    if compilation.write_error:
        return Outcome("write-failed", detail=compilation.write_error)
    if compilation.error:
        return Outcome("unknown", detail=f"The compilation failed. {compilation.error}")
    if not _store_is_open():
        late = jax_option("jax_compilation_cache_dir")
        detail = "A directory is set, but JAX did not open it." if late else None
        return Outcome("not-written", "no-directory", detail)
    if compilation.offered_to_store or compilation.entry_size is not None:
        return _judge_size(compilation)
    return _why_withheld(compilation)


def _store_is_open() -> bool:
    try:
        return private_part("compilation_cache._cache") is not None
    except Missing:
        return bool(jax_option("jax_compilation_cache_dir"))


def _why_bypassed(backend: Any) -> Outcome:
    enabled = jax_option("jax_enable_compilation_cache")
    if enabled is None and not _store_is_open():
        return Outcome("not-written", "no-directory")
    if enabled is False:
        return Outcome("not-written", "cache-disabled")
    decides_once = all(map(has_private_part, _DECIDING_ONCE))
    serializes = getattr(backend, "supports_executable_serialization", True)
    if decides_once and serializes and backend.platform in ("cpu", "gpu", "tpu"):
        return Outcome("not-written", "cache-disabled", "It was off at the first compilation.")
    return Outcome("not-written", "platform-unsupported")


def _judge_size(compilation: Compilation) -> Outcome:
    size = compilation.entry_size
    least = jax_option("jax_persistent_cache_min_entry_size_bytes", 0)
    most = jax_option("jax_compilation_cache_max_size", -1)
    if size is not None and size < least:
        return Outcome("not-written", "too-small", f"{size} bytes; the threshold is {least}.")
    if size is not None and 0 <= most < size:
        return Outcome("not-written", "too-large", f"{size} bytes; the limit is {most}.")
    # JAX announces each entry that is large enough.
    if (
        size is None
        and least > 0
        and compilation.events
        and "cache_misses" not in compilation.events
    ):
        return Outcome("not-written", "too-small", f"The threshold is {least} bytes.")
    return Outcome("miss")


def _why_withheld(compilation: Compilation) -> Outcome:
    """In the order in which JAX tests them."""
    if not _is_writer(compilation.inputs["backend"]):
        return Outcome("not-written", "not-process-0")
    if compilation.host_callbacks:
        return Outcome("not-written", "host-callbacks")
    least = jax_option("jax_persistent_cache_min_compile_time_secs")
    if compilation.seconds is not None and compilation.seconds < least:
        detail = f"{compilation.seconds:.2f} s; the threshold is {least:.2f} s."
        return Outcome("not-written", "too-quick", detail)
    return Outcome("miss" if "cache_misses" in compilation.events else "unknown")


def _is_writer(backend: Any) -> bool:
    release = sys.modules["jax"].__version_info__
    if release < (0, 4, 19):
        return True
    by_state = release >= (0, 4, 25) and has_private_part("distributed.global_state")
    index = distributed_state().process_id if by_state else backend.process_index()
    return bool(index == 0)


# --------------------------------------------------------------------------------------------------
# Keeps a job out of its own cache, whichever directory it names.
#
# Each directory has its own stand-in, so a job that names a new one at each launch still misses.
# --------------------------------------------------------------------------------------------------

_INDUCTOR_FOLDER = "TORCHINDUCTOR_CACHE_DIR"
_QUICKEST_STORED = "jax_persistent_cache_min_compile_time_secs"
_SMALLEST_STORED = "jax_persistent_cache_min_entry_size_bytes"


class JaxStandIn:
    def __init__(self, root: str) -> None:
        self._root, self._lent = root, os.path.join(root, "lent")
        self._jobs_threshold = 0.0
        own = os.environ.get("JAX_COMPILATION_CACHE_DIR", "")
        if not own.startswith(root):
            os.environ["JAX_COMPILATION_CACHE_DIR"] = (
                os.path.join(root, "own") if own else self._lent
            )
        # XLA would write these into a directory that the job itself names.
        os.environ["JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES"] = "none"

    def redirect(self, hooks: Hooks) -> None:
        opener = private_part("compilation_cache.get_file_cache")
        replace_everywhere({id(opener): _redirected(opener, self._root)}, hooks.replace)

    def store_all(self) -> None:
        """Before each compile, since the job may set its own thresholds at any time."""
        self._jobs_threshold = jax_option(_QUICKEST_STORED) or self._jobs_threshold
        for name, value in ((_QUICKEST_STORED, 0), (_SMALLEST_STORED, -1)):
            if jax_option(name, value) != value:
                sys.modules["jax"].config.update(name, value)

    def why_lent(self, compile_seconds: float | None) -> str | None:
        """Why the job's own cache would not have this entry."""
        if jax_option("jax_compilation_cache_dir") == self._lent:
            return "no-directory"
        return (
            "too-quick"
            if compile_seconds is not None and compile_seconds < self._jobs_threshold
            else None
        )


def redirect_torch(root: str, hooks: Hooks) -> None:
    def install(runtime: Any) -> None:
        hooks.replace(runtime, "initialize_cache", _redirected(runtime.initialize_cache, root))

    os.environ["XLA_PERSISTENT_CACHE_PATH"] = os.path.join(root, "torch")
    hooks.after_import("torch_xla.runtime", install)

    def choosing_folder(_: Call) -> Iterator[None]:
        named = os.environ.get(_INDUCTOR_FOLDER, "")
        if not named.startswith(root):
            os.environ[_INDUCTOR_FOLDER] = _stand_in_for(named, root)
        yield

    hooks.after_import(
        "torch._inductor.runtime.cache_dir_utils",
        lambda module: hooks.replace(
            module, "cache_dir", hooks.wrap(module.cache_dir, "cache_dir", choosing_folder, None)
        ),
    )


def _redirected(opener: Any, root: str) -> Any:
    @functools.wraps(opener)
    def open_stand_in(path: Any, *args: Any, **kwargs: Any) -> Any:
        return opener(_stand_in_for(path, root), *args, **kwargs)

    return open_stand_in


def _stand_in_for(path: object, root: str) -> str:
    return os.path.join(root, hashlib.sha256(os.fsencode(str(path))).hexdigest()[:16])


# --------------------------------------------------------------------------------------------------
# Records each lookup in JAX's persistent cache.
#
# JAX's public events tell of every compilation, and of a hit. Keys and their inputs are to be had
# only from private functions, so each of those is watched alone, and most have a stand-in.
# --------------------------------------------------------------------------------------------------

_COMPILED_EVENT = "/jax/core/compile/backend_compile_duration"
_READ_EVENT = "/jax/compilation_cache/cache_retrieval_time_sec"
_ENTRIES_LOST = "the bytes that JAX hashes are not recorded"
# Releases from before these options have no such function, and need none.
_ONLY_WITH_OPTION = {
    "compiler._share_fdo_profiles": "jax_enable_pgle",
    "compilation_cache.compress_executable": "jax_compilation_cache_max_size",
}
_FORMER_NAMES = {"compiler.backend_compile_and_load": "compiler.backend_compile"}


class _JaxThread(threading.local):
    compilation: Compilation | None = None
    tap: TappedHash | None = None
    request_has_ended = False
    sharing_profile = False
    quiet = False


class JaxRecorder:
    def __init__(self, recording: Recording, hooks: Hooks) -> None:
        self._recording = recording
        self._hooks = hooks
        self._writer = LookupWriter(recording)
        self._thread = _JaxThread()
        self._compiles = CompileWriter(recording)
        root = recording.launch.caches_under
        self._stand_in = JaxStandIn(root) if root else None
        hooks.after_import("jax", self._install)

    def _watchers(self) -> dict[str, tuple[Watcher, str]]:
        """For each private function, its watcher and what is lost without it."""
        return {
            "compiler.compile_or_get_cached": (
                self._requesting,
                "errors of compilation are not recorded",
            ),
            "compiler.backend_compile_and_load": (
                self._compiling,
                "compile times are less exact",
            ),
            "compiler._share_fdo_profiles": (
                self._sharing_profile,
                "a key that only serves to share a PGLE profile is recorded as a lookup",
            ),
            "compiler._cache_write": (
                self._deciding_to_write,
                "why an entry was not written is not always recorded",
            ),
            "compilation_cache.get_executable_and_time": (
                self._reading,
                "an entry that fails to load is recorded as if it were absent",
            ),
            "compilation_cache.put_executable_and_time": (
                self._writing,
                "a failure to write an entry is not recorded",
            ),
            "compilation_cache.compress_executable": (
                self._compressing,
                "the sizes of entries are not recorded",
            ),
            "compilation_cache.get_cache_key": (
                self._computing_key,
                "no key is recorded while the cache is off",
            ),
            "cache_key.get": (self._computing_key, "the arguments of the key are less certain"),
            "cache_key._log_cache_key_hash": (self._ending_entry, _ENTRIES_LOST),
            "pjit._cpp_pjit": (
                self._compiles.describer.origins.making,
                "a function that is jitted again and again is known only by its line",
            ),
        }

    def _install(self, jax: Any) -> None:
        with self._hooks.guard("jax.monitoring", "nothing stands in for a hook that fails"):
            self._listen(jax.monitoring)
        if self._stand_in:
            with self._hooks.guard("a temporary cache", "one that the job names itself is used"):
                self._stand_in.redirect(self._hooks)
        replacements = {}
        for path, (watcher, lost) in self._watchers().items():
            present = list(filter(has_private_part, {path, _FORMER_NAMES.get(path, path)}))
            for function in map(private_part, present):
                replacements[id(function)] = self._hooks.wrap(function, path, watcher, lost)
            option = _ONLY_WITH_OPTION.get(path)
            if not present and (option is None or option in jax_options()):
                self._recording.note(path, str(Missing(path)), lost)
        with contextlib.suppress(Missing):
            self._tap(sys.modules[private_part("cache_key._log_cache_key_hash").__module__])
        replace_everywhere(replacements, self._hooks.replace)
        self._hooks.watch(
            jax, "clear_caches", self._compiles.describer.clearing, "it is not named as a reason"
        )
        constants = vars(sys.modules.get("jax._src.dispatch", jax)).values()
        for event in {TRACED_EVENT, LOWERED_EVENT} - {
            it for it in constants if isinstance(it, str)
        }:
            self._recording.note(
                event, f"JAX {jax.__version__} has no event {event}", "that phase may not be timed"
            )

    def _listen(self, monitoring: Any) -> None:
        """The listeners stay, since old releases cannot remove one, and fall idle at the end."""
        monitoring.register_event_listener(self._on_event)
        monitoring.register_event_duration_secs_listener(self._on_duration)

    def _tap(self, keys: Any) -> None:
        """If this does not take, the first key shows it."""
        import logging

        logging.getLogger(keys.__name__).addFilter(lambda _: not self._thread.quiet)
        if hasattr(keys, "hashlib"):
            tapped = TappedHashlib(keys.hashlib, lambda: self._thread.tap)
            self._hooks.replace(keys, "hashlib", tapped)

    def _current(self) -> Compilation:
        """If the request was not seen, a compilation begins with the first step that is."""
        if self._thread.compilation is None:
            self._thread.compilation = Compilation()
        return self._thread.compilation

    def _on_event(self, event: str, *_: Any, **__: Any) -> None:
        if self._hooks.active and event.startswith("/jax/compilation_cache/"):
            self._current().events.add(event.rpartition("/")[2])

    def _on_duration(self, event: str, seconds: float = 0.0, *_: Any, **details: Any) -> None:
        if not self._hooks.active:
            return
        if event in (TRACED_EVENT, LOWERED_EVENT):
            note = self._compiles.traced if event == TRACED_EVENT else self._compiles.lowered
            with self._hooks.guard("a trace", "its time or its arguments are left out"):
                note(seconds, details.get("fun_name"))
        elif event == _READ_EVENT:
            self._current().read_seconds = seconds
        elif event == _COMPILED_EVENT:
            if not self._thread.request_has_ended:
                compilation, self._thread.compilation = self._current(), None
                with self._hooks.guard("a compilation"):
                    self._finish(compilation, seconds)
            self._thread.request_has_ended = False

    def _requesting(self, call: Call) -> Iterator[None]:
        start = time.monotonic()
        self._thread.compilation, outer = Compilation(), self._thread.compilation
        compilation = self._current()
        compilation.inputs, compilation.requested = key_inputs(call), True
        with self._hooks.guard("a compilation"):
            self._start(compilation)
        yield
        compilation.error = self._error_of(call)
        with self._hooks.guard("a compilation"):
            self._finish(compilation, time.monotonic() - start)
        self._thread.compilation = outer if outer and outer.requested else None
        self._thread.request_has_ended = True

    def _start(self, compilation: Compilation) -> tuple[str, float]:
        """Only the first call records it."""
        if compilation.record is None:
            if self._stand_in:
                self._stand_in.store_all()
            module, (rank, _) = (
                compilation.inputs.get("module"),
                self._writer.rank(compilation.inputs),
            )
            compilation.record = self._compiles.start(
                module, (module and module_name(module)) or "unknown", rank
            )
        return compilation.record

    def _finish(self, compilation: Compilation, whole_seconds: float) -> None:
        record = self._start(compilation)
        self._ask_for_key(compilation)
        if not compilation.keys:
            self._recording.note("unseen", "JAX compiled a function whose key was not seen", None)
        if compilation.seconds is None and not (compilation.hit or compilation.error):
            compilation.seconds = whole_seconds
        result = "failed" if compilation.error else "served" if compilation.hit else "compiled"
        seconds = compilation.read_seconds if compilation.hit else compilation.seconds
        files = self._compiles.end(*record, result, seconds or whole_seconds)
        for folder, key in compilation.keys.items():
            with self._writer.part("outcome.json"):
                outcome = judge(compilation, key)._asdict()
                outcome["compile_seconds"] = (
                    compilation.seconds if compilation.used_key in (key, None) else None
                )
                if self._stand_in:
                    outcome["lent"] = self._stand_in.why_lent(compilation.seconds)
                files[f"{folder}/outcome.json"] = to_json(outcome)
        self._recording.write(files)

    def _computing_key(self, call: Call) -> Iterator[None]:
        """Watches two functions, of which one calls the other. The inner one records the key."""
        if self._thread.sharing_profile or self._recording.has_stopped:
            return
        tap = self._thread.tap = TappedHash()
        yield
        is_innermost, self._thread.tap = self._thread.tap is tap, None
        if not is_innermost:
            return
        with self._hooks.guard("a key"):
            compilation, key = self._current(), call.result
            entries = tap.entries_of(key)
            if key and not entries:
                fault = "JAX does not hash its keys in the way that this script knows"
                self._recording.note("cache_key._log_cache_key_hash", fault, _ENTRIES_LOST)
            inputs = {**compilation.inputs, **key_inputs(call)}
            compilation.inputs = {**inputs, **compilation.inputs}
            name, _ = self._start(compilation)
            compilation.keys[self._writer.write(name, key, inputs, call.arguments, entries)] = key
            compilation.key_error = self._error_of(call)

    def _ending_entry(self, call: Call) -> Iterator[None]:
        if self._thread.tap is not None:
            self._thread.tap.end_entry(call.find(lambda it: isinstance(it, str)))
        yield

    def _sharing_profile(self, _: Call) -> Iterator[None]:
        """The key under which ranks pass a profile around is no cache lookup."""
        self._thread.sharing_profile = True
        yield
        self._thread.sharing_profile = False

    def _compiling(self, call: Call) -> Iterator[None]:
        compilation = self._current()
        compilation.inputs.update(key_inputs(call))
        # Asked before compiling, in case the job dies there. Other callers make no lookup.
        if compilation.requested:
            self._ask_for_key(compilation)
        start = time.monotonic()
        yield
        compilation.seconds = time.monotonic() - start

    def _ask_for_key(self, compilation: Compilation) -> None:
        """If JAX is not using its cache, has it work out what the key would be, unlogged."""
        if compilation.keys or compilation.bypassed or self._recording.has_stopped:
            return
        compilation.bypassed = "compile_requests_use_cache" not in compilation.events
        outer, self._thread.compilation = self._thread.compilation, compilation
        self._thread.quiet = True
        try:
            # A failure is recorded as the lookup's own, or else as a key that was not seen.
            with contextlib.suppress(Exception):
                call_for_key(private_part("compilation_cache.get_cache_key"), compilation.inputs)
        finally:
            self._thread.compilation, self._thread.quiet = outer, False

    def _reading(self, call: Call) -> Iterator[None]:
        yield
        compilation = self._current()
        key = compilation.used_key = call.find(is_key)
        if key and not compilation.keys and compilation.inputs:
            name, _ = self._start(compilation)
            compilation.keys[self._writer.write(name, key, compilation.inputs, {}, [])] = key
        compilation.read_error = self._error_of(call)
        compilation.found = isinstance(call.result, tuple) and call.result[0] is not None

    def _deciding_to_write(self, call: Call) -> Iterator[None]:
        compilation = self._current()
        compilation.used_key = compilation.used_key or call.find(is_key)
        compilation.seconds = call.find(lambda it: isinstance(it, float)) or compilation.seconds
        compilation.host_callbacks = bool(call.arguments.get("host_callbacks"))
        yield

    def _writing(self, call: Call) -> Iterator[None]:
        yield
        compilation = self._current()
        compilation.offered_to_store = True
        compilation.write_error = self._error_of(call)

    def _compressing(self, call: Call) -> Iterator[None]:
        yield
        compilation = self._current()
        # Once the entry is written, JAX may compress other things, to send to other ranks.
        is_entry = not compilation.offered_to_store and compilation.entry_size is None
        if is_entry and call.error is None:
            compilation.entry_size = len(call.result)

    def _error_of(self, call: Call) -> str | None:
        ir = self._recording.launch.ir
        return None if call.error is None else describe_error(call.error, ir=ir)


# --------------------------------------------------------------------------------------------------
# Follows the files to which PyTorch/XLA appends at every step, and keeps what is new.
# --------------------------------------------------------------------------------------------------

_EMPTY_AFTER_BYTES = 64 << 20


class DumpFormat(NamedTuple):
    """Three patterns for the blocks of one kind of file."""

    end: bytes
    # Two blocks in which this finds the same are one graph, run twice.
    identity: bytes
    # The lines that say nothing of the model.
    without_ir: bytes


GRAPH_DUMP = DumpFormat(
    end=rb"## END_GRAPH\n",
    identity=rb"(?s)Root Hashes: .*",
    without_ir=rb"(?m)^(?:\[\w+\]$|Root Hashes: |Graph Hash: |## (?:BEGIN|END)_GRAPH).*\n",
)
DEBUG_ANALYSIS = DumpFormat(
    end=rb"Analysis: -+\n[\w ]*Analysis: =+\n",
    identity=rb"Execution Analysis: +Graph Hash: \w+",
    without_ir=rb"(?m)^\w+ Analysis: +(?:[-=]+$|\w+ Cause|Graph Info|Graph Hash|Number of).*\n",
)


class Dump:
    def __init__(self, path: str, form: DumpFormat, *, ours: bool) -> None:
        self._path, self._form, self._ours = path, form, ours
        self._seen: set[bytes] = set()
        # The job's own file may hold earlier runs.
        self._offsets = {file: os.path.getsize(file) for file in self._files()}

    def news(self, *, ir: bool) -> bytes:
        blocks = [block for file in self._files() for block in self._read_blocks(file)]
        text = b"".join(block for block in blocks if self._is_new(block))
        return text if ir else b"".join(re.findall(self._form.without_ir, text))

    def _files(self) -> list[str]:
        """The name may gain a device's ordinal."""
        pattern = glob.escape(self._path)
        return sorted(glob.glob(pattern) + glob.glob(pattern + ".[0-9]*"))

    def _read_blocks(self, path: str) -> list[bytes]:
        """Whole blocks only: the last may still be being written."""
        offset = self._offsets.get(path, 0)
        with open(path, "rb") as file:
            file.seek(offset)
            text = file.read()
        bounds = [0, *(match.end() for match in re.finditer(self._form.end, text))]
        self._offsets[path] = offset = offset + bounds[-1]
        if self._ours and offset > _EMPTY_AFTER_BYTES and offset == os.path.getsize(path):
            os.truncate(path, 0)
            self._offsets[path] = 0
        return [text[start:end] for start, end in zip(bounds, bounds[1:])]

    def _is_new(self, block: bytes) -> bool:
        identity = re.search(self._form.identity, block)
        if identity is None:
            return True
        digest = hashlib.sha256(identity[0]).digest()
        known = digest in self._seen
        self._seen.add(digest)
        return not known


# --------------------------------------------------------------------------------------------------
# Records PyTorch/XLA's graph hashes.
#
# The library hashes in C++, out of a hook's reach, so it is asked for its dumps instead.
# --------------------------------------------------------------------------------------------------

_TORCH_VARIABLES = (
    "XLA_FLAGS",
    "LIBTPU_INIT_ARGS",
    "TPU_MEGACORE",
    "XLA_HLO_DEBUG",
    "XLA_IR_DEBUG",
    "XLA_AUTO_SPMD",
    "XLA_AUTO_SPMD_MESH",
    "XLA_USE_SPMD",
    "XLA_PERSISTENT_CACHE_PATH",
    "XLA_PERSISTENT_CACHE_READ_ONLY",
    "PJRT_DEVICE",
    "CPU_NUM_DEVICES",
    "GPU_NUM_DEVICES",
)
_DUMP_FOLDER_PREFIX = "whymiss-dumps-"
_COLLECT_EVERY_SECONDS = 0.5


class TorchRecorder:
    def __init__(self, recording: Recording, hooks: Hooks, scratch: str | None) -> None:
        self._recording = recording
        self._scratch = scratch
        self._hooks = hooks
        self._library: Any = None
        self._running = self._may_resume = False
        self._computations: dict[str, str] = {}
        self._protos: dict[str, bytes] = {}
        self._variables: list[str] = []
        hooks.after_import("torch_xla", self._install)
        hooks.after_import("torch_xla.core.xla_builder", self._watch_builder)

    def forked(self) -> None:
        """A child can use the runtime only if its parent had not; a data loader's never does."""
        self._may_resume = self._running and self._config is None
        self._running = False

    def end(self) -> None:
        if not self._running:
            return
        self._running = False
        self._ended.set()
        with self._hooks.guard("torch_xla"):
            self._collect()
            if self._config is not None:
                self._write({"cache_listing.txt": _list_cache()})
        for name in self._variables:
            os.environ.pop(name, None)
        remove_folder(self._folder)

    def _install(self, library: Any) -> None:
        import multiprocessing.util  # Slow to import, and of no use to other jobs.

        self._library = library
        self._start()
        lost = "the cache's first listing may be missing"
        self._hooks.watch(library.runtime, "initialize_cache", self._choosing_cache, lost)
        multiprocessing.util.register_after_fork(self, TorchRecorder._resume_in_worker)

    def _resume_in_worker(self) -> None:
        import multiprocessing.util

        if self._may_resume:
            with self._hooks.guard("torch_xla"):
                self._start()
                # A forked worker runs no atexit handlers.
                multiprocessing.util.Finalize(None, self.end, exitpriority=0)

    def _watch_builder(self, builder: Any) -> None:
        name, lost = "computation_from_module_proto", "user computations are not recorded"
        if not self._hooks.watch(builder, name, self._loading_computation, lost):
            self._recording.note(name, f"PyTorch/XLA has no {builder.__name__}.{name}", lost)

    def _start(self) -> None:
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._config: dict[str, Any] | None = None
        self._stored: set[str] = set()
        self._listing_before = _list_cache()
        self._folder = make_folder(_DUMP_FOLDER_PREFIX, within=self._scratch)
        self._dumps = self._ask_for_dumps()
        self._running = True
        # A hook on the step itself would add a frame, which the library's analysis reads.
        threading.Thread(target=self._keep_collecting, name="whymiss_capture", daemon=True).start()

    def _ask_for_dumps(self) -> dict[str, Dump]:
        """Settings that the job made itself are left as they are."""
        if _is_ours("PT_XLA_DEBUG_FILE") or self._can_analyse_silently():
            self._set("PT_XLA_DEBUG_LEVEL", "2")
            self._set("PT_XLA_DEBUG_FILE", os.path.join(self._folder, "debug.log"))
        if _is_ours("XLA_SAVE_TENSORS_FILE") or not os.environ.get("XLA_SAVE_TENSORS_FILE"):
            self._set("XLA_SAVE_TENSORS_FILE", os.path.join(self._folder, "ir.txt"))
        return {
            pattern: Dump(os.path.abspath(os.environ[variable]), form, ours=_is_ours(variable))
            for pattern, variable, form in [
                ("ir{}.txt", "XLA_SAVE_TENSORS_FILE", GRAPH_DUMP),
                ("debug{}.log", "PT_XLA_DEBUG_FILE", DEBUG_ANALYSIS),
            ]
            if os.environ.get(variable)
        }

    def _can_analyse_silently(self) -> bool:
        """From 2.6 the whole analysis is known to go to the file, and none to standard error."""
        release = [int(part) for part in re.findall(r"\d+", self._library.__version__)[:2]]
        chosen = chosen_variables(["PT_XLA_DEBUG", "PT_XLA_DEBUG_LEVEL", "PT_XLA_DEBUG_FILE"])
        return release >= [2, 6] and not chosen

    def _set(self, variable: str, value: str) -> None:
        os.environ[variable] = value
        self._variables.append(variable)

    def _keep_collecting(self) -> None:
        while not self._ended.wait(_COLLECT_EVERY_SECONDS):
            with self._hooks.guard("torch_xla"):
                self._collect()

    def _collect(self) -> None:
        with self._lock:
            files = {}
            for pattern, dump in self._dumps.items():
                if news := dump.news(ir=self._recording.launch.ir):
                    number = self._recording.next_number(pattern)
                    files[pattern.format(f".{number}" if int(number) else "")] = news
            if files:
                self._write({**self._context(), **files})

    def _write(self, files: dict[str, bytes]) -> None:
        """An empty listing is left out: nothing would show what kind of file it is."""
        self._recording.write({f"torch_xla/{name}": files[name] for name in files if files[name]})

    def _context(self) -> dict[str, bytes]:
        """The files that go with the graphs, as far as they are not stored yet."""
        files = {
            name: proto for name, proto in self._protos.copy().items() if name not in self._stored
        }
        self._stored.update(files)
        if self._config is None:
            # The variables are hashed once, as the runtime starts; later values do not count.
            self._config = self._describe_config()
            files["cache_listing.before.txt"] = self._listing_before
        elif not files:
            return files
        computations = {name: self._computations[name] for name in sorted(self._stored)}
        return {"config.json": to_json({**self._config, "computations": computations}), **files}

    def _describe_config(self) -> dict[str, Any]:
        return {
            "framework": "torch_xla",
            "torch_xla_version": self._library.__version__,
            "git_revs": self._library._XLAC._get_git_revs(),
            "env": chosen_variables(_TORCH_VARIABLES),
        }

    def _choosing_cache(self, _: Call) -> Iterator[None]:
        yield
        self._listing_before = _list_cache()

    def _loading_computation(self, call: Call) -> Iterator[None]:
        if self._recording.launch.ir:
            name, proto = call.arguments["name"], bytes(call.arguments["proto"])
            digest = hashlib.sha256(name.encode() + proto).hexdigest()[:8]
            file = f"{re.sub(r'[^A-Za-z0-9_]', '_', name)}-{digest}.pb"
            self._computations[file] = name
            self._protos[file] = proto
        yield


def _list_cache() -> bytes:
    with contextlib.suppress(KeyError, OSError):
        names = os.listdir(os.environ["XLA_PERSISTENT_CACHE_PATH"])
        return "".join(f"{name}\n" for name in sorted(names) if name.isdecimal()).encode()
    return b""


def _is_ours(variable: str) -> bool:
    """A worker inherits its parent's settings, and needs files of its own."""
    return _DUMP_FOLDER_PREFIX in os.environ.get(variable, "")


# --------------------------------------------------------------------------------------------------
# Begins and ends a capture in this process.
# --------------------------------------------------------------------------------------------------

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


# --------------------------------------------------------------------------------------------------
# What earlier blocks of this process compiled, for a later block to be compared with.
# --------------------------------------------------------------------------------------------------

# whymiss compares a compile with no more of its function's.
_KEPT_OF_A_FUNCTION = 16
_MARK = b'"is_remembered": true, '


class Remembered:
    """Of a compile it keeps the signature, and not the program."""

    def __init__(self) -> None:
        self._members: dict[object, collections.deque[tuple[str, bytes]]] = {}

    def add(self, members: Mapping[str, bytes]) -> set[object]:
        """Gives the functions that these members of a capture are about."""
        functions = set()
        for name, content in members.items():
            if (function := _function_in(name, content)) is not None:
                # torch.compile has a member for the start of a compile, and one for its end.
                room = _KEPT_OF_A_FUNCTION * (1 + name.endswith(".log"))
                kept = self._members.setdefault(function, collections.deque(maxlen=room))
                kept.append((name, content))
                functions.add(function)
        return functions

    def members_of(self, functions: Iterable[object]) -> dict[str, bytes]:
        kept = (it for function in functions for it in self._members.get(function, ()))
        return {name: re.sub(rb'\A\{|(?<=\] \{"call": )\{', b"{" + _MARK, it) for name, it in kept}


def _function_in(name: str, content: bytes) -> object | None:
    if re.fullmatch(r"compiles/\d+\.json", name):
        record = json.loads(content)
        return (
            None if record.get("is_operation") else (record["function"], record.get("defined_at"))
        )
    frame = re.search(rb'"frame_id": \d+', content) if name.endswith(".log") else None
    return frame and frame[0]


# --------------------------------------------------------------------------------------------------
# Records blocks of a running process, each to a capture of its own, for whymiss.watch().
# --------------------------------------------------------------------------------------------------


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


# --------------------------------------------------------------------------------------------------
# The command line.
# --------------------------------------------------------------------------------------------------


def main() -> NoReturn:
    launch, job = _parse_command_line(sys.argv[1:])
    _become(job, launch)


def _parse_command_line(words: list[str]) -> tuple[Launch, list[str]]:
    import argparse  # Every worker runs this file as it starts, and needs none of this.

    parser = argparse.ArgumentParser(
        usage="python %(prog)s [-o FILE] [--no-ir] (SCRIPT | -m MODULE | -c CODE) [ARGS...]",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("-o", "--output", default="run.zip", metavar="FILE", help="default run.zip")
    parser.add_argument("--no-ir", action="store_true", help="leave the model out")
    start = _start_of_job(words)
    options = parser.parse_args(words[:start])
    job = words[start + 1 :] if words[start : start + 1] == ["--"] else words[start:]
    if not job:
        parser.error("name the script or module to run")
    if sys.flags.ignore_environment or sys.flags.no_site:
        parser.error("python's -E, -I and -S shut this script out; use capture() in the job")
    try:
        return plan_launch(options.output, ir=not options.no_ir), job
    except FileExistsError as refusal:
        parser.error(str(refusal))


def _start_of_job(words: list[str]) -> int:
    """What follows is the job's own, even where it looks like an option of ours."""
    index = 0
    while index < len(words):
        word = words[index]
        if word in ("-", "--") or word.startswith(("-m", "-c")) or not word.startswith("-"):
            break
        index += 2 if word in ("-o", "--output") else 1
    return index


def _become(job: list[str], launch: Launch) -> NoReturn:
    """Replaces this process with a plain `python SCRIPT ARGS`.

    Running the script from here would put our frames under its own, and JAX can hash the stack.
    This way its arguments, signals, tracebacks and exit status are also what they would have been.
    """
    import subprocess

    private: Any = subprocess
    flags = private._args_from_interpreter_flags()
    if getattr(sys.stdout, "write_through", False):
        flags.append("-u")
    command = [sys.executable, *flags, *job]
    try:
        os.environ.update(startup_variables(launch, make_startup_folder(launch)))
    except OSError as error:
        say(
            f"cannot write temporary files: {error.strerror}. The job goes on, but is not recorded."
        )
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


if __name__ == "__main__":
    main()
