"""A JAX program as bytecode and as text."""

from __future__ import annotations

import contextlib
import hashlib
import io
import sys
from collections.abc import Iterator
from typing import Any

# Constants are twice their size as text, so a large module is printed without its large ones.
_MAX_BYTECODE_PRINTED_WHOLE = 4 << 20
_MAX_ELEMENTS_PRINTED = 1024
_MAX_BYTECODE_ALWAYS_PRINTED = 16 << 10
_MAX_OPERATIONS_OUTLINED = 100_000
_NEWEST_KNOWN_RELEASE = (0, 12, 2)


def module_name(module: Any) -> str:
    return str(module.operation.attributes["sym_name"]).strip('"')


def module_bytecode(module: Any) -> bytes:
    output = io.BytesIO()
    module.operation.write_bytecode(file=output)
    return output.getvalue()


def is_known_release() -> bool:
    return bool(sys.modules["jax"].__version_info__[:3] <= _NEWEST_KNOWN_RELEASE)


def is_worth_printing(bytecode_size: int) -> bool:
    """Printing a large module is slow, and needless where whymiss can read its bytecode."""
    return not is_known_release() or bytecode_size <= _MAX_BYTECODE_ALWAYS_PRINTED


def module_text(module: Any, bytecode_size: int) -> bytes:
    """Text can be compared even when the release is too new for whymiss to read its bytecode."""
    limit = None if bytecode_size <= _MAX_BYTECODE_PRINTED_WHOLE else _MAX_ELEMENTS_PRINTED
    return _printed(module.operation, limit)


def module_outline(module: Any) -> bytes | None:
    """The text, with a digest in place of each large constant. None if even that is very long."""
    with module.context:
        copy = module.operation.clone(ip=False)
        for count, operation in enumerate(_operations(copy)):
            if count > _MAX_OPERATIONS_OUTLINED:
                return None
            if operation.name == "stablehlo.constant":
                # One whose type Python has no buffer for is left to the printer, with no digest.
                with contextlib.suppress(BufferError, TypeError, ValueError):
                    _replace_by_digest(operation)
        return _printed(copy.operation, _MAX_ELEMENTS_PRINTED)


def _replace_by_digest(constant: Any) -> None:
    ir = sys.modules["jaxlib.mlir.ir"]
    value = ir.DenseElementsAttr(constant.attributes["value"])
    if len(value) > _MAX_ELEMENTS_PRINTED and not value.is_splat:
        digest = hashlib.sha256(memoryview(value)).hexdigest()[:16]
        text = f"dense_resource<sha256_{digest}> : {value.type}"
        constant.attributes["value"] = ir.Attribute.parse(text)


def _operations(parent: Any) -> Iterator[Any]:
    for region in parent.regions:
        for block in region.blocks:
            for child in block.operations:
                yield child.operation
                yield from _operations(child)


def _printed(operation: Any, most_elements: int | None) -> bytes:
    text: bytes = operation.get_asm(
        binary=True, enable_debug_info=True, large_elements_limit=most_elements
    )
    return text
