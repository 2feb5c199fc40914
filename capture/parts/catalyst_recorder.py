"""Records Catalyst's lookups of functions that it has already lowered."""

from __future__ import annotations

import functools
import hashlib
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from typing import Any

from .capture_file import to_json
from .hooks import Call, Hooks, Watcher
from .privacy import plain_values
from .recording import Recording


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
