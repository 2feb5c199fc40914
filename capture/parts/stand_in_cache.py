"""Keeps a job out of its own cache, whichever directory it names.

Each directory has its own stand-in, so a job that names a new one at each launch still misses.
"""

from __future__ import annotations

import functools
import hashlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from .hooks import Call, Hooks
from .jax_inputs import jax_option
from .jax_private import private_part, replace_everywhere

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
