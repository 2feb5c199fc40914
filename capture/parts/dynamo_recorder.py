"""Records torch.compile, as a trace with only the records that whymiss reads, and each key's bytes.

A handler on torch's trace logger would have torch print every graph and all generated code.
So this watches the function that makes the records, and asks only for those that it needs.
"""

from __future__ import annotations

import base64
import datetime
import hashlib
import json
import logging
import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from typing import Any

from .dynamo_calls import describe_dynamo_call
from .dynamo_guards import GuardFilter
from .hooks import Call, Hooks
from .launch import launcher_rank
from .recording import Recording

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
