"""The seconds that JAX's public events give for the phases before a compile."""

from __future__ import annotations

import collections
import time
from typing import NamedTuple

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
