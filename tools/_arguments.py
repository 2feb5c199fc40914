"""The command line of a task that takes the names of its parts."""

from __future__ import annotations

import argparse
from collections.abc import Collection


def some_of(known: Collection[str], noun: str, *, task: str, about: str | None) -> list[str]:
    """The parts that were named, or all if none was."""
    parser = argparse.ArgumentParser(prog=f"./dev {task}", description=about)
    names: list[str] = with_names(parser, known, noun).names
    return names


def with_names(
    parser: argparse.ArgumentParser, known: Collection[str], noun: str
) -> argparse.Namespace:
    """The parser's own options, and `names` as `some_of` gives them."""
    parser.add_argument(
        "names", nargs="*", metavar=noun.upper(), help=f"any of: {', '.join(known)}"
    )
    arguments = parser.parse_args()
    arguments.names = arguments.names or list(known)
    if unknown := sorted(set(arguments.names) - set(known)):
        parser.error(f"no such {noun}: {', '.join(unknown)}")
    return arguments
