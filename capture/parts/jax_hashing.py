"""The bytes that JAX hashes for a key, taken as it hashes them.

Hashing again would not do: a custom hook, for one, may answer differently each time.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple


class HashedEntry(NamedTuple):
    name: str
    content: bytes
    cumulative: str
    digest: str

    def summary(self) -> dict[str, str]:
        return {"name": self.name, "digest": self.digest, "cumulative": self.cumulative}


class TappedHash:
    """Stands in for the running hash of one key."""

    def __init__(self) -> None:
        self.hash: Any = None
        self.entries: list[HashedEntry] = []
        self._pending: list[bytes] = []

    def update(self, content: bytes) -> None:
        self.hash.update(content)
        self._pending.append(bytes(content))

    def end_entry(self, name: str) -> None:
        content, cumulative = b"".join(self._pending), self.hash.hexdigest()
        # The first entry is the module, which is too large to hash twice.
        digest = hashlib.sha256(content).hexdigest() if self.entries else cumulative
        self.entries.append(HashedEntry(name, content, cumulative, digest))
        self._pending = []

    def entries_of(self, key: str | None) -> list[HashedEntry]:
        """Empty if a release has come to hash in a way that the tap does not see in full."""
        if key is None or (self.entries and key.endswith(self.entries[-1].cumulative)):
            return self.entries
        return []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.hash, name)


class TappedHashlib:
    """Stands in for hashlib in JAX's module. The first hash made for a key is the running one."""

    def __init__(self, original: Any, current_tap: Callable[[], TappedHash | None]) -> None:
        self._original = original
        self._current_tap = current_tap

    def sha256(self, *args: Any, **kwargs: Any) -> Any:
        made = self._original.sha256(*args, **kwargs)
        tap = self._current_tap()
        if tap is None or tap.hash is not None or args:
            return made
        tap.hash = made
        return tap

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)
