"""Builds the command line, the site in dist/, and the single file dist/whymiss.html."""

from __future__ import annotations

import argparse
import gzip
import sys

from tools import site
from tools._shell import DIST, TARGET, run

MAX_GZIPPED_BYTES = 2_500_000


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev build", description=__doc__)
    parser.add_argument("only", nargs="?", choices=["cli", "site"], help="build only this")
    only = parser.parse_args().only
    if only != "cli":
        build_site()
    if only != "site":
        build_cli()


def build_cli() -> None:
    run("cargo", "fetch", "--locked")
    run("cargo", "build", "--locked", "--release", "-p", "whymiss", env=cli_environment())
    site.refuse_build_paths("whymiss", (TARGET / "release" / "whymiss").read_bytes())


def cli_environment() -> dict[str, str]:
    """With the page for --html, if one has been built."""
    page = DIST / "whymiss.html"
    return {**site.rust_environment(), **({"WHYMISS_PAGE": str(page)} if page.exists() else {})}


def build_site() -> None:
    site.build()
    for path in DIST.rglob("*.*"):
        data = path.read_bytes()
        site.refuse_build_paths(path.name, gzip.decompress(data) if path.suffix == ".bin" else data)
    size = len(gzip.compress((DIST / "whymiss.html").read_bytes()))
    print(f"dist/whymiss.html is {size:,} bytes gzipped, of {MAX_GZIPPED_BYTES:,} allowed.")
    if size > MAX_GZIPPED_BYTES:
        sys.exit("The single file is too large.")


if __name__ == "__main__":
    main()
