"""Describes the call on the stack, as the record of a compile has it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

from .code_owners import (
    USER,
    definition_of,
    innermost_function,
    is_library,
    library_call,
    library_frames,
    line_of,
    owner_of_value,
    stack,
    users_frame,
)
from .hooks import Call
from .jax_calls import (
    Frames,
    Invocation,
    find_wrapper,
    frames_of_jax,
    functions_given_to,
    parameter_names,
    transformation_of,
)
from .jax_origins import Origins, position_of
from .jax_signature import Pytrees, add_context, add_digest
from .leaves import Identities, Leaves
from .privacy import salted_digest

# A library's function with no more operations than this is like one of JAX's own.
_SMALL_HELPER = 48
# Libraries that bear on a cure without being on the stack.
_BYSTANDERS = ("orbax",)


class Describer:
    def __init__(self, *, ir: bool) -> None:
        self.origins = Origins()
        self._ir = ir
        self._identities = Identities()
        self._cleared = 0, "never"

    def clearing(self, _: Call) -> Iterator[None]:
        line = line_of(users_frame(stack())) if self._ir else None
        self._cleared = self._cleared[0] + 1, line or "in a library"
        yield

    def describe(self, jitted: Invocation, frames: Frames, module: Any) -> dict[str, Any]:
        libraries, user = library_frames(frames, "jax"), users_frame(frames)
        call, wrapper = find_wrapper(libraries, jitted) or (jitted, None)
        owner = owner_of_value(innermost_function(call.function))
        origin = self.origins.of_compiled(jitted.function)
        is_helper = (
            bool(libraries)
            and is_library(owner)
            and not wrapper
            and (origin.is_at_import if origin else not call.runner)
        )
        is_operation = (
            owner in ("jax", "jaxlib")
            and not origin
            and not call.runner
            and not hasattr(call.function, "fun_name")
        ) or (is_helper and _is_small(module))
        is_by_library = origin.is_by_library if origin else bool(libraries)
        is_same_call = origin.users_position == position_of(user) if origin else owner != USER
        passes_static = wrapper and any(
            it is jitted.given.get(key) for key, it in call.given.items() if key in jitted.static
        )
        traits = ["jitted by a library"] * (bool(wrapper or is_by_library) and not passes_static)
        traits += ["made by a library"] * (is_by_library and is_same_call and not wrapper)
        traits += ["outside jit"] * bool(call.runner)
        traits += [f"beside {it}" for it in _BYSTANDERS if it in sys.modules]
        leaves, own = Leaves(self._identities), frames_of_jax(frames)
        through = (wrapper, call.name) if wrapper else library_call(libraries)
        if not is_operation:
            leaves.add_function(call.function, call.options, traits)
        elif functions := functions_given_to(call):
            leaves.add_given_functions(functions)
            through = through or library_call([(it, "jax") for it in reversed(own)])
        form = self._add_arguments(leaves, call, jitted, wrapper, is_operation=is_operation)
        form = transformation_of(own) + form
        found = {
            "function": call.name,
            "library": owner if is_library(owner) else None,
            "is_operation": is_operation,
            "is_made_again": origin.is_made_again if origin and not wrapper else None,
            "form": form or None,
            **({"manner": "sequel"} if call.is_continued else {}),
        }
        place = None if is_operation else definition_of(call.function)
        # Names, shapes and paths describe the model.
        if not self._ir:
            return {**found, "form": salted_digest(f"{form} {place} {origin and origin.place}")}
        through = through or (("jax", call.runner) if call.runner else None)
        return {
            **found,
            "defined_at": place,
            "called_at": line_of(user),
            "through": through,
            "leaves": leaves.all,
        }

    def _add_arguments(
        self,
        leaves: Leaves,
        call: Invocation,
        jitted: Invocation,
        wrapper: str | None,
        *,
        is_operation: bool,
    ) -> str:
        """Gives how each is transformed, if any is."""
        pytrees, form = Pytrees(leaves), ""
        if wrapper:
            dynamic = [it for key, it in jitted.given.items() if key not in jitted.static]
            traced, tree = sys.modules["jax"].tree_util.tree_flatten(dynamic)
            pytrees = Pytrees(leaves, set(map(id, traced)), wrapper)
            add_digest(leaves, wrapper, [tree, *(jitted.given.get(it) for it in jitted.static)])
        count = sum(isinstance(it, int) for it in call.given)
        names = (
            [f"argument {it}" for it in range(count)]
            if is_operation
            else parameter_names(call.function, count)
        )
        for key, value in call.given.items():
            name = key if isinstance(key, str) else names[key]
            if key in call.static:
                if not is_operation:
                    leaves.add_static(name, 0, value)
                continue
            pytrees.add(name, 0, value)
            form += f" {name}: {sorted(pytrees.transformations)}" if pytrees.transformations else ""
            pytrees.transformations.clear()
            if not (is_operation or wrapper or call.runner):
                way = "by keyword" if key == name else "by position"
                leaves.add(f"how {name} is passed", 1, "structure", way, traits=["passing"])
        if not is_operation:
            add_context(leaves)
            leaves.add(
                "jax.clear_caches()",
                0,
                "context",
                self._cleared[1],
                digest=str(self._cleared[0]),
                traits=["cleared"],
            )
        return form


def _is_small(module: Any) -> bool:
    bodies = (
        (block for it in module.body.operations for region in it.regions for block in region.blocks)
        if module
        else ()
    )
    operations = [it for block in bodies for it in block.operations]
    return len(operations) <= _SMALL_HELPER and not any(
        it.operation.name == "stablehlo.while" for it in operations
    )
