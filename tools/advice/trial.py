"""One row of tests/advice/trials.toml, which explains the fields."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import tomllib

from tools import real_torch, releases, torch_releases
from tools._captured import SCRIPT, WHYMISS, Disagreement
from tools._shell import ROOT

FOLDER = ROOT / "tests" / "advice"
TRIED = FOLDER / "tried.json"
TORCH = "torch-xla "
TORCH_COMPILE = "torch "
TABLES: dict[str, dict[str, str]] = {
    "trials.toml": {},
    "torch_compile.toml": {"release": TORCH_COMPILE + torch_releases.NEWEST},
}
JOBS = {TORCH: "torch_jobs.py", TORCH_COMPILE: "torch_compile_jobs.py", "": "jobs.py"}


def load() -> dict[str, Trial]:
    """By a name such as `too-quick`, or `load-failed/2` for a cause's second trial."""
    trials: dict[str, list[Trial]] = {}
    for file, defaults in TABLES.items():
        for cause, rows in tomllib.loads((FOLDER / file).read_text()).items():
            trials.setdefault(cause, []).extend(Trial(cause, **{**defaults, **it}) for it in rows)
    return {
        cause if number == 1 else f"{cause}/{number}": trial
        for cause, rows in trials.items()
        for number, trial in enumerate(rows, 1)
    }


@dataclass(frozen=True)
class Trial:
    cause: str
    runs: str = "job snippet"
    code: str = ""
    cure: str = ""
    about: str = ""
    release: str = releases.JAX[-1]
    other_release: str | None = None
    ask: str = "diff 1.zip 2.zip"
    says: str = ""
    cured: str | None = None
    upgrade: str | None = None
    works: str = "all_hit"
    quick: bool = False

    @property
    def is_torch(self) -> bool:
        return self.release.startswith(TORCH)

    def record(self) -> dict[str, str]:
        """What tried.json keeps once it has passed. The digest shows if the row changes."""
        release = f"JAX {self.release}" if self.release[0].isdigit() else self.release
        digest = hashlib.sha256(repr([it for it in astuple(self) if it]).encode()).hexdigest()[:12]
        fields = {"about": self.about, "code": self.code, "cure": self.cure}
        return {
            "cause": self.cause,
            "release": release.replace(releases.LIBRARIES_NAME, "JAX 0.10.2"),
            "row": digest,
            **{name: it for name, it in fields.items() if it},
        }

    def run(self) -> str:
        """The fault must be there before the advice is followed, and gone after."""
        with tempfile.TemporaryDirectory() as name:
            before, after = Path(name, "before"), Path(name, "after")
            capture = {"CAPTURE": "1"} if ".zip" in self.ask else {}
            if self._works(before, self.runs, self.release, {**capture, "CODE": self.code}):
                raise Disagreement(f"`{self.works}` holds with no advice followed")
            finding = self._finding(before)
            advice = finding["advice"]
            for words in (self.says, self.upgrade or ""):
                if words not in advice:
                    raise Disagreement(f"the advice does not say {words!r}: {advice}")
            printed = {
                "SETTINGS": " ".join(re.findall(r"\b[A-Z][A-Z0-9_]+=[^\s,;]*[^\s,;.]", advice)),
                "PACKAGES": "".join(re.findall(r"`pip install ([^`]+)`", advice)[:1]),
                "COLLECT": finding.get("command") or "",
                "CODE": self.cure or self.code,
            }
            script = self.cured or (
                self.runs if self.upgrade or self.cure else f"use_settings\n{self.runs}"
            )
            release = self.upgrade or self.release
            if self.is_torch and self.upgrade:
                release = TORCH + release
            if not self._works(after, script, release, printed):
                raise Disagreement(f"`{self.works}` fails after: {advice}\n{_output(after)}")
        return f"{self.works} on {release}"

    def _works(self, folder: Path, script: str, release: str, variables: dict[str, str]) -> bool:
        folder.mkdir()
        shutil.copy(SCRIPT, folder)
        shutil.copy(
            FOLDER / next(job for start, job in JOBS.items() if release.startswith(start)),
            folder / "train.py",
        )
        python, env = _environment(release)
        env.update(variables, HOME=str(folder), WHYMISS=str(WHYMISS), TOOLS_PYTHON=sys.executable)
        env.update(PATH=f"{python.parent}:{env['PATH']}", REAL_HOME=str(Path.home()))
        if self.other_release:
            other_python, other_env = _environment(self.other_release)
            env["OTHER"] = str(other_python.parent)
            if self.is_torch:
                env["LD_LIBRARY_PATH"] += f":{other_env['LD_LIBRARY_PATH']}"
        steps = [f". '{FOLDER}/steps.sh'", script, f"if {self.works}; then touch works; fi"]
        command = ["bash", "-ec", "\n".join(steps)]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode != 0:
            raise Disagreement(f"a step failed: {done.stderr[-1000:]}\n{_output(folder)}")
        return (folder / "works").exists()

    def _finding(self, folder: Path) -> Any:
        command = [str(WHYMISS), *self.ask.split(), "--json"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        findings = json.loads(done.stdout)["findings"] if done.stdout else []
        for finding in findings:
            if finding["id"] == self.cause:
                return finding
        found = [f"{finding['id']}: {finding['summary']}" for finding in findings]
        raise Disagreement(f"whymiss {self.ask} found only {found} {done.stderr}")


def _environment(release: str) -> tuple[Path, dict[str, str]]:
    """The interpreter, and the variables under which it caches everything in ./cache."""
    if release.startswith(TORCH):
        python = real_torch.python_with(release.removeprefix(TORCH))
        return python, real_torch.environment(python, Path("cache"))
    if release.startswith(TORCH_COMPILE):
        python = torch_releases.python_with(release.removeprefix(TORCH_COMPILE))
        return python, torch_releases.environment(Path("cache"))
    jax, _, version = release.partition(" on Python ")
    is_bare = release != releases.LIBRARIES_NAME
    python = (
        releases.python_with(jax, python=version or None)
        if is_bare
        else releases.python_with_libraries()
    )
    return python, releases.cpu_environment(
        JAX_COMPILATION_CACHE_DIR="cache", JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0"
    )


def _output(folder: Path) -> str:
    """The end of what the last job wrote."""
    files = [*sorted(folder.glob("*.log"))[-1:], *folder.glob("result")]
    return "".join(file.read_text()[-1500:] for file in files)
