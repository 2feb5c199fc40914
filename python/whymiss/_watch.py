"""Watches the compiles in a block of a test or a notebook."""

from __future__ import annotations

import contextlib
import functools
import gc
import json
import os
import re
import sys
import tempfile
import threading
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ._capture import Blocks, name_of
from ._command import ask

_NOTHING_COMPILED = (
    "Nothing compiled in this block. A function that has already run is not compiled again; "
    "to see it compile, call jax.clear_caches() or torch.compiler.reset() first."
)
_first_use = threading.Lock()


@dataclass
class Seen:
    """Filled in when the block ends."""

    # As `whymiss inspect --json` gives it.
    report: dict[str, Any] = field(default_factory=dict, repr=False)
    answer: str = ""

    def __str__(self) -> str:
        return self.answer


@contextlib.contextmanager
def watch(
    max_compiles: int | Mapping[Any, int] | None = None, expect_hits: bool = False
) -> Iterator[Seen]:
    """Records what is compiled in the block. In a notebook, or with no conditions, prints why.

    Raises AssertionError, with the explanation, if a function compiles more often than
    `max_compiles` allows, if no function has one of its names, or if with `expect_hits` the
    persistent cache does not serve a compile that it should.
    """
    __tracebackhide__ = True  # pytest then shows the user's line.
    if not isinstance(expect_hits, bool):
        raise TypeError(f"expect_hits takes True or False, not {expect_hits!r}")
    limits, seen = _limits_by_name(max_compiles), Seen()
    with recorded(seen) as ended:
        yield seen
        folder = ended()
        has_compiled = bool(seen.report["compiles"])
        conditions = _conditions(limits, seen.report)
        conditions += ["--expect-hits"] if expect_hits and has_compiled else []
        status, verdict = ask("check", folder, *conditions) if conditions else (0, "")
    if status != 0:
        raise AssertionError(_with_cell_names(verdict.rstrip()))
    if "ipykernel" in sys.modules or not (limits or expect_hits):
        print(f"whymiss: {seen.answer}")


@contextlib.contextmanager
def recorded(seen: Seen) -> Iterator[Callable[[], str]]:
    """Fills `seen` in at the end. What it gives ends the block early, and gives its folder."""

    def read() -> None:
        seen.report = json.loads(ask("inspect", folder, "--json")[1])
        has_compiled = bool(seen.report["compiles"])
        answer = ask("inspect", folder, "--short")[1] if has_compiled else _NOTHING_COMPILED
        seen.answer = _with_cell_names(answer.rstrip())

    def end() -> str:
        block.close()
        return folder

    with tempfile.TemporaryDirectory(prefix="whymiss-") as folder, contextlib.ExitStack() as block:
        block.callback(read)
        block.enter_context(blocks().record(os.path.join(folder, "block.zip")))
        yield end


def blocks() -> Blocks:
    with _first_use:
        return _blocks()


_blocks = functools.cache(Blocks)


def empty_caches() -> None:
    """What is compiled from now on is compared with nothing from before."""
    blocks().era += 1
    if "jax" in sys.modules:
        sys.modules["jax"].clear_caches()
    if "torch._dynamo" in sys.modules:
        sys.modules["torch._dynamo"].reset()


def _limits_by_name(given: object) -> dict[str | None, int]:
    """None stands for each function."""
    limits = {}
    for key, most in (
        given.items() if isinstance(given, Mapping) else [(None, given)] * (given is not None)
    ):
        name = _name_of_compiled(key) if callable(key) else key
        if (
            type(most) is not int
            or most < 0
            or (isinstance(given, Mapping) and not (name and isinstance(name, str)))
        ):
            raise TypeError(
                f"max_compiles takes a count, or counts by function or name, not {given!r}"
            )
        limits[name] = most
    return limits


def _conditions(limits: Mapping[str | None, int], report: Mapping[str, Any]) -> list[str]:
    """A jitted function that did not compile is within any limit. A mistyped name is not."""
    unseen = set(limits) - {None, *(it["name"] for it in report["functions"])}
    idle = unseen & _jitted_names() if unseen else set()
    conditions = (
        f"{name}={most}" if name else most for name, most in limits.items() if name not in idle
    )
    # With no condition left, the evidence must still be whole.
    return [f"--max-compiles={it}" for it in conditions] or [
        f"--max-compiles={sys.maxsize}"
    ] * bool(limits)


def _jitted_names() -> set[str]:
    kinds = [type(sys.modules["jax"].jit(_jitted_names))] if "jax" in sys.modules else []
    names = set()
    for it in gc.get_objects():
        is_dynamos = type(it) is types.FunctionType and "_torchdynamo_orig_callable" in vars(it)
        if is_dynamos or type(it) in kinds:
            names.add(_name_of_compiled(it))
    return names


def _name_of_compiled(function: Any) -> str:
    """A torch module's compiles go by the name of its method."""
    is_module = hasattr(function, "forward") or name_of(function).endswith("_call_impl")
    return "forward" if is_module else name_of(function)


def _with_cell_names(text: str) -> str:
    """A kernel runs each cell under a temporary file's name."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    cell_of = getattr(getattr(shell, "compile", None), "format_code_name", lambda _: None)
    return re.sub(r"\S+\.py(?=:\d)", lambda it: " ".join(cell_of(it[0]) or [it[0]]), text)
