"""`%load_ext whymiss`: an answer under each cell that recompiles."""

from __future__ import annotations

import contextlib
from typing import Any

from ._watch import Seen, recorded


class _Cells:
    def __init__(self) -> None:
        self._block, self._seen = contextlib.ExitStack(), Seen()

    def pre_run_cell(self, _: object) -> None:
        self._block.close()
        self._block.enter_context(recorded(seen := Seen()))
        self._seen = seen

    def post_run_cell(self, _: object) -> None:
        self._block.close()
        seen, self._seen = self._seen, Seen()
        if any(it["scope"] == "recompiles" for it in seen.report.get("findings", [])):
            print(f"whymiss: {seen.answer}")


_CELLS = _Cells()
_EVENTS = {"pre_run_cell": _CELLS.pre_run_cell, "post_run_cell": _CELLS.post_run_cell}


def load_ipython_extension(shell: Any) -> None:
    for event, callback in _EVENTS.items():
        shell.events.register(event, callback)
    # The rest of the cell that loads it may compile too.
    _CELLS.pre_run_cell(None)


def unload_ipython_extension(shell: Any) -> None:
    for event, callback in _EVENTS.items():
        shell.events.unregister(event, callback)
    _CELLS.post_run_cell(None)
