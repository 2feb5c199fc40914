"""Tells the arguments of JAX's functions by their kinds, since names and places change."""

from __future__ import annotations

import contextlib
import functools
import re
from typing import Any

from .hooks import Call
from .jax_inputs import jax_options
from .jax_private import private_part

# A key's inputs, in the order in which JAX takes them, with words that their parameters have.
_INPUT_WORDS = {
    "module": "module|computation",
    "devices": "device",
    "options": "option",
    "backend": "backend|client",
}


def key_inputs(call: Call) -> dict[str, Any]:
    """Those of a key's inputs that the call has."""
    found: dict[str, Any] = {}
    for value in call.values:
        if kind := _kind_of(value):
            found.setdefault(kind, value)
    return found


def _kind_of(value: Any) -> str | None:
    if kind := _kind_of_type(value.__class__):
        return kind
    with contextlib.suppress(Exception):
        first = value.flat[0] if hasattr(type(value), "flat") else value[0]
        return "devices" if hasattr(first, "device_kind") else None
    return None


@functools.cache
def _kind_of_type(kind: object) -> str | None:
    marks = {
        "operation": "module",
        "executable_build_options": "options",
        "platform_version": "backend",
    }
    return next((name for mark, name in marks.items() if hasattr(kind, mark)), None)


def is_key(value: Any) -> bool:
    return isinstance(value, str) and re.search(r"[0-9a-f]{64}$", value) is not None


def call_for_key(get_key: Any, inputs: dict[str, Any]) -> Any:
    """Calls get_cache_key as this release's compiler would have."""
    import inspect

    parameters = inspect.signature(get_key).parameters
    required = [name for name, it in parameters.items() if it.default is it.empty]
    kinds = {
        name: kind
        for name in required
        for kind, words in _INPUT_WORDS.items()
        if re.search(words, name)
    }
    others = [kind for kind in _INPUT_WORDS if kind not in kinds.values()]
    kinds.update(zip([name for name in required if name not in kinds], others))
    arguments = {name: inputs[kind] for name, kind in kinds.items()}
    return get_key(**arguments, **_key_settings(list(parameters)))


def _key_settings(parameters: list[str]) -> dict[str, Any]:
    options = jax_options()
    ignore = options.get("jax_remove_custom_partitioning_ptr_from_cache_key")
    if "produce_original_cache_key" in parameters:
        original = options["jax_use_original_compilation_cache_key_generation"]
        return {"produce_original_cache_key": original}
    if ignore and "ignore_callbacks" in parameters:
        return {"ignore_callbacks": private_part("cache_key.IgnoreCallbacks").CUSTOM_PARTITIONING}
    return {name: True for name in parameters if ignore and "partitioning" in name}
