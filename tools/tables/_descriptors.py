"""Finds the proto descriptors that are compiled into a jaxlib."""

from __future__ import annotations

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)
from google.protobuf.message import DecodeError

from tools import releases
from tools._shell import CACHE

# A file's descriptor starts with its name, then its package.
_END_OF_NAME = re.compile(rb"\.proto\x12.(?:xla|stream_executor)", re.DOTALL)


def files(jaxlib: str) -> list[FileDescriptorProto]:
    """XLA's proto files in this release."""
    cached = CACHE / "descriptors" / f"{jaxlib}.pb"
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(FileDescriptorSet(file=_scan(library(jaxlib))).SerializeToString())
    return list(FileDescriptorSet.FromString(cached.read_bytes()).file)


def library(jaxlib: str) -> Path:
    """The shared library that holds XLA, which is the package's largest."""
    environment = releases.python_with(jaxlib).parent.parent
    libraries = environment.glob("lib/*/site-packages/jaxlib/**/*.so")
    return max(libraries, key=lambda path: path.stat().st_size)


def definitions(jaxlib: str) -> dict[str, DescriptorProto | EnumDescriptorProto]:
    """Every message and enum by its full name, with each field's presence made explicit."""
    found: dict[str, DescriptorProto | EnumDescriptorProto] = {}

    def add(prefix: str, message: DescriptorProto, syntax: str) -> None:
        name = f"{prefix}.{message.name}"
        found[name] = message
        for field in message.field:
            singular = field.label != field.LABEL_REPEATED
            field.proto3_optional = singular and (
                syntax != "proto3" or field.HasField("oneof_index")
            )
        found.update({f"{name}.{enum.name}": enum for enum in message.enum_type})
        for nested in message.nested_type:
            add(name, nested, syntax)

    for file in files(jaxlib):
        found.update({f".{file.package}.{enum.name}": enum for enum in file.enum_type})
        for message in file.message_type:
            add(f".{file.package}", message, file.syntax)
    return found


def _scan(path: Path) -> Iterator[FileDescriptorProto]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for match in _END_OF_NAME.finditer(data):
            end = match.start() + len(".proto")
            for length in range(len(".proto"), 128):
                if data[end - length - 2 : end - length] == bytes([0x0A, length]):
                    start = end - length - 2
                    try:
                        yield FileDescriptorProto.FromString(data[start : _end(data, start)])
                    except DecodeError:
                        continue
                    break


def _end(data: mmap.mmap, position: int) -> int:
    """A descriptor has no length, but its fields come in order, and a NUL follows it."""
    last = 0
    while (tag := data[position]) >> 3 >= max(last, 1) and tag >> 3 <= 14 and tag & 7 in (0, 2):
        last = tag >> 3
        value, shift = 0, 0
        while True:
            position += 1
            value |= (data[position] & 0x7F) << shift
            shift += 7
            if data[position] < 0x80:
                break
        position += 1 + (value if tag & 7 == 2 else 0)
    return position
