"""Whose code a frame or a value is: the user's, a library's or Python's."""

from __future__ import annotations

import functools
import os
import re
import sys
from collections.abc import Mapping, Sequence
from types import FrameType
from typing import Any

USER = "the user"
PYTHON = "Python"
# These are libraries wherever they are installed. Any other is one in a folder of packages.
_KNOWN_LIBRARIES = (
    "jax jaxlib numpy equinox diffrax flax optax orbax chex haiku numpyro keras torch transformers"
)
_IS_NESTED = 0x10


def owner_of_names(names: Mapping[str, Any]) -> str:
    """For a module's globals: USER, PYTHON or the name of a package."""
    if names is globals():
        return PYTHON
    return _owner(str(names.get("__name__")), str(names.get("__file__")))


def owner_of_value(value: Any) -> str:
    """That of a function's code, or else of the value's class."""
    module = sys.modules.get(type(value).__module__)
    names = value.__globals__ if type(value) is type(_owner.__wrapped__) else None
    return owner_of_names(names or getattr(module, "__dict__", {}))


@functools.cache
def _owner(module: str, path: str) -> str:
    package = module.partition(".")[0]
    if package in _KNOWN_LIBRARIES.split():
        return package
    if re.search(r"[/\\](site|dist)-packages[/\\]", path):
        # A program that was installed, and then run with -m, is the user's.
        main = getattr(sys.modules.get("__main__"), "__package__", None) or "__main__"
        return USER if package in ("__main__", main.partition(".")[0]) else package
    is_standard = (
        path.startswith(os.path.dirname(os.__file__)) or package in sys.builtin_module_names
    )
    return PYTHON if is_standard or "_frozen_" in module else USER


def is_library(owner: str) -> bool:
    return owner not in (USER, PYTHON)


def stack() -> list[tuple[FrameType, str]]:
    """Each frame with its owner, innermost first, without Python's own."""
    frames = []
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if (owner := owner_of_names(frame.f_globals)) != PYTHON:
            frames.append((frame, owner))
        frame = frame.f_back
    return frames


def users_frame(frames: Sequence[tuple[FrameType, str]]) -> FrameType | None:
    return next((frame for frame, owner in frames if owner == USER), None)


def line_of(frame: FrameType | None) -> str | None:
    return frame and f"{frame.f_code.co_filename}:{frame.f_lineno}"


def library_frames(
    frames: Sequence[tuple[FrameType, str]], framework: str
) -> list[tuple[FrameType, str]]:
    """Those between the user's line and the framework, outermost first."""
    end = next((at for at, (_, owner) in enumerate(frames) if owner == USER), len(frames))
    return [it for it in reversed(frames[:end]) if it[1] != framework]


def library_call(frames: Sequence[tuple[FrameType, str]]) -> tuple[str, str] | None:
    """The package of the first of these, and what the user called in it, past any decorator."""
    if not frames:
        return None
    plain = (it for it in frames if not it[0].f_code.co_flags & _IS_NESTED)
    frame, package = next(plain, frames[0])
    # A helper is no call of the user's, who then called a closure.
    if re.match("_[a-z]", frame.f_code.co_name):
        frame, package = frames[0]
    code = frame.f_code
    owner = frame.f_locals.get("self") if code.co_varnames[:1] == ("self",) else None
    return package, code.co_name if owner is None else f"{type(owner).__name__}.{code.co_name}"


def innermost_function(function: Any) -> Any:
    """Inside partials, methods and decorators."""
    for _ in range(16):
        name = "func" if isinstance(function, functools.partial) else "__func__"
        inner = attribute_of(function, name) or attribute_of(function, "__wrapped__")
        if inner is None:
            break
        function = inner
    return function


def definition_of(function: Any) -> str | None:
    inner = innermost_function(function)
    code = attribute_of(inner, "__code__") or attribute_of(
        attribute_of(type(inner), "__call__"), "__code__"
    )
    return code and f"{code.co_filename}:{code.co_firstlineno}"


def name_of(function: Any) -> str:
    while isinstance(function, functools.partial) and not attribute_of(function, "__name__"):
        function = function.func
    return str(attribute_of(function, "__name__") or type(function).__name__)


def attribute_of(value: Any, name: str) -> Any:
    """A job's own __getattr__ may raise anything."""
    try:
        return getattr(value, name, None)
    except Exception:
        return None
