"""Where each function was jitted: one made again and again is not two that are each made once."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Iterator
from types import FrameType
from typing import Any, NamedTuple

from .code_owners import is_library, name_of, stack, users_frame
from .hooks import Call

# The frames of jax.jit itself.
_FILES_OF_JIT = ("pjit.py", "api.py", "traceback_util.py")


class Origin(NamedTuple):
    # A digest of the whole stack.
    place: int
    is_made_again: bool
    is_by_library: bool
    is_at_import: bool
    users_position: object


class Origins:
    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, Origin]] = {}
        self._used_places: set[int] = set()
        # Of all that was jitted outside JAX.
        self.names: set[str] = set()

    def making(self, call: Call) -> Iterator[None]:
        frames = stack()
        maker = next(
            (
                owner
                for frame, owner in frames
                if owner != "jax" or not frame.f_code.co_filename.endswith(_FILES_OF_JIT)
            ),
            "jax",
        )
        function = (
            getattr(call.values[0], "fun", call.values[0])
            if isinstance(call.values[0], tuple)
            else call.values[0]
        )
        known, key = self._known, id(function)
        if maker != "jax":
            self.names.add(name_of(function))
            place = hash(tuple(map(position_of, (frame for frame, _ in frames))))
            at_import = any(
                frame.f_code.co_name == "<module>" and is_library(owner) for frame, owner in frames
            )
            origin = Origin(
                place,
                place in self._used_places,
                is_library(maker),
                at_import,
                position_of(users_frame(frames)),
            )
            with contextlib.suppress(TypeError):
                known[key] = weakref.ref(function, lambda _: known.pop(key, None)), origin
        yield

    def of_compiled(self, function: Any) -> Origin | None:
        """None for JAX's own, and for one that was jitted before the capture began."""
        _, origin = self._known.get(id(function), (None, None))
        if origin:
            self._used_places.add(origin.place)
        return origin


def position_of(frame: FrameType | None) -> object:
    """By its code's text, since a notebook compiles a cell anew each time."""
    return frame and (frame.f_code.co_filename, frame.f_lineno, frame.f_lasti)
