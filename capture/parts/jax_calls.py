"""Finds the call that led to a compile on the stack. Calls that compile nothing cost nothing."""

from __future__ import annotations

import contextlib
import functools
import itertools
import re
import sys
import types
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .code_owners import attribute_of, innermost_function, name_of, owner_of_value
from .leaves import captured_by, parts_of

Frames = Sequence[tuple[types.FrameType, str]]

# JAX's functions that get the very arguments of a jitted or pmapped function.
_CALLS = ("cache_miss", "wrapped")
_LOWERINGS = ("lower", "jit_lower", "trace", "jit_trace")
_CONTROL_FLOW = ("scan", "map", "while_loop", "fori_loop", "cond", "switch", "_cond")
_TRACED_IN_CONTROL_FLOW = ("init", "xs", "init_val", "operands", "pred", "index")
_STATIC_SETTINGS = ("static_argnums", "static_argnames", "static_broadcasted_tuple")
_JIT_OPTIONS = (
    r"(in|out)_(shardings|layouts)_leaves|donate_argnums|device|backend|compiler_options_kvs"
)
_TAKES_ANY_ARGUMENTS = 0x0C


class Invocation(NamedTuple):
    function: Any
    name: str
    # By position or keyword.
    given: Mapping[int | str, Any]
    static: Collection[int | str] = ()
    options: Mapping[str, str] = {}
    # What runs the function outside jit, such as lax.scan.
    runner: str | None = None
    # Whether an earlier compile was for this very call.
    is_continued: bool = False


def frames_of_jax(frames: Frames) -> list[types.FrameType]:
    """The innermost, up to the first that is not JAX's."""
    return [
        frame for frame, _ in itertools.takewhile(lambda it: it[1] in ("jax", "jaxlib"), frames)
    ]


def find_invocation(frames: Frames) -> Invocation | None:
    own = frames_of_jax(frames)
    primitive = next(
        (it.f_locals.get("prim") for it in own if it.f_code.co_name == "apply_primitive"), None
    )
    found = _of_primitive(getattr(primitive, "name", ""), own)
    calls = filter(None, map(_of_jitted, own))
    # pmap jits a function of its own, within the user's call.
    pmaps = (it.f_locals.get("jitted_f") for it in own if it.f_code.co_name in ("wrapped", "lower"))
    of_pmap = [attribute_of(it, "__wrapped__") for it in pmaps]
    call = next((it for it in calls if not any(it.function is inner for inner in of_pmap)), None)
    return found or (
        call if call and not _is_jaxs(call.function) else _of_shard_map(frames) or call
    )


def is_ahead_of_time(own: Sequence[types.FrameType]) -> bool:
    names = {it.f_code.co_name for it in own}
    is_staged = any(it.f_code.co_filename.endswith("stages.py") for it in own)
    return "cache_miss" not in names and (is_staged or not names.isdisjoint(_LOWERINGS))


def transformation_of(own: Sequence[types.FrameType]) -> str:
    """Such as "batch jvp". A backward pass has "transpose"."""
    rules = (
        it.f_code.co_name
        for it in own
        if it.f_back and re.match("process_|backward_pass", it.f_back.f_code.co_name)
    )
    return " ".join(re.findall("batch|jvp|linearize|partial_eval|transpose", " ".join(rules)))


def find_wrapper(libraries: Frames, jitted: Invocation) -> tuple[Invocation, str] | None:
    """The user's call of a library's own jit, such as eqx.filter_jit, with that library."""
    for frame, package in libraries:
        code = frame.f_code
        if code.co_flags & _TAKES_ANY_ARGUMENTS == _TAKES_ANY_ARGUMENTS:
            names = frame.f_locals
            held = [
                names.get(it)
                for it in (*code.co_varnames[: code.co_argcount], *code.co_freevars)
                if it != "self"
            ]
            with contextlib.suppress(Exception):
                held.append(names["self"].__wrapped__)
            for function in held:
                is_inner = jitted.function is function or jitted.function is attribute_of(
                    function, "_fun"
                )
                if callable(function) and not is_inner and name_of(function) == jitted.name:
                    return Invocation(
                        function, jitted.name, _given(frame), options=jitted.options
                    ), package
    return None


def functions_given_to(operation: Invocation) -> list[Any]:
    """Traced or not, among its static arguments and its primitive's parameters."""
    static = [operation.given.get(it) for it in operation.static]
    parameters = [it for _, it in captured_by(operation.function) if isinstance(it, dict)]
    return list(_functions_within([static, parameters], depth=4))


def _functions_within(value: Any, depth: int) -> Iterator[Any]:
    if not isinstance(value, (dict, tuple, list, frozenset)):
        if (callable(value) and not isinstance(value, type)) or hasattr(type(value), "eqns"):
            yield value
    elif depth:
        for it in value.values() if isinstance(value, dict) else value:
            yield from _functions_within(it, depth - 1)


def parameter_names(function: Any, count: int) -> list[str]:
    import inspect

    names, rest = [], "args"
    with contextlib.suppress(Exception):
        for it in inspect.signature(function).parameters.values():
            names += [it.name] if it.kind <= it.POSITIONAL_OR_KEYWORD else []
            rest = it.name if it.kind == it.VAR_POSITIONAL else rest
    return names[:count] + [f"{rest}[{index}]" for index in range(count - len(names))]


