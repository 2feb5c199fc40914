"""Says why a JAX or torch.compile job compiled again, and what that cost.

with whymiss.watch(max_compiles={"train_step": 1}) as seen:
    train()
seen.report

In a notebook, `%load_ext whymiss` answers under each cell that recompiles.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._capture import capture
    from ._notebook import load_ipython_extension, unload_ipython_extension
    from ._watch import Seen, watch

__all__ = ["Seen", "capture", "load_ipython_extension", "unload_ipython_extension", "watch"]
_HOMES = {"Seen": "_watch", "watch": "_watch", "capture": "_capture"}


def __getattr__(name: str) -> Any:
    """pytest imports this package at every start, so nothing is loaded until it is used."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, '_notebook')}"), name)
