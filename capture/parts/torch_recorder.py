"""Records PyTorch/XLA's graph hashes.

The library hashes in C++, out of a hook's reach, so it is asked for its dumps instead.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import threading
from collections.abc import Iterator
from typing import Any

from .capture_file import to_json
from .hooks import Call, Hooks
from .privacy import chosen_variables
from .recording import Recording
from .torch_dumps import DEBUG_ANALYSIS, GRAPH_DUMP, Dump
from .workers import make_folder, remove_folder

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
