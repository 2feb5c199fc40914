"""The command line."""

from __future__ import annotations

import os
import sys
from typing import Any, NoReturn

from .launch import Launch
from .notices import say
from .outputs import plan_launch
from .workers import make_startup_folder, startup_variables


def main() -> NoReturn:
    launch, job = _parse_command_line(sys.argv[1:])
    _become(job, launch)


def _parse_command_line(words: list[str]) -> tuple[Launch, list[str]]:
    import argparse  # Every worker runs this file as it starts, and needs none of this.

    parser = argparse.ArgumentParser(
        usage="python %(prog)s [-o FILE] [--no-ir] (SCRIPT | -m MODULE | -c CODE) [ARGS...]",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("-o", "--output", default="run.zip", metavar="FILE", help="default run.zip")
    parser.add_argument("--no-ir", action="store_true", help="leave the model out")
    start = _start_of_job(words)
    options = parser.parse_args(words[:start])
    job = words[start + 1 :] if words[start : start + 1] == ["--"] else words[start:]
    if not job:
        parser.error("name the script or module to run")
    if sys.flags.ignore_environment or sys.flags.no_site:
        parser.error("python's -E, -I and -S shut this script out; use capture() in the job")
    try:
        return plan_launch(options.output, ir=not options.no_ir), job
    except FileExistsError as refusal:
        parser.error(str(refusal))


def _start_of_job(words: list[str]) -> int:
    """What follows is the job's own, even where it looks like an option of ours."""
    index = 0
    while index < len(words):
        word = words[index]
        if word in ("-", "--") or word.startswith(("-m", "-c")) or not word.startswith("-"):
            break
        index += 2 if word in ("-o", "--output") else 1
    return index


def _become(job: list[str], launch: Launch) -> NoReturn:
    """Replaces this process with a plain `python SCRIPT ARGS`.

    Running the script from here would put our frames under its own, and JAX can hash the stack.
    This way its arguments, signals, tracebacks and exit status are also what they would have been.
    """
    import subprocess

    private: Any = subprocess
    flags = private._args_from_interpreter_flags()
    if getattr(sys.stdout, "write_through", False):
        flags.append("-u")
    command = [sys.executable, *flags, *job]
    try:
        os.environ.update(startup_variables(launch, make_startup_folder(launch)))
    except OSError as error:
        say(
            f"cannot write temporary files: {error.strerror}. The job goes on, but is not recorded."
        )
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


if __name__ == "__main__":
    main()
