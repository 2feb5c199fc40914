"""The checkout's folders, and running commands in it."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".tools" / "cache"
DIST = ROOT / "dist"
FIXTURES = ROOT / "tests" / "fixtures"
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")


def run(*command: str | Path, cwd: Path = ROOT, env: Mapping[str, str] | None = None) -> None:
    """Shows a command and runs it, with `env` added to ours. If it fails, so does the task."""
    words = [str(word) for word in command]
    print(f"$ {shlex.join(words)}", file=sys.stderr, flush=True)
    status = subprocess.run(words, cwd=cwd, env={**os.environ, **(env or {})}).returncode
    if status != 0:
        sys.exit(f"{Path(words[0]).name} failed with status {status}.")


def output(*command: str | Path, cwd: Path = ROOT) -> str:
    """What a command prints, or nothing if it is missing or fails."""
    try:
        result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    except FileNotFoundError:
        return ""
    return result.stdout.strip() if result.returncode == 0 else ""
