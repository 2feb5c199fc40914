"""What earlier blocks of this process compiled, for a later block to be compared with."""

from __future__ import annotations

import collections
import json
import re
from collections.abc import Iterable, Mapping

# whymiss compares a compile with no more of its function's.
_KEPT_OF_A_FUNCTION = 16
_MARK = b'"is_remembered": true, '


class Remembered:
    """Of a compile it keeps the signature, and not the program."""

    def __init__(self) -> None:
        self._members: dict[object, collections.deque[tuple[str, bytes]]] = {}

    def add(self, members: Mapping[str, bytes]) -> set[object]:
        """Gives the functions that these members of a capture are about."""
        functions = set()
        for name, content in members.items():
            if (function := _function_in(name, content)) is not None:
                # torch.compile has a member for the start of a compile, and one for its end.
                room = _KEPT_OF_A_FUNCTION * (1 + name.endswith(".log"))
                kept = self._members.setdefault(function, collections.deque(maxlen=room))
                kept.append((name, content))
                functions.add(function)
        return functions

    def members_of(self, functions: Iterable[object]) -> dict[str, bytes]:
        kept = (it for function in functions for it in self._members.get(function, ()))
        return {name: re.sub(rb'\A\{|(?<=\] \{"call": )\{', b"{" + _MARK, it) for name, it in kept}


def _function_in(name: str, content: bytes) -> object | None:
    if re.fullmatch(r"compiles/\d+\.json", name):
        record = json.loads(content)
        return (
            None if record.get("is_operation") else (record["function"], record.get("defined_at"))
        )
    frame = re.search(rb'"frame_id": \d+', content) if name.endswith(".log") else None
    return frame and frame[0]
