"""Makes the packages in target/packages, and tries each from outside the checkout."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tools import _arguments, _browsers, _toolchain, build, releases, site
from tools._shell import DIST, ROOT, TARGET, output, run

PACKAGES = TARGET / "packages"
PAIR = ROOT / "tests" / "fixtures" / "pairs" / "constant"


def main() -> None:
    names = _arguments.some_of(KINDS, "kind", task="package", about=__doc__)
    PACKAGES.mkdir(parents=True, exist_ok=True)
    for name in names:
        with tempfile.TemporaryDirectory() as outside:
            KINDS[name](Path(outside))
    print(f"Tried: {', '.join(names)}. The packages are in {PACKAGES}.")


def _site(outside: Path) -> None:
    build.build_site()
    archive = shutil.make_archive(str(PACKAGES / f"whymiss-site-{_version()}"), "zip", DIST)
    shutil.unpack_archive(archive, outside)
    _try_in_node("site", SITE=str(outside))


def _wheel(outside: Path) -> None:
    build.build_site()
    for old in PACKAGES.glob("*.whl"):
        old.unlink()
    run("maturin", "build", "--release", "--out", PACKAGES, env=build.cli_environment())
    python = _install_with_pip(outside, *map(str, PACKAGES.glob("*.whl")))
    page = ["--no-mask", "--html", str(outside / "page.html")]
    run(python.with_name("whymiss"), "inspect", PAIR / "a/input", *page)


def _pip_from_git(outside: Path) -> None:
    """Installs what is committed, which may be behind the working tree."""
    run("git", "clone", "--quiet", ROOT, outside / "whymiss")
    _install_with_pip(outside, f"git+{(outside / 'whymiss').as_uri()}")


def _install_with_pip(outside: Path, source: str) -> Path:
    """Tries the command and the module under the newest JAX, and returns their Python."""
    base, python = releases.python_with(releases.JAX[-1]), outside / "venv/bin/python"
    run(base, "-m", "venv", outside / "venv")
    quickly = {"CARGO_TARGET_DIR": str(TARGET / "installs"), "MATURIN_PEP517_ARGS": "--profile dev"}
    others = [f"jax=={releases.JAX[-1]}", "pytest", "ipykernel", "nbclient"]
    run(python, "-m", "pip", "install", "-q", source, *others, env=quickly)
    shutil.copy(ROOT / "tests/package/installed.py", outside)
    shutil.copy(ROOT / "tests/python/programs/notebook.py", outside)
    run(
        python,
        "installed.py",
        cwd=outside,
        env={"PATH": f"{python.parent}{os.pathsep}{os.defpath}"},
    )
    return python


def _npm(outside: Path) -> None:
    package, project = outside / "package", outside / "project"
    shutil.copytree(ROOT / "crates/wasm/npm", package, ignore=shutil.ignore_patterns("core.d.ts"))
    shutil.copy(ROOT / "LICENSE", package)
    manifest = {**json.loads((package / "package.json").read_text()), "version": _version()}
    (package / "package.json").write_text(json.dumps(manifest, indent=2))
    _build_npm_core(package)
    for path in package.iterdir():
        site.refuse_build_paths(path.name, path.read_bytes())
    run("npm", "pack", "--silent", "--pack-destination", PACKAGES, cwd=package)

    project.mkdir()
    archive = PACKAGES / f"whymiss-{_version()}.tgz"
    run("npm", "install", "--silent", "--offline", "--prefix", project, archive, cwd=project)
    _try_in_node("npm", PROJECT=str(project))


def _build_npm_core(package: Path) -> None:
    _toolchain.set_up_web()
    run("cargo", "fetch", "--locked")
    options = ["--target", _toolchain.WASM_TARGET, "--profile", "web", "-p", "whymiss-wasm"]
    run("cargo", "build", "--locked", *options, env=site.wasm_environment())
    wasm = TARGET / _toolchain.WASM_TARGET / "web" / "whymiss_wasm.wasm"
    names = ["--out-name", "core", "--out-dir", str(package)]
    run("wasm-bindgen", "--target", "web", "--no-typescript", *names, wasm)
    run("wasm-opt", "-Os", package / "core_bg.wasm", "-o", package / "core_bg.wasm")


def _crates(outside: Path) -> None:
    published = _published_crates()
    chosen = [f"--package={name}" for name in published]
    # The install below is the verification, and builds each crate only once.
    run("cargo", "package", "--locked", *chosen, "--no-verify", "--allow-dirty")
    folders = {name: outside / f"{name}-{_version()}" for name in published}
    for folder in folders.values():
        crate = shutil.copy(TARGET / "package" / f"{folder.name}.crate", PACKAGES)
        with tarfile.open(crate) as archive:
            archive.extractall(outside, filter="data")
    cli = folders.pop("whymiss")
    patches = [f'--config=patch.crates-io.{name}.path="{path}"' for name, path in folders.items()]
    _install_and_try(outside, "--path", str(cli), *patches)


def _git(outside: Path) -> None:
    """Installs what is committed, which may be behind the working tree."""
    run("git", "clone", "--quiet", ROOT, outside / "whymiss")
    _install_and_try(outside, "--locked", "--git", (outside / "whymiss").as_uri(), "whymiss")


def _install_and_try(outside: Path, *source: str) -> None:
    quickly = ["--debug", "--target-dir", str(TARGET / "installs")]
    run("cargo", "install", "--root", outside, *quickly, *source, cwd=outside)
    for other, expected in (("a", 0), ("b", 1)):
        diff = [f"{outside}/bin/whymiss", "diff", f"{PAIR}/a/input", f"{PAIR}/{other}/input"]
        status = subprocess.run(diff, cwd=outside, stdout=subprocess.DEVNULL).returncode
        if status != expected:
            sys.exit(f"The installed whymiss exits with {status} where {expected} is right.")


def _try_in_node(name: str, **variables: str) -> None:
    _toolchain.set_up_node()
    environment = {"CHROMIUM": _browsers.chromium(), **variables}
    run("node", "--test", f"tests/package/{name}.test.js", env=environment)


def _published_crates() -> list[str]:
    metadata = json.loads(output("cargo", "metadata", "--no-deps", "--format-version=1"))
    return [crate["name"] for crate in metadata["packages"] if crate["publish"] != []]


def _version() -> str:
    return output("cargo", "pkgid", "whymiss").rpartition("@")[2]


KINDS = {
    "site": _site,
    "wheel": _wheel,
    "pip-git": _pip_from_git,
    "npm": _npm,
    "crates": _crates,
    "git": _git,
}

if __name__ == "__main__":
    main()
