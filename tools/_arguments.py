"""The command line of a task that takes only the names of its parts."""

from __future__ import annotations

import argparse
from collections.abc import Collection


def some_of(known: Collection[str], noun: str, *, task: str, about: str | None) -> list[str]:
    """The parts that were named, or all if none was."""
    parser = argparse.ArgumentParser(prog=f"./dev {task}", description=about)
    parser.add_argument(
        "names", nargs="*", metavar=noun.upper(), help=f"any of: {', '.join(known)}"
    )
    names: list[str] = parser.parse_args().names or list(known)
    if unknown := sorted(set(names) - set(known)):
        parser.error(f"no such {noun}: {', '.join(unknown)}")
    return names
