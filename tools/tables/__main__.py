"""Runs the generators in this package: those named, or all."""

from __future__ import annotations

import importlib
import pkgutil

from tools import _arguments, tables


def main() -> None:
    # A module whose name starts with an underscore serves a generator and is not one itself.
    known = [m.name for m in pkgutil.iter_modules(tables.__path__) if not m.name.startswith("_")]
    for name in _arguments.some_of(known, "table", task="tables", about=tables.__doc__):
        print(f"Generating {name}", flush=True)
        importlib.import_module(f"{tables.__name__}.{name}").main()


if __name__ == "__main__":
    main()
