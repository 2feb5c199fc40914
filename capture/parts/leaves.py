"""Takes static values apart, into the leaves of a signature. It keeps none of them alive."""

from __future__ import annotations

import collections
import contextlib
import enum
import functools
import itertools
import re
import types
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .code_owners import USER, innermost_function, is_library, name_of, owner_of_value
from .privacy import is_secret_name, salted_digest, without_secrets

_SCALARS = (type(None), bool, int, float, complex, str, bytes)
_FUNCTIONS = (types.FunctionType, types.MethodType, functools.partial)
_MODES = r"(?i)train(ing)?|eval(uate|uation)?|test|predict|infer(ence)?|val(id|idation)?"
_LONGEST_SHOWN = 200
_DEEPEST = 40
# Past these, a value is known by its digest alone.
_PARTS_OF_A_VALUE = 4000
_PARTS_OF_AN_OBJECT = 48


class Identities:
    """Numbers the objects of each name in the order in which they are met."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, int]] = {}
        self._counts: collections.Counter[str] = collections.Counter()
        self._bundles: dict[str, dict[tuple[int, ...], int]] = {}

    def of(self, value: Any, name: str) -> int:
        known, key = self._known, id(value)
        if key not in known:
            self._counts[name] += 1
            known[key] = None, self._counts[name]
            # Its address may be used again once it is gone.
            with contextlib.suppress(TypeError):
                known[key] = weakref.ref(value, lambda _: known.pop(key, None)), known[key][1]
        return known[key][1]

    def of_bundle(self, parts: Sequence[Any], name: str) -> int:
        """It is the same for as long as all its parts are."""
        known = self._bundles.setdefault(name, {})
        return known.setdefault(tuple(self.of(it, "") for it in parts), len(known) + 1)


class Leaves:
    def __init__(self, identities: Identities) -> None:
        self.all: list[dict[str, Any]] = []
        self._identities = identities
        self._parts_left = 0
        self._open: list[int] = []
        # Within an object that is compared by identity, text is no reason, and may be private.
        self._hides_text = False

    def add(self, path: str, depth: int, kind: str | None, shown: str, **more: Any) -> None:
        """An array has no kind."""
        leaf = {"path": path, "depth": min(depth, 255), "kind": kind, "shown": shown, **more}
        self.all.append({name: it for name, it in leaf.items() if it})

    def add_static(self, path: str, depth: int, value: Any, traits: Sequence[str] = ()) -> None:
        self._parts_left = _PARTS_OF_A_VALUE
        self._add(path, depth, value, list(traits))

    def add_function(
        self, function: Any, options: Mapping[str, str], traits: Sequence[str]
    ) -> None:
        """The one that is compiled. With other options it is another."""
        name = name_of(function)
        number = self._identities.of(function, name)
        digest = f"{number} {salted_digest(repr(options))}"
        self.add("the function", 0, "function", f"{name} #{number}", digest=digest, traits=traits)
        for option, shown in options.items():
            self.add(f"jit's {option}", 1, "static", shown[:_LONGEST_SHOWN])
        self._parts_left = _PARTS_OF_AN_OBJECT
        self._add_inside("", 0, function)

    def add_given_functions(self, functions: Sequence[Any]) -> None:
        """Those that one of JAX's own operations runs."""
        number = self._identities.of_bundle(functions, "function")
        self.add("what it runs", 0, "function", f"function #{number}", digest=str(number))

    def _add(self, path: str, depth: int, value: Any, traits: list[str]) -> None:
        self._parts_left -= 1
        if _is_plain(value):
            return self._add_plain(path, depth, value, traits)
        name, owner = type(value).__name__, owner_of_value(value)
        is_function = isinstance(value, _FUNCTIONS) or (
            callable(value) and hasattr(type(value), "lower")
        )
        # Such as an optimizer, whose parts are all new if one is.
        is_bundle = (
            isinstance(value, tuple) and hasattr(value, "_fields") and all(map(callable, value))
        )
        if is_function:
            name, owner = name_of(value), owner_of_value(innermost_function(value))
        origin = ["from a library", f"from {owner}"] if is_library(owner) else []
        equality: object = type(value).__eq__
        if (
            is_function
            or is_bundle
            or equality is object.__eq__
            or hasattr(type(value), "__array__")
        ):
            if is_bundle:
                origin += [f"from {owner_of_value(it)}" for it in value]
                number = self._identities.of_bundle(value, name)
            else:
                number = self._identities.of(getattr(value, "__self__", value), name)
            traits = [*traits, *origin, *["function"] * is_function]
            self.add(path, depth, "object", f"{name} #{number}", digest=str(number), traits=traits)
            return None if is_bundle else self._add_inside(path, depth, value)
        is_container = type(value) in (tuple, list)
        parts = [] if owner in ("jax", "jaxlib", "numpy") else _compared_parts_of(value)
        if isinstance(value, (tuple, list, Mapping)) or parts:
            size = f" of {len(value)}" if is_container else ""
            self.add(
                path, depth, "static", name + size, digest=_hash_of(value), traits=traits + origin
            )
            self._add_parts(
                path, depth, value, parts, traits if is_container else [*traits, "field", *origin]
            )
        else:
            self.add(
                path,
                depth,
                "static",
                self._printed(value, path),
                digest=_hash_of(value),
                traits=traits,
            )
        return None

    def _add_plain(self, path: str, depth: int, value: Any, traits: list[str]) -> None:
        word = value.name if isinstance(value, enum.Enum) else value
        is_mode = isinstance(value, bool) or (isinstance(word, str) and re.fullmatch(_MODES, word))
        is_number = type(value) in (int, float)
        shown = repr(value) if is_mode else self._printed(value, path)
        digest = _hash_of(value) if len(shown) == _LONGEST_SHOWN else None
        self.add(
            path,
            depth,
            "mode" if is_mode else "static",
            shown,
            digest=digest,
            traits=traits + ["number"] * is_number,
        )

    def _add_inside(self, path: str, depth: int, value: Any) -> None:
        """What an object that is compared by identity stands for."""
        if owner_of_value(innermost_function(value)) != USER and not isinstance(
            value, functools.partial
        ):
            return
        outer = self._parts_left, self._hides_text
        self._parts_left, self._hides_text = min(outer[0], _PARTS_OF_AN_OBJECT), True
        inner = innermost_function(value) if isinstance(value, types.FunctionType) else value
        self._add_parts(path, depth, value, list(captured_by(inner)), [])
        self._parts_left = self._parts_left if outer[1] else outer[0]
        self._hides_text = outer[1]

    def _add_parts(
        self, path: str, depth: int, value: Any, parts: list[tuple[str, Any]], traits: list[str]
    ) -> None:
        if id(value) in self._open or len(self._open) > _DEEPEST:
            return
        self._open.append(id(value))
        for step, part in itertools.takewhile(lambda _: self._parts_left > 0, parts):
            self._add((path + step).lstrip("."), depth + 1, part, traits)
        self._open.pop()

    def _printed(self, value: Any, path: str) -> str:
        try:
            text = (
                f"{{{', '.join(sorted(map(repr, value)))}}}"
                if isinstance(value, (set, frozenset))
                else repr(value)
            )
        except Exception:
            return type(value).__name__
        if type(value) in (type(None), int, float) and not is_secret_name(path):
            return text[:_LONGEST_SHOWN]
        is_hidden = self._hides_text and re.search("['\"]", text)
        return without_secrets(text, "secret" if is_hidden else path)[:_LONGEST_SHOWN]


