"""Runs under JAX: python worker.py, beside the jobs. Prints what JAX itself counted for each."""

from __future__ import annotations

import dataclasses
import importlib
import json
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import whymiss_capture


class Plain:
    pass


class Pair(NamedTuple):
    left: Any
    right: Any


@dataclasses.dataclass(frozen=True)
class Settings:
    first: Any
    second: Any


@dataclasses.dataclass
class Layer:
    weight: Any
    rate: Any


class Node:
    """It gives its children no names, and has an attribute that is no part of the pytree."""

    def __init__(self, value: Any, tag: Any) -> None:
        self.value, self.tag, self.scratch = value, tag, Plain()


def ones(*shape: int) -> Any:
    return np.ones(shape, "float32")


def total(tree: Any) -> Any:
    return sum(jnp.sin(it).sum() for it in jax.tree_util.tree_leaves(tree))


def in_thread(work: Any) -> None:
    with ThreadPoolExecutor() as pool:
        pool.submit(work).result()


def over_devices(function: Any) -> Any:
    home = "jax" if hasattr(jax, "shard_map") else "jax.experimental.shard_map"
    shard_map = importlib.import_module(home).shard_map
    whole = jax.sharding.PartitionSpec()
    mesh = jax.sharding.Mesh(np.array(jax.devices()), ("data",))
    return shard_map(function, mesh=mesh, in_specs=whole, out_specs=whole)


SHARED = Plain()


def main() -> None:
    if hasattr(jax.tree_util, "register_dataclass"):
        jax.tree_util.register_dataclass(Layer, data_fields=["weight"], meta_fields=["rate"])
    else:
        jax.tree_util.register_pytree_node(
            Layer,
            lambda it: ([it.weight], (it.rate,)),
            lambda rate, it: Layer(*it, *rate),
        )
    jax.tree_util.register_pytree_node(
        Node, lambda it: ([it.value], (it.tag,)), lambda tags, values: Node(*values, *tags)
    )
    events: list[str] = []
    jax.monitoring.register_event_duration_secs_listener(
        lambda event, *_, **__: events.append(event)
    )
    counts = {}
    for job in sorted(Path().glob("job*.py")):
        events.clear()
        with whymiss_capture.capture(job.with_suffix(".zip")):
            runpy.run_path(str(job), globals(), "__main__")
        counts[job.stem] = events.count("/jax/core/compile/backend_compile_duration")
    json.dump(counts, sys.stdout)


if __name__ == "__main__":
    main()
