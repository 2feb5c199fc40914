"""Records each lookup in JAX's persistent cache.

JAX's public events tell of every compilation, and of a hit. Keys and their inputs are to be had
only from private functions, so each of those is watched alone, and most have a stand-in.
"""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from .capture_file import to_json
from .hooks import Call, Hooks, Watcher
from .jax_arguments import call_for_key, is_key, key_inputs
from .jax_compiles import CompileWriter
from .jax_hashing import TappedHash, TappedHashlib
from .jax_inputs import jax_options
from .jax_lookups import LookupWriter
from .jax_modules import module_name
from .jax_outcome import Compilation, judge
from .jax_phases import LOWERED_EVENT, TRACED_EVENT
from .jax_private import Missing, has_private_part, private_part, replace_everywhere
from .privacy import describe_error
from .recording import Recording
from .stand_in_cache import JaxStandIn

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