def parts_of(value: Any) -> Iterator[tuple[str, Any]]:
    """Each with the step of a path that leads to it."""
    if isinstance(value, Mapping):
        yield from ((step_to_key(key), it) for key, it in list(value.items()))
    elif isinstance(value, (tuple, list)):
        names = getattr(value, "_fields", None)
        yield from ((f".{names[at]}" if names else f"[{at}]", it) for at, it in enumerate(value))
    else:
        slots = [
            it
            for kind in type(value).__mro__
            for it in vars(kind).values()
            if isinstance(it, types.MemberDescriptorType)
        ]
        for slot in slots:
            with contextlib.suppress(AttributeError):
                yield f".{slot.__name__}", slot.__get__(value)
        with contextlib.suppress(AttributeError):
            yield from (
                (f".{name}", it)
                for name, it in list(object.__getattribute__(value, "__dict__").items())
            )


def _compared_parts_of(value: Any) -> list[tuple[str, Any]]:
    """A dataclass may hold more than it compares, as a Flax module holds a serial number."""
    import dataclasses

    if not dataclasses.is_dataclass(value):
        return list(parts_of(value))
    compared = {f".{it.name}" for it in dataclasses.fields(value) if it.compare}
    return [it for it in parts_of(value) if it[0] in compared]


def step_to_key(key: Any) -> str:
    text = repr(key) if _is_plain(key) else type(key).__name__
    return (
        f"[{text if re.fullmatch(r'.[a-z_]*.', text) else without_secrets(text)[:_LONGEST_SHOWN]}]"
    )


def captured_by(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, functools.partial):
        code = getattr(value.func, "__code__", None)
        names = code.co_varnames[: code.co_argcount] if code else ()
        yield from (
            (f".{name}", it) for name, it in [*zip(names, value.args), *value.keywords.items()]
        )
    elif isinstance(value, types.MethodType):
        yield ".self", value.__self__
    elif isinstance(value, types.FunctionType):
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or ()):
            with contextlib.suppress(ValueError):
                yield f".{name}", cell.cell_contents
    elif not isinstance(value, (type, types.ModuleType)):
        yield from parts_of(value)


def _is_plain(value: Any) -> bool:
    if type(value) in (tuple, list, set, frozenset):
        return all(type(it) in _SCALARS for it in value)
    is_numpy_scalar = type(value).__module__ == "numpy" and getattr(value, "shape", None) == ()
    return type(value) in _SCALARS or isinstance(value, (enum.Enum, type)) or is_numpy_scalar


def _hash_of(value: Any) -> str | None:
    with contextlib.suppress(Exception):
        return salted_digest(str(hash(value)))
    return None
