"""The published JAX releases, their wheels, and environments that run them."""

from __future__ import annotations

import fcntl
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools import _toolchain
from tools._shell import CACHE

LIST = Path(__file__).with_name("jax_releases.txt")

_JAXLIB_FOR = dict(line.split() for line in LIST.read_text().splitlines()[1:])
JAX = list(_JAXLIB_FOR)
# A few releases came out with no jaxlib of their own.
JAXLIB = [release for release in JAX if _JAXLIB_FOR[release] == release]

_OUR_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

LIBRARIES_NAME = "libraries"
LIBRARIES = (
    "jax==0.10.2 jaxlib==0.10.2 equinox==0.13.8 flax==0.12.8 optax==0.2.9 "
    "orbax-checkpoint==0.12.13 numpyro==0.22.0 keras==3.16.0"
)


def number(release: str) -> tuple[int, ...]:
    return tuple(int(part) for part in release.split("."))


def jaxlib_for(jax: str) -> str:
    return _JAXLIB_FOR.get(jax, jax)


def wheel(package: str, release: str, *target: str) -> Path:
    """A wheel, downloaded on first use. It is for this machine, unless pip is given a `target`."""
    folder = CACHE / "wheels"
    pattern = f"{package}-{release}-*.whl"
    with _locked(folder / f"{package}-{release}.lock"):
        if not any(folder.glob(pattern)):
            download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            options = ["--only-binary=:all:", "--ignore-requires-python", "--dest", str(folder)]
            if package == "jaxlib":
                options += ["--python-version", python_for(release)]
            subprocess.run([*download, *options, *target, f"{package}=={release}"], check=True)
    return next(folder.glob(pattern))


def python_for(jax: str) -> str:
    """Our own version of Python, or the oldest that the release runs on if that is newer."""
    with zipfile.ZipFile(wheel("jax", jax)) as files:
        metadata = files.read(f"jax-{jax}.dist-info/METADATA").decode()
    (oldest,) = re.findall(r"^Requires-Python: >=(\d+\.\d+)", metadata, re.MULTILINE)
    return str(max(oldest, _OUR_PYTHON, key=number))


def interpreter(version: str) -> str:
    """This version of Python, installed on first use. Without conda, uv looks for it."""
    if version == _OUR_PYTHON:
        return sys.executable
    if not (conda := _toolchain.find_conda()):
        return version
    folder = CACHE / "pythons" / version
    with _locked(folder.parent / f"{version}.lock"):
        _toolchain.install_conda_packages(conda, folder, {"python": version})
    return str(folder / "bin" / "python")


def python_with(jax: str, jaxlib: str | None = None, python: str | None = None) -> Path:
    """The interpreter of an environment that has this release, made on first use."""
    jaxlib, python = jaxlib or jaxlib_for(jax), python or python_for(jax)
    packages = [f"jax=={jax}", f"jaxlib=={jaxlib}", "zstandard", "absl-py", *_pins(jaxlib)]
    return environment(f"jax-{jax}-{jaxlib}-python{python}", packages, interpreter(python))


def python_with_libraries() -> Path:
    return environment(LIBRARIES_NAME, LIBRARIES.split(), interpreter("3.12"))


def environment(name: str, packages: list[str], base: str = sys.executable) -> Path:
    """The interpreter of the environment of this name, made from `base` on first use."""
    folder = CACHE / "envs" / name
    python, ready = folder / "bin" / "python", folder / "ready"
    with _locked(folder.parent / f"{name}.lock"):
        if not ready.exists():
            uv = [sys.executable, "-m", "uv", "--quiet"]
            subprocess.run([*uv, "venv", "--clear", "--python", base, folder], check=True)
            subprocess.run([*uv, "pip", "install", "--python", python, *packages], check=True)
            ready.touch()
    return python


def probe(release: str, script: Path, question: str = "") -> str:
    """What a script prints under this release, given the question on standard input."""
    with start_probe(release, script) as process:
        answer, _ = process.communicate(question)
    if process.returncode != 0:
        sys.exit(f"{script.name} failed under JAX {release}, with status {process.returncode}.")
    return answer


@contextmanager
def start_probe(release: str, script: Path) -> Iterator[subprocess.Popen[str]]:
    """Runs a script under this release, in an empty folder, with our modules out of reach."""
    command = [str(python_with(release)), "-I", str(script)]
    # Some probes fork, so they get no pool of threads.
    env, pipe = cpu_environment(OPENBLAS_NUM_THREADS="1"), subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=folder, env=env) as child,
    ):
        yield child


def cpu_environment(**variables: str) -> dict[str, str]:
    """Variables for running JAX on the CPU, with none of the caller's JAX or XLA settings."""
    # Without cached bytecode, compiling JAX's source takes most of a short job's time.
    dropped = ("JAX_", "XLA_", "LIBTPU_", "PYTHONDONTWRITEBYTECODE")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    return {**inherited, "JAX_PLATFORMS": "cpu", **variables}


def _pins(jaxlib: str) -> list[str]:
    """Old releases set no upper bounds, and fail on the NumPy and SciPy that came after them."""
    if number(jaxlib) <= (0, 4, 26):
        return ["numpy<2", "scipy<1.12"]
    if number(jaxlib) < (0, 7):
        return ["numpy<2.1", "scipy<1.15"]
    return []


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
