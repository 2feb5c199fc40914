"""One file of one process. It is taken at the first write, so an idle run replaces nothing."""

from __future__ import annotations

import contextlib
import io
import json
import os
import time
from collections.abc import Iterator, Sequence

from .archive import Archive, Member, packed
from .launch import Launch, Output, Rank
from .notices import Notices
from .outputs import END, MANIFEST, TOOL, Outputs, holds_lookups, shown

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
