"""A zip file that is whole after every write, so that a killed job leaves a readable one."""

from __future__ import annotations

import contextlib
import io
import struct
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_MAX_16 = 0xFFFF
_MAX_32 = 0xFFFFFFFF
_ZIP64_VERSION = 45
_DEFLATE_VERSION = 20
_DEFLATE = 8
_FIRST_DOS_DATE = 0x21
_SMALLEST_COMPRESSED = 2 << 10
_SAMPLE_SIZE = 64 << 10


class Member(NamedTuple):
    """Compressed once, for any number of archives."""

    name: str
    size: int
    checksum: int
    packed: bytes


def packed(files: Mapping[str, bytes]) -> list[Member]:
    return [Member(name, len(it), zlib.crc32(it), _deflated(it)) for name, it in files.items()]


def _deflated(content: bytes) -> bytes:
    if len(content) < _SMALLEST_COMPRESSED:
        # Setting up a compressor is most of what a small member would cost.
        return struct.pack("<B2H", 1, len(content), len(content) ^ _MAX_16) + content
    level = 1
    if len(content) > 4 * _SAMPLE_SIZE:
        # Weights hardly shrink, and trying takes longer than compiling them.
        sample = content[len(content) // 2 :][:_SAMPLE_SIZE]
        level = int(len(zlib.compress(sample, 1)) < 0.7 * len(sample))
    deflater = zlib.compressobj(level, wbits=-zlib.MAX_WBITS)
    return deflater.compress(content) + deflater.flush()


class Archive:
    """Members, then a gap, then the central directory.

    New members go into the gap and their records onto the directory's end, so a write costs
    only its own size. When the gap runs out, the directory is first copied further on.
    """

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self._records: dict[str, bytes] = {}
        self._members_end = 0
        self._directory_start = 0
        self._directory_end = 0

    def add(self, members: Sequence[Member]) -> None:
        """A member replaces an earlier one of the same name."""
        body = bytearray()
        records = {}
        for member in members:
            header, records[member.name] = _zip_headers(member, self._members_end + len(body))
            body += header
            body += member.packed
        end = self._members_end + len(body)
        replaces = any(name in self._records for name in records)
        if end > self._directory_start:
            self._place_directory(end + 4 * self._directory_size())
        self._write_at(self._members_end, body)
        self._members_end = end
        self._records.update(records)
        if replaces:
            self._place_directory(self._directory_start)
        else:
            self._extend_directory(b"".join(records.values()))

    def close(self) -> None:
        self._place_directory(self._members_end)
        self._file.close()

    def end_early(self, members: Sequence[Member]) -> None:
        """After a failed write. Without room for these, the zip is left visibly cut short."""
        end = self._directory_start = self._directory_end = self._members_end
        with contextlib.suppress(OSError, ValueError), self._file:
            try:
                self._file.truncate(end)
                if self._records:
                    self.add(members)
            except OSError:
                self._file.truncate(end)

    def let_go(self) -> None:
        """Closes a forked process's copy of the file, and writes nothing."""
        with contextlib.suppress(OSError):
            self._file.close()

    def _directory_size(self) -> int:
        return self._directory_end - self._directory_start

    def _place_directory(self, start: int) -> None:
        self._directory_start = self._directory_end = start
        self._extend_directory(b"".join(self._records.values()))
        self._file.truncate()

    def _extend_directory(self, records: bytes) -> None:
        size = self._directory_size() + len(records)
        trailer = _zip_trailer(len(self._records), self._directory_start, size)
        self._write_at(self._directory_end, records + trailer)
        self._directory_end += len(records)

    def _write_at(self, offset: int, content: bytes | bytearray) -> None:
        self._file.seek(offset)
        rest = memoryview(content)
        while rest:
            rest = rest[self._file.write(rest) :]


def first_member(head: bytes) -> bytes:
    """Read from its own header, since a cut zip has no directory. Raises if there is none."""
    name_size, extra_size = struct.unpack_from("<2H", head, 26)
    packed = head[30 + name_size + extra_size :]
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed)


def _zip_headers(member: Member, offset: int) -> tuple[bytes, bytes]:
    """The member's own header, which has its sizes, and its record in the directory."""
    sizes = (len(member.packed), member.size)
    version, extra = _DEFLATE_VERSION, b""
    if max(*sizes, offset) >= _MAX_32:
        version = _ZIP64_VERSION
        extra = struct.pack("<2H3Q", 1, 24, member.size, len(member.packed), offset)
        sizes, offset = (_MAX_32, _MAX_32), _MAX_32
    path = member.name.encode()
    fields = struct.pack("<5H", version, 0, _DEFLATE, 0, _FIRST_DOS_DATE)
    fields += struct.pack("<3I2H", member.checksum, *sizes, len(path), len(extra))
    record = struct.pack("<H", version) + fields + struct.pack("<3H2I", 0, 0, 0, 0, offset)
    return b"PK\3\4" + fields + path + extra, b"PK\1\2" + record + path + extra


def _zip_trailer(count: int, start: int, size: int) -> bytes:
    trailer = b""
    if count >= _MAX_16 or start + size >= _MAX_32:
        versions = (_ZIP64_VERSION, _ZIP64_VERSION)
        trailer += b"PK\6\6" + struct.pack("<Q2H8x4Q", 44, *versions, count, count, size, start)
        trailer += b"PK\6\7" + struct.pack("<4xQI", start + size, 1)
    count, size, start = min(count, _MAX_16), min(size, _MAX_32), min(start, _MAX_32)
    return trailer + b"PK\5\6" + struct.pack("<4x2H2I2x", count, count, size, start)