def _is_jaxs(function: Any) -> bool:
    return owner_of_value(innermost_function(function)) in ("jax", "jaxlib")


def _given(frame: types.FrameType) -> dict[int | str, Any]:
    code, names = frame.f_code, frame.f_locals
    args, kwargs = code.co_varnames[code.co_argcount + code.co_kwonlyargcount :][:2]
    return {**dict(enumerate(names[args])), **(names[kwargs] if code.co_flags & 0x08 else {})}


def _of_jitted(frame: types.FrameType) -> Invocation | None:
    code = frame.f_code
    if (
        code.co_name not in (*_CALLS, *_LOWERINGS)
        or code.co_flags & _TAKES_ANY_ARGUMENTS != _TAKES_ANY_ARGUMENTS
    ):
        return None
    names = _settings(frame.f_locals)
    function = names.get("fun")
    # Some releases' pmap has it under another name, or keeps only a wrapper of it.
    if function is None and "static_broadcasted_tuple" in names:
        function = attribute_of(names.get("wrapped_fun"), "f") or names.get("f")
    if not callable(function):
        return None
    given = _given(frame)
    count = sum(isinstance(it, int) for it in given)
    static = [it for name in _STATIC_SETTINGS for it in names.get(name) or ()]
    static = [it + count if isinstance(it, int) and it < 0 else it for it in static]
    chosen = (
        {}
        if _is_jaxs(function)
        else {name: it for name, it in names.items() if re.fullmatch(_JIT_OPTIONS, name) and it}
    )
    options = {
        name.replace("_leaves", ""): str(it)
        for name, it in chosen.items()
        if it != (None,) and "Unspecified" not in str(it)
    }
    return Invocation(function, name_of(function), given, static, options)


def _settings(names: Mapping[str, Any], depth: int = 3) -> dict[str, Any]:
    """A frame's variables, with jit's settings wherever this release holds them."""
    found = dict(names)
    if "jit_func" in found:
        found.update(fun=found["jit_func"]._fun, jit_info=found["jit_func"]._jit_info)
    if (settings := found.get("jit_info")) is not None:
        return {**{step[1:]: it for step, it in parts_of(settings)}, **found}
    for name, it in names.items() if depth else ():
        is_helper = name not in ("fun", "f") and isinstance(
            it, (types.FunctionType, functools.partial)
        )
        if is_helper and owner_of_value(getattr(it, "func", it)) == "jax":
            # A decorator of JAX's may stand before the function that has them.
            inner = [*captured_by(innermost_function(it))] if _is_jaxs(it) else []
            held = {step[1:]: part for step, part in [*captured_by(it), *inner]}
            found = {**_settings(held, depth - 1), **found}
    return found


def _of_primitive(primitive: str, own: Sequence[types.FrameType]) -> Invocation | None:
    for frame in reversed(own) if primitive in ("scan", "while", "cond", "call_exported") else ():
        code = frame.f_code
        exported: Any = frame.f_locals.get("self") if code.co_name == "call" else None
        if hasattr(exported, "fun_name"):
            return Invocation(exported, exported.fun_name, _given(frame))
        if code.co_name in _CONTROL_FLOW and "control_flow" in code.co_filename:
            count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & 0x04)
            given = _unflattened(frame.f_locals, code.co_varnames[:count])
            body = next((it for it in ("f", "body_fun", "true_fun") if it in given), None)
            function = given.pop(body) if body else given["branches"][0]
            # Other functions are as new as the body, and would only say so again.
            given = {
                name: it
                for name, it in given.items()
                if name in _TRACED_IN_CONTROL_FLOW or isinstance(it, int)
            }
            static = [name for name in given if name not in _TRACED_IN_CONTROL_FLOW]
            return Invocation(
                function, name_of(function), given, static, runner=f"lax.{code.co_name.lstrip('_')}"
            )
    return None


def _unflattened(names: Mapping[str, Any], parameters: Sequence[str]) -> dict[int | str, Any]:
    """Newer releases keep only the flattened form of what is traced, under one of two names."""
    given: dict[int | str, Any] = {}
    for parameter in parameters:
        it = names.get(parameter, names.get(f"{parameter}_flat"))
        if owner_of_value(it) == "jax" and hasattr(type(it), "unflatten"):
            given[parameter] = it.unflatten()
        elif parameter in names:
            given[parameter] = it
    return given


def _of_shard_map(frames: Frames) -> Invocation | None:
    """Outside jit, shard_map compiles its function one operation at a time."""
    for frame, owner in frames:
        code = frame.f_code
        if (
            code.co_name == "wrapped"
            and owner == "jax"
            and code.co_filename.endswith("shard_map.py")
            and "f" in code.co_freevars
        ):
            names = frame.f_locals
            is_continued, names["whymiss_has_seen"] = "whymiss_has_seen" in names, True
            return Invocation(
                names["f"],
                name_of(names["f"]),
                dict(enumerate(names["args"])),
                runner="shard_map",
                is_continued=is_continued,
            )
    return None


def lowered_module(own: Sequence[types.FrameType]) -> Any:
    """The one that these frames have just made."""
    module = sys.modules["jax"].interpreters.mlir.ir.Module
    held = (
        getattr(it, "module", None)
        for frame in own[:6]
        for it in frame.f_locals.values()
        if type(it).__name__ == "LoweringResult"
    )
    return next((it for it in held if isinstance(it, module)), None)
