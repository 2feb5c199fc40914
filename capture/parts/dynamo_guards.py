"""Keeps of Dynamo's guards and graphs what whymiss reads: no source lines, and no secrets."""

from __future__ import annotations

import functools
import re

from .privacy import QUOTED_TEXT, is_secret_name, without_secrets

# A guard has a label in capitals, and ends in a comment with the user's source line.
_GUARD = r"\+- (?!DIMENSION|NO_HASATTR|NO_TENSOR|OBJECT_ALIASING)([A-Z_]+: [^\n]*)"
_MODULE_INTEGER = "integer attributes of the nn.Module"
_SHORTEST_SOUGHT = 6


class GuardFilter:
    def __init__(self, *, ir: bool) -> None:
        self._ir = ir
        # Each secret that a guard had, as it may also be in a graph.
        self.secrets: dict[str, str] = {}
        self._guard = functools.lru_cache(1 << 16)(self._without_secrets)
        self._quoted = functools.lru_cache(1 << 16)(self._hidden)

    def tree(self, text: str) -> str:
        guards = (it.partition("  # ")[0].rstrip() for it in re.findall(_GUARD, text))
        return "\n".join(
            self._guard(it) for it in guards if "__dict__" not in it or "___dict_contains" not in it
        )

    def reason(self, text: str) -> str:
        line = text.partition("\n")[0]
        guard, _, comment = line.partition("  # ")
        places = re.findall(r"# (\S+:\d+ in \S+)", f"# {comment}") if self._ir else []
        hint = f" (HINT: {_MODULE_INTEGER})" * (_MODULE_INTEGER in line)
        return (
            self._guard(guard.partition(" (HINT")[0].rstrip())
            + "".join(f"  # {it}" for it in places[-1:])
            + hint
        )

    def graph(self, text: str) -> str:
        """Without IR, only the number of operations is left."""
        text = re.sub(r"(?m)^ *#(?! File: ).*\n|, code: .*", "", text)
        if not self._ir:
            return "_ = _()\n" * len(re.findall(r"(?m)^[^#\n]* = [^;\n]*[( .[]", text))
        return re.sub(r"'(?:[^'\\\n]|\\.){8,}'", lambda it: self._quoted(it[0], ""), text)

    def _without_secrets(self, guard: str) -> str:
        subject, equals, value = guard.partition(" == ")
        if equals and is_secret_name(subject):
            value = self._quoted(value, subject)
        return re.sub(QUOTED_TEXT, lambda it: self._quoted(it[0], ""), subject + equals + value)

    def _hidden(self, text: str, name: str) -> str:
        shown = without_secrets(text, name)
        if shown != text and len(bare := text.strip("'\"")) >= _SHORTEST_SOUGHT:
            self.secrets[bare] = shown.strip("'\"")
        return shown
