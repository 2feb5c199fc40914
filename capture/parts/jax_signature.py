"""The arguments of a call to JAX, as leaves under the user's own names."""

from __future__ import annotations

import contextlib
import functools
import re
import sys
from collections.abc import Collection, Iterable
from typing import Any

from .code_owners import is_library, owner_of_value
from .jax_private import private_part
from .leaves import Leaves, parts_of, step_to_key
from .privacy import salted_digest

_DEFAULTS = r", memory_kind=(device|unpinned_host)|, axis_types=\((Auto,? ?)+\)"
_DEEPEST_TREE = 100


class Pytrees:
    """Where a library stands between the call and jit, `traced` has the ids of what jit traced."""

    def __init__(
        self, leaves: Leaves, traced: Collection[int] | None = None, library: str = ""
    ) -> None:
        self._leaves, self._traced, self._library = leaves, traced, library
        self._jax = sys.modules["jax"]
        self._open: list[int] = []
        # How the argument that was added last is transformed, as by vmap along one axis.
        self.transformations: set[str] = set()

    def add(self, path: str, depth: int, value: Any) -> None:
        while hasattr(type(value), "_trace") and (inner := _under_tracer(value)) is not None:
            self.transformations.add(f"{type(value).__name__} {getattr(value, 'batch_dim', '')}")
            value = inner
        if isinstance(value, self._jax.Array) or id(value) in self._open or depth > _DEEPEST_TREE:
            return self._add_leaf(path, depth, value)
        children, tree = self._jax.tree_util.tree_flatten_with_path(
            value, lambda it: it is not value
        )
        if (node := tree.node_data()) is None:
            return self._add_leaf(path, depth, value)
        size = f" of {len(value)}" if type(value) in (tuple, list) else ""
        self._leaves.add(
            path, depth, "structure", "None" if value is None else type(value).__name__ + size
        )
        is_plain = value is None or type(value) is dict or isinstance(value, (tuple, list))
        attributes = [] if is_plain else list(parts_of(value))
        steps = {id(it): step for step, it in attributes}
        self._open.append(id(value))
        for (key, *_), child in children:
            is_named = type(key).__name__ != "FlattenedIndexKey"
            step = step_to_key(key.key) if type(key).__name__ == "DictKey" else str(key)
            self.add(
                path + (step if is_named else steps.pop(id(child), f"[{key.key}]")),
                depth + 1,
                child,
            )
        self._open.pop()
        if not is_plain:
            taken = {str(key) for (key, *_), _ in children}
            self._add_metadata(
                path,
                depth + 1,
                value,
                node[1],
                [it for it in attributes if it[0] not in taken and id(it[1]) in steps],
            )
        return None

    def _add_metadata(
        self, path: str, depth: int, node: Any, metadata: Any, attributes: list[tuple[str, Any]]
    ) -> None:
        """An attribute is a part of the key only if the node put it into its metadata."""
        held = _ids_within(metadata)
        packages = {
            ".".join(kind.__module__.split(".")[:size])
            for kind in type(node).__mro__[:-1]
            for size in (1, 2)
        }
        traits = ["metadata", *sorted(f"from {it}" for it in packages)]
        for step, it in attributes:
            if id(it) in held and not step.startswith("._"):
                self._leaves.add_static(path + step, depth, it, traits)
        with contextlib.suppress(Exception):
            digest = salted_digest(str(hash(metadata)))
            self._leaves.add(
                f"the metadata of {path}", depth, "static", digest, tier=1, traits=traits
            )

    def _add_leaf(self, path: str, depth: int, value: Any) -> None:
        is_array = hasattr(type(value), "shape") or hasattr(type(value), "sharding")
        if not is_array and self._traced is not None and id(value) not in self._traced:
            # The library takes its own objects apart, and makes all others static.
            if (
                any(it.__module__.startswith(self._library) for it in type(value).__mro__)
                and id(value) not in self._open
            ):
                self._leaves.add(path, depth, "structure", type(value).__name__)
                self._open.append(id(value))
                for step, it in parts_of(value):
                    if not step.startswith("._"):
                        self.add(path + step, depth + 1, it)
                self._open.pop()
            elif id(value) not in self._open:
                self._leaves.add_static(path, depth, value)
            return
        try:
            kind = _type_function()(value)
        except Exception:
            return self._leaves.add(path, depth, "structure", type(value).__name__)
        shape = ",".join(map(str, getattr(kind, "shape", ())))
        is_placed = getattr(value, "_committed", type(value).__name__ == "ShapeDtypeStruct")
        sharding = None if hasattr(type(value), "_trace") or not is_placed else value.sharding
        self._leaves.add(
            path,
            depth,
            None,
            f"{getattr(kind, 'dtype', type(kind).__name__)}[{shape}]",
            is_weak=bool(getattr(kind, "weak_type", False)),
            placement=sharding and placement_of(sharding),
        )
        return None


def add_context(leaves: Leaves) -> None:
    """whymiss takes JAX's options from the lookup's config."""
    meshes: tuple[Any, ...] = (
        lambda: private_part("mesh.thread_resources").env.physical_mesh,
        lambda: sys.modules["jax"].sharding.get_abstract_mesh(),
    )
    shown = "none"
    for mesh_of in meshes:
        with contextlib.suppress(Exception):
            shown = shown if (mesh := mesh_of()).empty else re.sub(_DEFAULTS, "", str(mesh))
    leaves.add("the mesh", 0, "context", shown)
    with contextlib.suppress(Exception):
        digest = salted_digest(str(hash(private_part("config.trace_context")())))
        leaves.add("JAX's trace context", 0, "context", digest, tier=1)


def add_digest(leaves: Leaves, library: str, values: Iterable[Any]) -> None:
    """Of all but the arrays that a library passes to jit, for a change that no leaf shows."""
    with contextlib.suppress(Exception):
        leaves.add(
            f"what {library} passes to jit",
            0,
            "static",
            salted_digest(str(hash(tuple(values)))),
            tier=1,
        )


@functools.lru_cache(maxsize=256)
def placement_of(sharding: Any) -> str:
    return re.sub(_DEFAULTS, "", str(sharding))


def _type_function() -> Any:
    jax = sys.modules["jax"]
    return getattr(jax, "typeof", None) or jax.api_util.shaped_abstractify


def _under_tracer(tracer: Any) -> Any:
    """The whole batch, or the primal value."""
    slots = dict(parts_of(tracer))
    return slots.get(".primal", slots.get(".val"))


def _ids_within(metadata: Any, depth: int = 4) -> set[int]:
    is_opened = depth and (
        isinstance(metadata, (tuple, list, dict))
        or (depth > 2 and is_library(owner_of_value(metadata)))
    )
    inner = (_ids_within(it, depth - 1) for _, it in (parts_of(metadata) if is_opened else ()))
    return {id(metadata)}.union(*inner)
