from __future__ import annotations

import argparse
import sys
from collections.abc import Callable

from tools import _arguments, _toolchain, bench, build
from tools.bench import jobs, measure, native, page, torch_compile

Case = Callable[[int], None]


def _named(*cases: Case) -> dict[str, Case]:
    return {case.__name__.replace("_", "-"): case for case in cases}


NATIVE = _named(
    native.module,
    native.constants,
    native.log,
    native.many_logged_compiles,
    native.growth,
    jobs.many_compiles,
    jobs.large_constants,
    torch_compile.torch_trace,
    torch_compile.torch_start_up,
)
PAGE = _named(
    page.page_module, page.page_diff, page.page_what_if, page.page_lookups, page.page_compiles
)
CASES = {**NATIVE, **PAGE}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=bench.__doc__)
    parser.add_argument("--runs", type=int, default=5, help="take the best of this many")
    parser.add_argument("--no-build", action="store_true", help="measure what was last built")
    arguments = _arguments.with_names(parser, CASES, "case")
    chosen = arguments.names
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if not arguments.no_build:
        _build_for(set(chosen))
    for name in chosen:
        print(f"{name}: {CASES[name].__doc__}", flush=True)
        CASES[name](arguments.runs)
    sys.exit(f"Missed: {'; '.join(measure.MISSED)}." if measure.MISSED else 0)


def _build_for(chosen: set[str]) -> None:
    if chosen & NATIVE.keys():
        build.build_cli()
    if chosen & PAGE.keys():
        _toolchain.set_up_node()
        build.build_site()


if __name__ == "__main__":
    main()
