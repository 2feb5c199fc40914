"""Writes the record of each compile, when it starts and when it ends."""

from __future__ import annotations

import collections
import os
import re
import sys
import threading
import time
from typing import Any

from .capture_file import to_json
from .code_owners import line_of, stack, users_frame
from .jax_calls import (
    find_invocation,
    frames_of_jax,
    is_ahead_of_time,
    lowered_module,
    transformation_of,
)
from .jax_description import Describer
from .jax_phases import Lowering, Phases
from .recording import Recording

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
