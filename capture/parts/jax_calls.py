"""The call that led to a compile, read from the stack. Calls that compile nothing cost nothing."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import itertools
import os
import re
import sys
import weakref
from collections.abc import Iterator, Mapping
from types import FrameType
from typing import Any

from .privacy import without_secrets

_LONGEST_VALUE = 1000
_CONTEXT_OF_A_CHANGE = 40
_LIBRARY = re.compile(r"[/\\](site|dist)-packages[/\\]|[/\\]jax[/\\]_src[/\\]|^<frozen ")


def calling_line() -> str | None:
    """The innermost line that is neither a library's nor Python's."""
    python = os.path.dirname(os.__file__)
    for frame in _stack():
        path = frame.f_code.co_filename
        if frame.f_globals is not globals() and not (
            _LIBRARY.search(path) or path.startswith(python)
        ):
            return f"{path}:{frame.f_lineno}"
    return None


class Calls:
    """Numbers function objects and pytree structures, so that equal ones have one number."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._functions: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._structures: dict[bytes, int] = {}
        self._last_texts: dict[str, str] = {}

    def describe(self) -> dict[str, Any]:
        """Empty for a compile that no call made, as after lower()."""
        frame = next(filter(_is_jitted_call, _stack()), None)
        if frame is None:
            return {}
        names = frame.f_locals
        function = names.get("fun") or getattr(names.get("jit_info"), "fun", None)
        if function is None:
            return {}
        place = _definition(function)
        found = {
            "defined_at": place,
            "is_operation": bool(re.search(r"[/\\]jax[/\\]_src[/\\]", place or "")),
            "object": self._number_of(function),
            "mesh": _current_mesh(),
        }
        static = _static_parameters(names)
        given = [*enumerate(names["args"]), *names["kwargs"].items()]
        positional = _parameter_names(function, len(names["args"]))
        arguments, structures = [], []
        for key, value in given:
            name = key if isinstance(key, str) else positional[key]
            if key in static or (isinstance(key, int) and key - len(positional) in static):
                arguments.append(_static_argument(name, value))
            else:
                leaves, structure = sys.modules["jax"].tree_util.tree_flatten_with_path(value)
                structures.append((key, structure))
                arguments += (_array_argument(name, *leaf) for leaf in leaves)
        identity = f"{getattr(function, '__name__', '')} {place}"
        return {**found, "arguments": arguments, **self._structure(identity, structures)}

    def _number_of(self, function: Any) -> int | None:
        with contextlib.suppress(TypeError):
            return self._functions.setdefault(function, next(self._numbers))
        return None

    def _structure(self, function: str, structure: list[Any]) -> dict[str, Any]:
        """By its text, since a tree definition would keep the job's static data alive."""
        text = without_secrets(" ".join(f"{key} {it}" for key, it in structure))
        digest = hashlib.sha256(text.encode(errors="replace")).digest()
        found: dict[str, Any] = {
            "structure": self._structures.setdefault(digest, next(self._numbers))
        }
        last, self._last_texts[function] = self._last_texts.get(function, text), text
        if last != text:
            found["structure_change"] = _around_first_difference([last, text])
        return found


def _stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def _is_jitted_call(frame: FrameType) -> bool:
    """JAX's C++ dispatcher calls this Python function when it has no executable."""
    return frame.f_code.co_name == "cache_miss" and "kwargs" in frame.f_code.co_varnames


def _innermost(function: Any) -> Any:
    for _ in range(16):
        wrapped = getattr(function, "__wrapped__", None)
        inner = function.func if isinstance(function, functools.partial) else wrapped
        function = function if inner is None else inner
    return function


def _definition(function: Any) -> str | None:
    code = getattr(_innermost(function), "__code__", None)
    return code and f"{code.co_filename}:{code.co_firstlineno}"


def _static_parameters(names: Mapping[str, Any]) -> set[int | str]:
    """Old releases have them only in a closure."""
    import inspect

    settings = names.get("jit_info")
    found = {} if settings else inspect.getclosurevars(names["infer_params_fn"]).nonlocals
    fields = ("static_argnums", "static_argnames")
    return {it for field in fields for it in getattr(settings, field, found.get(field)) or ()}


def _parameter_names(function: Any, count: int) -> list[str]:
    import inspect

    names = []
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(function).parameters.values()
        names = [it.name for it in parameters if it.kind <= it.POSITIONAL_OR_KEYWORD]
    return names[:count] + [f"args[{index}]" for index in range(len(names), count)]


def _array_argument(name: str, path: Any, leaf: Any) -> dict[str, Any]:
    jax = sys.modules["jax"]
    typeof = getattr(jax, "typeof", None) or jax.api_util.shaped_abstractify
    kind = typeof(leaf)
    shape = ",".join(map(str, getattr(kind, "shape", ())))
    found = {
        "name": name + jax.tree_util.keystr(path),
        "type": f"{getattr(kind, 'dtype', kind)}[{shape}]",
        "is_weak": bool(getattr(kind, "weak_type", False)),
    }
    if not isinstance(leaf, jax.core.Tracer) and getattr(leaf, "_committed", False):
        found["sharding"] = str(leaf.sharding)
    return found


def _static_argument(name: str, value: Any) -> dict[str, Any]:
    equality: object = type(value).__eq__
    by_identity = equality is object.__eq__ and not isinstance(value, type)
    text = without_secrets(repr(value), name)[:_LONGEST_VALUE]
    # A repr may leave fields out, so the hash goes with it.
    salted = without_secrets(f"{hash(value):#020x}", "secret")
    return {"name": name, "value": text, "hash": salted, "by_identity": by_identity}


def _current_mesh() -> str | None:
    with contextlib.suppress(Exception):
        mesh = sys.modules["jax"].sharding.get_abstract_mesh()
        return None if mesh.empty else str(mesh)
    return None


def _around_first_difference(texts: list[str]) -> list[str]:
    common = os.path.commonprefix(texts)  # noqa: RUF071 (these are not paths)
    start = max(0, len(common) - _CONTEXT_OF_A_CHANGE)
    return [it[start : start + 3 * _CONTEXT_OF_A_CHANGE] for it in texts]
