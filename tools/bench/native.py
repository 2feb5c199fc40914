"""The cases that run the command line."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

from tools._shell import output
from tools.bench import inputs, lookups, reports
from tools.bench.measure import (
    WHYMISS,
    Timing,
    best_of,
    jax_hashing,
    peak_megabytes,
    process,
    ratio,
    require,
    require_lookups,
)


def module(runs: int) -> None:
    """71,000 operations, beside JAX's hashing of them"""
    folder = inputs.layers()
    require_lookups(1, folder)
    with jax_hashing(folder / inputs.MODULE) as baseline:
        ours, jax = best_of(4 * runs, process(WHYMISS, "inspect", folder), baseline)
    _show(folder, ours)
    print(f"  JAX: {jax}, which is {ratio(jax, ours)} as long")


def constants(runs: int) -> None:
    """256 MB of constants, beside SHA-256 of the file"""
    folder = inputs.constants(256)
    file = folder / inputs.MODULE
    # Unlike some builds of sha256sum, OpenSSL uses the processor's SHA instructions.
    _beside(runs, folder, 1, "openssl", "dgst", "-sha256", file)
    print(f"  the file is {file.stat().st_size / 1e6:,.0f} MB")


def log(runs: int) -> None:
    """logs beside grep: with unmatched digests, plain, and with "torch" or "JAX" on every line"""
    grep = ("grep", "-c", "-i", "-e", "cache", "-e", "compil")
    _beside(runs, inputs.unmatched_log(), 2000, *grep, inputs.unmatched_log())
    for megabytes, logger in ((500, "train"), (500, "torch_train"), (50, "JAX.train")):
        file = inputs.log(megabytes, logger)
        _beside(runs, file, 4 * megabytes, *grep, file)


def many_logged_compiles(runs: int) -> None:
    """JAX_LOG_COMPILES logs of 100,000 and 1,000,000 compiles, over 500 shapes"""
    timings = []
    for count in (100_000, 1_000_000):
        command = (WHYMISS, "inspect", "--short", inputs.logged_compiles(count))
        if f"compiled {count:,} times" not in output(*command):
            sys.exit(f"{command[-1]} was not read whole.")
        timings += best_of(runs, process(*command))
        peak = peak_megabytes(*command)
        print(f"  {count:,}: {timings[-1]}, {peak:,.0f} MB")
        require(peak, 1000, "MB")
    require(timings[1].processor_ms / timings[0].processor_ms, 13, "times as long")


def growth(runs: int) -> None:
    """each reader and the diff, at one size and at ten times it"""
    sizes: dict[str, tuple[int, Callable[[int], list[str | Path]]]] = {
        "operations as bytecode": (71_000, lambda n: _inspect(inputs.chain(n), 1)),
        "operations as text": (71_000, lambda n: _inspect(inputs.chain(n).with_suffix(".mlir"), 1)),
        "operations, diff": (71_000, lambda n: _diff(inputs.chain(n))),
        "MB of log": (50, lambda n: _inspect(inputs.log(n), 4 * n)),
        "logged lookups, diff": (3100, lambda n: [WHYMISS, "diff", *inputs.two_runs(n)]),
        "ranks": (51, lambda n: _inspect(inputs.ranks(n), n * lookups.LOOKUPS_OF_A_RANK)),
        "captured lookups": (200, lambda n: _inspect(inputs.capture(n), n)),
        "cache entries": (200, lambda n: _inspect(inputs.cache_folder(n), n)),
        "PyTorch/XLA graphs": (1000, lambda n: _inspect(inputs.torch_graphs(n), n)),
        "Catalyst lookups": (2000, lambda n: _report(reports.write_catalyst, n, n)),
        "functions traced twice": (2000, lambda n: _report(reports.write_tracing_misses, n, 0)),
        "listed cache entries": (2000, lambda n: _report(reports.write_listing, n, n)),
        "lines of a script": (20_000, lambda n: _report(reports.write_script, n, 1)),
    }
    for unit, (size, command) in sizes.items():
        commands = [command(size), command(10 * size)]
        small, large = best_of(runs, *(process(*it) for it in commands))
        low, high = (peak_megabytes(*it) for it in commands)
        print(f"  {size:,} {unit}: {small}, {low:,.0f} MB")
        print(f"    ten times that: {large}, {high:,.0f} MB; {ratio(large, small)} as long")


def _inspect(path: Path, lookup_count: int) -> list[str | Path]:
    require_lookups(lookup_count, path)
    return [WHYMISS, "inspect", path]


def _report(write: Callable[[Path, int], None], size: int, lookup_count: int) -> list[str | Path]:
    return _inspect(inputs.report(write, size), lookup_count)


def _diff(folder: Path) -> list[str | Path]:
    return [WHYMISS, "diff", folder, inputs.with_one_constant_changed(folder)]


def _beside(runs: int, path: Path, lookup_count: int, *baseline: str | Path) -> None:
    ours, theirs = best_of(runs, process(*_inspect(path, lookup_count)), process(*baseline))
    _show(path, ours)
    print(f"  {baseline[0]}: {theirs}; whymiss takes {ratio(ours, theirs)} as long")


def _show(path: Path, timing: Timing) -> None:
    print(f"  whymiss on {path.name}: {timing}, {peak_megabytes(WHYMISS, 'inspect', path):,.0f} MB")
