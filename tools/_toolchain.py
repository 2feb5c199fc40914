"""Installs the toolchain into .tools. Each step costs next to nothing once it has been done.

This runs before there is an environment, so it uses the standard library of Python 3.9 alone.
"""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from tools._shell import ROOT, output, run

PREFIX = (ROOT / ".tools").resolve()
CONDA_ENV = PREFIX / "env"
VENV = PREFIX / "venv"
CARGO_HOME = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
WASM_TARGET = "wasm32-unknown-unknown"

_NOTHING_TO_INSTALL_WITH = """\
./dev needs one of these:
  - micromamba, mamba or conda, with which it installs everything else; or
  - rustup with Rust 1.95 or later, Node.js 22 and Python 3.11."""


def set_up_basics() -> Path:
    """Puts Rust and Python on the PATH, and returns the Python that has our packages."""
    # Cargo's own folder comes after conda's, or `cargo clippy` would run rustup's clippy.
    ours = [str(folder / "bin") for folder in (VENV, CONDA_ENV, PREFIX)]
    os.environ["PATH"] = os.pathsep.join([*ours, os.environ["PATH"], str(CARGO_HOME / "bin")])
    _set_up_rust()
    _once_for(ROOT / "tools" / "requirements.txt", VENV, _install_python_packages)
    return VENV / "bin" / "python"


def set_up_web() -> None:
    """Installs what building the page needs beyond the basics."""
    if not CONDA_ENV.exists():
        run("rustup", "target", "add", WASM_TARGET)
        if not shutil.which("trunk"):
            cargo_install("trunk", _conda_pins()["trunk"])
        if not shutil.which("wasm-opt"):
            cargo_install("wasm-opt", "0.116.1")
    version = _locked_version("wasm-bindgen")
    if output("wasm-bindgen", "--version") != f"wasm-bindgen {version}":
        # Unoptimised, it builds in less than half the time and is still quick enough.
        cargo_install("wasm-bindgen-cli", version, "--debug", "--no-default-features")


def set_up_fuzzing() -> None:
    if not shutil.which("cargo-fuzz"):
        cargo_install("cargo-fuzz", "0.13.2", "--debug")


def set_up_node() -> None:
    if not shutil.which("npm"):
        sys.exit(_NOTHING_TO_INSTALL_WITH)
    _once_for(ROOT / "package-lock.json", ROOT / "node_modules", lambda: run("npm", "ci"))


def _set_up_rust() -> None:
    if conda := find_conda():
        install_conda_packages(conda, CONDA_ENV, _conda_pins())
    elif not CONDA_ENV.exists() and not shutil.which("rustup"):
        sys.exit(_NOTHING_TO_INSTALL_WITH)
    if not shutil.which("cc"):
        _use_conda_linker()


def find_conda() -> str | None:
    return next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)


def install_conda_packages(conda: str, prefix: Path, pins: dict[str, str]) -> None:
    installed = prefix / "conda-meta"
    if all(any(installed.glob(f"{name}-{version}[.-]*json")) for name, version in pins.items()):
        return
    verb = "install" if installed.exists() else "create"
    channel = ["--override-channels", "--channel", "conda-forge"]
    specs = [f"{name}={version}" for name, version in pins.items()]
    run(conda, verb, "--yes", "--quiet", "--prefix", prefix, *channel, *specs)


def _conda_pins() -> dict[str, str]:
    return dict(re.findall(r"- ([\w-]+)=(\S+)", (ROOT / "environment.yml").read_text()))


def _use_conda_linker() -> None:
    """Rust links with `cc`. Conda's Rust brings a compiler, under a longer name."""
    compiler = next(CONDA_ENV.glob("bin/*-cc"), None)
    if compiler is None:
        sys.exit("Rust needs a C compiler to link with. Install gcc or clang.")
    (PREFIX / "bin").mkdir(exist_ok=True)
    (PREFIX / "bin" / "cc").symlink_to(compiler)


def _install_python_packages() -> None:
    python = VENV / "bin" / "python"
    if not python.exists():
        run(CONDA_ENV / "bin" / "python" if CONDA_ENV.exists() else sys.executable, "-mvenv", VENV)
    run(python, "-m", "pip", "install", "--quiet", "--requirement", "tools/requirements.txt")


def cargo_install(crate: str, version: str, *options: str) -> None:
    install = ["cargo", "install", "--locked", "--root", str(PREFIX), "--version", version]
    run(*install, *options, crate, env={"CARGO_PROFILE_DEV_DEBUG": "false"})


def _locked_version(crate: str) -> str:
    versions: list[str] = re.findall(
        f'name = "{crate}"\nversion = "(.+)"', (ROOT / "Cargo.lock").read_text()
    )
    return versions[0]


def _once_for(recipe: Path, folder: Path, install: Callable[[], None]) -> None:
    """Installs into `folder`, unless that was last done from this very recipe."""
    stamp = folder / f".installed-{recipe.name}"
    if not stamp.exists() or stamp.read_bytes() != recipe.read_bytes():
        install()
        shutil.copyfile(recipe, stamp)
