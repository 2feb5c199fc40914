"""Runs jobs under the capture script, and reads the zip files without whymiss."""

import json
import subprocess
import zipfile
from pathlib import Path

from tools import releases
from tools._captured import SCRIPT, files_in

OLDEST, MIDDLE, NEWEST = "0.4.20", "0.6.0", releases.JAX[-1]


def caching(folder, **variables):
    return releases.cpu_environment(
        JAX_COMPILATION_CACHE_DIR=str(folder / "cache"),
        JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0",
        **variables,
    )


def python(interpreter, folder, *arguments, env=None, **options):
    return subprocess.run(
        [interpreter, *arguments],
        cwd=folder,
        env=env or caching(folder),
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )


def captured(release, folder, *job, env=None):
    result = python(releases.python_with(release), folder, SCRIPT, *job, env=env)
    assert result.returncode == 0, result.stderr
    return Capture(folder / "run.zip")


class Capture:
    def __init__(self, path: Path):
        with zipfile.ZipFile(path) as archive:
            self._stored = archive.namelist()
        self.files = files_in(path)
        self.path = path
        self.manifest = json.loads(self.files["manifest.json"])
        self.errors = [self.files[name] for name in self.files if name.startswith("errors/")]

    def stored(self, file):
        return [name for name in self._stored if name.endswith(f"/{file}")]

    def each(self, file):
        return [json.loads(self.files[name]) for name in self.files if name.endswith(f"/{file}")]

    def keys(self):
        return {lookup["key"] for lookup in self.each("lookup.json")}

    def modules(self):
        return [lookup["module"] for lookup in self.each("lookup.json")]

    def outcomes(self):
        return [(outcome["outcome"], outcome["reason"]) for outcome in self.each("outcome.json")]

    def holds(self, text):
        return any(text.encode() in content for content in self.files.values())
