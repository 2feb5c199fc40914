"""Runs the formatters, linters, type checks and tests: every stage, or those named."""

from __future__ import annotations

import time

from tools import _arguments, _browsers, _toolchain, build
from tools._shell import ROOT, TARGET, run

NODE_BIN = ROOT / "node_modules" / ".bin"


def main() -> None:
    for name in _arguments.some_of(STAGES, "stage", task="test", about=__doc__):
        start = time.monotonic()
        STAGES[name]()
        print(f"Stage {name} passed in {time.monotonic() - start:.0f} s.\n", flush=True)


def _format() -> None:
    run("cargo", "fmt", "--all", "--check")
    run("cargo", "fmt", "--check", cwd=ROOT / "fuzz")
    run("ruff", "format", "--check")


def _lint() -> None:
    run("ruff", "check")
    run("mypy")
    _toolchain.set_up_node()
    run(NODE_BIN / "biome", "ci", "--error-on-warnings")
    run(NODE_BIN / "tsc")


def _clippy() -> None:
    clippy, strictly = ["cargo", "clippy", "--locked"], ["--", "-D", "warnings"]
    run(*clippy, "--all-targets", *strictly)
    # Nothing is linked, so naming any libFuzzer saves building the real one.
    no_fuzzer = {"CUSTOM_LIBFUZZER_PATH": "./libnone.a"}
    run("cargo", "clippy", *strictly, cwd=ROOT / "fuzz", env=no_fuzzer)
    _toolchain.set_up_web()
    in_browsers = [
        "--target",
        _toolchain.WASM_TARGET,
        *(f"-pwhymiss-{name}" for name in ("web", "wasm", "unpack")),
    ]
    run(*clippy, *in_browsers, *strictly)


def _rust() -> None:
    run("cargo", "test", "--locked", "--workspace", "--exclude", "whymiss-wasm")


def _python() -> None:
    run("cargo", "build", "--locked", "--bin", "whymiss")
    whymiss = {"WHYMISS": str(TARGET / "debug" / "whymiss")}
    run(
        "pytest",
        "--numprocesses=auto",
        "--maxprocesses=4",
        "--dist=loadgroup",
        ROOT / "tests" / "python",
        env=whymiss,
    )


def _browser() -> None:
    _toolchain.set_up_node()
    browsers = {"CHROMIUM": _browsers.chromium(), "FIREFOX": _browsers.firefox() or ""}
    build.build_site()
    run("cargo", "build", "--locked", "--bin", "whymiss")
    tests = sorted((ROOT / "tests" / "browser").glob("*.test.js"))
    run("node", "--test", "--test-concurrency=3", *tests, env=browsers)


STAGES = {
    "format": _format,
    "lint": _lint,
    "clippy": _clippy,
    "rust": _rust,
    "python": _python,
    "browser": _browser,
}

if __name__ == "__main__":
    main()
