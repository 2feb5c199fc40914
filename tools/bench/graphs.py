"""A PyTorch/XLA run of many graphs, each with the key that its root hash gives."""

from __future__ import annotations

import shutil
from pathlib import Path
from random import Random

from tools._shell import FIXTURES

RECORDED = FIXTURES / "torch_xla" / "2.9.0" / "flag_real"
NODES = 50
# The recorded run's running hash before the roots, and what follows them for two inputs.
BEFORE_ROOTS = 0x21D351450B26268E09103AB3459BDC37
AFTER_ROOTS = [
    0x91F7C6B93BA85A66A99A0DB57E80EA38,
    0xFF83006388F240265265CDE62B29396E,
    0x97136CAD8E149D59C1A402742839698C,
]


def write_run(folder: Path, count: int) -> None:
    folder.mkdir()
    shutil.copy(RECORDED / "config.json", folder)
    heading = (RECORDED / "ir.txt").read_text().partition("Root Hashes")[0]
    with (folder / "ir.txt").open("w") as dump:
        for number in range(count):
            root = Random(number).getrandbits(128) | 1 << 127 | 1 << 63
            dump.write(
                f"{heading}Root Hashes: ({root:x})\n\n## BEGIN_GRAPH\n{_graph(number)}\n\n"
                f"Graph Hash: {_key(root):x}\n\n## END_GRAPH\n\n"
            )


def _graph(number: int) -> str:
    shape = f"f32[{number + 1},3]{{1,0}}"
    calls = ["xla::device_data()"] * 2 + [f"aten::mul(%{n}, %0)" for n in range(1, NODES - 1)]
    nodes = (f"  %{n} = {shape} {call}, xla_shape={shape}" for n, call in enumerate(calls))
    return "IR {\n" + "\n".join(nodes) + ", ROOT=0\n}"


def _key(root: int) -> int:
    state = BEFORE_ROOTS
    for digest in (root, *AFTER_ROOTS):
        mixed = digest * 0x6527D4EB2F165667C5 + 0x9E3779B97F4A7C15 + (state << 6) + (state >> 2)
        state ^= mixed % (1 << 128)
    return state
