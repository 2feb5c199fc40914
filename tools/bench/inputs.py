"""The benchmark's inputs. Each is made on first use, and kept in target/bench."""

from __future__ import annotations

import shutil
import subprocess
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools import releases
from tools._shell import FIXTURES, TARGET
from tools.bench import graphs, lookups

JAX = "0.12.1"
MODULE = "module.mlirbc"


def layers() -> Path:
    """The inputs of one key, whose module has 71,000 operations."""
    return _kept("layers", _unpack_layers)


def chain(operations: int) -> Path:
    """The same with a longer or shorter module. Its text lies beside it, in a .mlir file."""
    return _with_module(f"chain-{operations}", "chain", str(operations))


def constants(megabytes: int) -> Path:
    return _with_module(f"constants-{megabytes}", "constants", str(megabytes << 20))


def with_one_constant_changed(folder: Path) -> Path:
    def write(path: Path) -> None:
        shutil.copytree(folder, path)
        _run_jax("change", path / MODULE)

    return _kept(f"{folder.name}-changed", write)


def capture(count: int) -> Path:
    return _kept(f"capture-{count}.zip", lambda path: lookups.write_capture(path, count))


def log(megabytes: int, logger: str = "train") -> Path:
    """With four lookups in each megabyte."""
    count, size = 4 * megabytes, megabytes * 10**6
    name = f"{logger}-{megabytes}.log"
    return _kept(name, lambda path: lookups.write_log(path, count, size, logger))


def unmatched_log() -> Path:
    return _kept("unmatched.log", lambda path: lookups.write_unmatched(path, 2000, 500 * 10**6))


def two_runs(count: int) -> list[Path]:
    """Logs with nothing but lookups, all of whose keys differ between the two."""
    return [
        _kept(f"run-{side}-{count}.log", partial(lookups.write_run, count=count, options=side))
        for side in ("a", "b")
    ]


def ranks(count: int) -> Path:
    return _kept(f"ranks-{count}.log", lambda path: lookups.write_ranks(path, count))


def compiles(count: int) -> Path:
    """A log of JAX_LOG_COMPILES, of 40 functions whose shapes keep changing."""

    def write(path: Path) -> None:
        with path.open("w") as log:
            for number in range(count):
                name, types = f"jit(layer_{number % 40})", f"(float32[{number}],)"
                log.write(
                    f"Finished tracing layer_{number % 40} for jit in 0.1 sec\n"
                    f"Compiling {name} with global shapes and types {types}. "
                    "Argument mapping: (UnspecifiedValue,).\n"
                    f"Finished jaxpr to MLIR module conversion {name} in 0.1 sec\n"
                    f"Finished XLA compilation of {name} in 0.5 sec\n"
                )

    return _kept(f"compiles-{count}.log", write)


def torch_graphs(count: int) -> Path:
    return _kept(f"graphs-{count}", lambda path: graphs.write_run(path, count))


def report(write: Callable[[Path, int], None], count: int) -> Path:
    """What one of the functions in `reports` writes."""
    return _kept(f"{write.__name__.removeprefix('write_')}-{count}", lambda it: write(it, count))


def cache_folder(count: int) -> Path:
    """Entries of different names and bytes, which unpack to one recorded executable."""
    entry = min((FIXTURES / "cache_folders" / JAX).iterdir()).read_bytes()

    def write(path: Path) -> None:
        path.mkdir()
        for number in range(count):
            skippable_frame = b"\x50\x2a\x4d\x18\x04\0\0\0" + number.to_bytes(4, "little")
            (path / f"jit_step-{number:064x}-cache").write_bytes(entry + skippable_frame)

    return _kept(f"entries-{count}", write)


def jax_command(*arguments: str | Path) -> list[str | Path]:
    return [releases.python_with(JAX), Path(__file__).with_name("jax_worker.py"), *arguments]


def _run_jax(*arguments: str | Path) -> None:
    subprocess.run(jax_command(*arguments), env=releases.cpu_environment(), check=True)


def _with_module(name: str, task: str, size: str) -> Path:
    def write(path: Path) -> None:
        _unpack_layers(path)
        _run_jax(task, path / MODULE, size)

    return _kept(name, write)


def _unpack_layers(path: Path) -> None:
    with zipfile.ZipFile(FIXTURES / "large" / "layers_240" / "input.zip") as archive:
        archive.extractall(path)


def _kept(name: str, write: Callable[[Path], None]) -> Path:
    path = TARGET / "bench" / name
    if not path.exists():
        # An interrupted run must not leave half an input under the real name.
        unfinished = path.with_suffix(".unfinished")
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(unfinished, ignore_errors=True)
        write(unfinished)
        unfinished.rename(path)
    return path


def logged_compiles(count: int) -> Path:
    def write(path: Path) -> None:
        with path.open("w") as log:
            for number in range(count):
                lead, seconds = (
                    f"WARNING:{lookups.TIME}:jax._src.dispatch:207:",
                    f"0.{number:09} sec",
                )
                types = f"(ShapedArray(float32[8,8]), ShapedArray(int32[{number % 500},8]))"
                log.write(
                    f"{lead} Finished tracing step for jit in {seconds}\n"
                    f"{lead} Compiling jit(step) with global shapes and types {types}. "
                    "Argument mapping: (UnspecifiedValue, UnspecifiedValue).\n"
                    f"{lead} Finished jaxpr to MLIR module conversion jit(step) in {seconds}\n"
                    f"{lead} Finished XLA compilation of jit(step) in {seconds}\n"
                )

    return _kept(f"compiles-{count}.log", write)
