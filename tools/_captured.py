"""Runs a job under the capture script, and asks whymiss what it makes of the result."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tools._shell import ROOT, TARGET, run

SCRIPT = ROOT / "capture" / "whymiss_capture.py"
PROGRAMS = ROOT / "tests" / "python" / "programs"
WHYMISS = Path(os.environ.get("WHYMISS", TARGET / "debug" / "whymiss")).absolute()


class Disagreement(Exception):
    """whymiss and the real library differ, or one of them failed."""


def release_parser(task: str, about: str | None, default: list[str]) -> argparse.ArgumentParser:
    """The command line of a task that checks some releases."""
    parser = argparse.ArgumentParser(prog=f"./dev {task}", description=about)
    listed = f"by default: {' '.join(default)}"
    parser.add_argument("releases", nargs="*", metavar="RELEASE", default=default, help=listed)
    return parser


def check_each(cases: Sequence[str], check: Callable[[str], str]) -> None:
    """Prints a line for each case. The task fails if any does."""
    if "WHYMISS" not in os.environ:
        run("cargo", "build", "--quiet", "--bin", "whymiss")
    agreed = 0
    for case in cases:
        try:
            print(f"{case:18} ok: {check(case)}", flush=True)
            agreed += 1
        except Disagreement as error:
            print(f"{case:18} FAILED: {error}", flush=True)
    print(f"{agreed} of {len(cases)} agree.")
    sys.exit(agreed < len(cases))


def run_captured(
    python: Path, capture: Path, job: Iterable[str | Path], env: Mapping[str, str]
) -> str:
    """Runs the job in the capture's folder, and gives what it printed."""
    return output_of([python, SCRIPT, "-o", capture, *job], cwd=capture.parent, env=env)


def files_in(capture: Path) -> dict[str, bytes]:
    """By path, with those that are stored once in every folder that they belong to."""
    with zipfile.ZipFile(capture) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for name in [it for it in files if it.endswith("/same-as.json")]:
        for file, folder in json.loads(files[name])["same_as"].items():
            files[name.replace("same-as.json", file)] = files[f"{folder}/{file}"]
    return dict(sorted(files.items()))


def lookups_in(path: Path, *options: str) -> list[Any]:
    """As `whymiss inspect` reports them."""
    return list(report_of("inspect", path, *options)["lookups"])


def report_of(*arguments: str | Path) -> Any:
    """The JSON report of a command, whatever its verdict."""
    result = subprocess.run([WHYMISS, *arguments, "--json"], capture_output=True, text=True)
    if not result.stdout:
        raise Disagreement(f"whymiss ended with {result.returncode}:\n{result.stderr[-2000:]}")
    return json.loads(result.stdout)


def written_keys(cache: Path) -> set[str]:
    """The keys of the entries in one of JAX's cache folders."""
    names = (file.name for file in cache.glob("jit_*"))
    return {name.removesuffix("-cache") for name in names if not name.endswith("-atime")}


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Disagreement(f"{what}: whymiss has {found}, the library {wanted}")


def output_of(command: list[str | Path], **options: Any) -> str:
    result = subprocess.run(command, capture_output=True, text=True, **options)
    if result.returncode != 0:
        program = Path(command[0]).name
        raise Disagreement(f"{program} ended with {result.returncode}:\n{result.stderr[-2000:]}")
    return str(result.stdout)
