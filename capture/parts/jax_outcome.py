"""What became of a JAX lookup, judged from the calls that JAX went on to make."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from .jax_inputs import jax_option
from .jax_private import Missing, has_private_part, private_part
from .jax_ranks import distributed_state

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
