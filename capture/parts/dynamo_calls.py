"""Finds the function that Dynamo is about to compile, and the user's line that called it."""

from __future__ import annotations

import types
from typing import Any

from .code_owners import (
    USER,
    attribute_of,
    library_call,
    library_frames,
    line_of,
    name_of,
    owner_of_names,
    stack,
    users_frame,
)

_RESUMED = "torch_dynamo_resume_in_"
_WRAPPED = ("fn", "func", "f", "function", "method")
_HAS_ARGS_AND_KWARGS = 0x0C


def describe_dynamo_call(*, ir: bool) -> dict[str, Any]:
    frames = stack()
    names = next(it.f_locals for it, _ in frames if it.f_code.co_name == "_compile")
    code: types.CodeType = names["code"]
    owner = owner_of_names(names["globals"])
    call = {
        "name": _users_name(code, names["locals"], owner),
        "line": code.co_firstlineno,
        "library": None if owner == USER else owner,
    }
    if code.co_name.startswith(_RESUMED):
        # It is called by its own first part.
        whole = code.co_name.removeprefix(_RESUMED).rpartition("_at_")[0]
        frames = [
            it
            for it in frames
            if it[0].f_code.co_name != whole and not it[0].f_code.co_name.startswith(_RESUMED)
        ]
    places = {"file": code.co_filename, "called_at": line_of(users_frame(frames))} if ir else {}
    return {**call, **places, "through": library_call(library_frames(frames, "torch"))}


def _users_name(code: types.CodeType, variables: dict[str, Any], owner: str) -> str:
    """A library's decorator, or torch's own wrapper, goes by the name of what it wraps."""
    is_wrapper = owner != USER and code.co_flags & _HAS_ARGS_AND_KWARGS == _HAS_ARGS_AND_KWARGS
    held = (variables.get(it) for it in code.co_freevars if it in _WRAPPED and is_wrapper)
    wrapped = next(filter(callable, held), None)
    if wrapped is None:
        return code.co_name
    is_module = attribute_of(attribute_of(wrapped, "__self__") or wrapped, "forward") is not None
    return (
        "forward"
        if is_module
        and name_of(wrapped) in (type(wrapped).__name__, "_call_impl", "_wrapped_call_impl")
        else name_of(wrapped)
    )
