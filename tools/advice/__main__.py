from __future__ import annotations

import argparse
import json

from tools import _arguments, advice
from tools._captured import check_each
from tools.advice import trial


def main() -> None:
    trials = trial.load()
    causes = list(dict.fromkeys(it.cause for it in trials.values()))
    parser = argparse.ArgumentParser(prog="./dev advice", description=advice.__doc__)
    parser.add_argument(
        "--no-xla", action="store_true", help="leave out PyTorch/XLA, which installs about 12 GB"
    )
    parser.add_argument("--new", action="store_true", help="leave out those in tried.json")
    options = _arguments.with_names(parser, causes, "cause")
    chosen = [
        name
        for name, it in trials.items()
        if it.cause in options.names and not (options.no_xla and it.is_torch)
    ]
    tried = json.loads(trial.TRIED.read_text())

    def run(name: str) -> str:
        tried.pop(name, None)
        try:
            result = trials[name].run()
            tried[name] = trials[name].record()
        finally:
            kept = {it: tried[it] for it in trials if it in tried}
            trial.TRIED.write_text(json.dumps(kept, indent=1) + "\n")
        return result

    check_each(
        [it for it in chosen if not (options.new and tried.get(it) == trials[it].record())], run
    )


if __name__ == "__main__":
    main()
