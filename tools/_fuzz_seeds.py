"""The inputs that each fuzz target starts from, made from the recorded fixtures."""

from __future__ import annotations

import base64
import gzip
import html
import io
import json
import pickle
import pickletools
import quopri
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tools._shell import FIXTURES

# Past this, a build for fuzzing reads only the lines that hold a trigger.
LONG_START = 8_192


def _paths(*patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in sorted(FIXTURES.glob(pattern))]


def _files(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for path in _paths(*patterns)]


def _records(name: str) -> Iterator[dict[str, str]]:
    return map(json.loads, (FIXTURES / name).read_text().splitlines())


def _bundle(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Several files as one input, which `unbundle` in fuzz/src/lib.rs takes apart."""
    return b"".join(f"\n#file {name}\n".encode() + content for name, content in files)


def _named(paths: Iterable[Path]) -> bytes:
    return _bundle((path.name, path.read_bytes()) for path in paths)


def _flags() -> Iterator[bytes]:
    yield from _files("options/*.debug_options")
    yield from (launch["flags"].encode() for launch in _records("options/launches.jsonl"))


def _topologies() -> Iterator[bytes]:
    documents = _files("keys/*/*/input/topology.json")
    yield from documents
    for record in [*map(json.loads, documents), *_records("options/topologies.jsonl")]:
        yield base64.b64decode(record.get("serialized") or "")


def _logs() -> Iterator[bytes]:
    yield from _files("logs/**/*.log", "logs/*.out")
    for a, b in zip(_files("logs/pairs/*-a.log"), _files("logs/pairs/*-b.log"), strict=True):
        yield _bundle([("a.log", a), ("b/b.log", b)])
        yield _bundle([("rank0.log", a), ("rank1.log", b)])
    log = _files("logs/pairs/profile-version-a.log")[0].decode()
    lines = log.splitlines()
    time = "2026-01-01T10:00:00.5Z"
    for layout in (
        lambda line: json.dumps({"textPayload": line, "timestamp": time}),
        lambda line: f'{time},pod-1,"{line}"',
        lambda line: f"{time} stderr F {line}",
        lambda line: f"\x1b[36m(Worker pid=7, ip=10.0.0.1)\x1b[0m [rank1]: {line}\r",
        lambda line: f"> {line[:70]}\n> {line[70:]}",
    ):
        yield "\n".join(map(layout, lines)).encode()
    yield json.dumps([{"message": line} for line in reversed(lines)], indent=1).encode()
    yield log.encode("utf-16")
    yield ("time,pod,message\n" + "".join(f'{time},pod-1,"{it}"\n' for it in lines)).encode()
    yield "".join(f"---\nlogName: a\ntextPayload: |\n  {it}\n" for it in lines).encode()
    yield b"Content-Transfer-Encoding: quoted-printable\n\n" + quopri.encodestring(log.encode())
    yield ("<pre>" + "<br>".join(map(html.escape, lines))).encode()


def _dumps() -> Iterator[bytes]:
    yield from _files("dumps/*/*.txt", "tracing/*/*.log", "options/*.debug_options")
    yield from _files("captures/train.py", "logs/runs/train.py", "fuzz/*.txt")
    entry = f"jit_step-{'ab' * 32}-cache"
    for text in (
        'A=1\nexport XLA_FLAGS="--xla_dump_to=/tmp/x ${A} \\\n --xla_gpu_autotune_level=0"\n',
        "ENV JAX_ENABLE_X64=1\nenv:\n  - name: XLA_FLAGS\n    value: '--xla_dump_to=x'\n",
        'os.environ["XLA_FLAGS"] += " --a"\njax.config.update("jax_enable_x64", True)\n',
        "jax==0.6.0\njaxlib   0.6.0\nName: libtpu\nVersion: 0.0.13\n",
        f"total 8\n-rw-r--r-- 1 u u 1938 Jan  1 10:00 {entry}\n",
        f"  1938  2026-01-01T10:00:00Z  gs://bucket/cache/{entry}\n",
    ):
        yield text.encode()
        yield f"{' ' * LONG_START}\n{text}".encode()


def _torch_xla() -> Iterator[bytes]:
    for folder in _paths("torch_xla/*/*"):
        yield _named(sorted(folder.iterdir()))


def _json() -> Iterator[bytes]:
    yield from _files("catalyst/*.json")
    yield from (_named([path]) for path in _paths("keys/*/sharded/input/*.json"))
    for capture in _paths("captures/*.zip"):
        with zipfile.ZipFile(capture) as archive:
            names = [name for name in archive.namelist() if "000001" not in name]
            yield _bundle((name, archive.read(name)) for name in names)


def _archives() -> Iterator[bytes]:
    yield from _files("captures/torch*.zip", "captures/cat*.zip", "cache_folders/0.[46].*/*")
    content = b"XLA_FLAGS=--xla_dump_to=/tmp/x\n"
    yield from (gzip.compress(content, mtime=0), zlib.compress(content))
    for layout in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w", format=layout) as archive:
            member = tarfile.TarInfo("long/" * 30 + "env.txt")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        yield packed.getvalue()[:3072]


def _torch_compile() -> Iterator[bytes]:
    yield from _files("torch_compile/recompiles/*.log")
    with zipfile.ZipFile(FIXTURES / "torch_compile" / "captures" / "no-ir.zip") as capture:
        trace = b"".join(capture.read(it) for it in capture.namelist() if it.endswith(".log"))
    # Most of a key is flags, and a few of them are enough.
    trace = re.sub(
        rb'"\[\w+\] inductor_config\w*\[[b-z][^"]*", |"functorch_config": "[^}]*}", ', b"", trace
    )
    yield from (trace[:16_000], _bundle([("a.log", trace[:8_000]), ("b/b.log", trace[:8_000])]))
    components: dict[str, object] = {
        "gm": ("x", 1.5),
        "cache_key_tag": "",
        "inductor_config": {"debug": [True, 2**70]},
    }
    components["autograd_config"] = pickle.dumps({"cse": True, "names": ["a", "a"]}, 2)
    body = b"\x8c\x01m\x8c\x12FxGraphHashDetails\x93)\x81"
    body += pickletools.optimize(pickle.dumps(components, 4))[11:-1] + b"b."
    yield b"\x80\x04\x95" + len(body).to_bytes(8, "little") + body


def _what_if() -> Iterator[bytes]:
    yield from (launch["flags"].encode() for launch in _records("options/launches.jsonl"))
    yield from (_named([path]) for path in _paths("keys/*/sharded/input/topology.json"))
    for name, value in {
        "JAX_ENABLE_X64": "1",
        "JAX_NUM_CPU_DEVICES": "4",
        "LIBTPU_INIT_ARGS": "--xla_tpu_a=1",
        "XLA_USE_BF16": "1",
        "jax_optimization_level": "O1",
        "jax_exec_time_optimization_effort": "0.5",
    }.items():
        yield _bundle([(name, value.encode())])


SEEDS: dict[str, Callable[[], Iterable[bytes]]] = {
    "bytecode": lambda: _files("programs/0.*/*.mlirbc", "keys/*/sharded/input/*.mlirbc"),
    "text_ir": lambda: _files("programs/**/*.mlir", "dumps/text_ir/*"),
    "options": lambda: _files("entries/*.pb", "keys/*/sharded/input/*.pb"),
    "flags": _flags,
    "topology": _topologies,
    "hlo": lambda: _files("entries/hlo/*.pb", "torch_xla/*/*/*.pb"),
    "entries": lambda: _files("entries/*.entry"),
    "logs": _logs,
    "dumps": _dumps,
    "torch_compile": _torch_compile,
    "torch_xla": _torch_xla,
    "json": _json,
    "archives": _archives,
    "what_if": _what_if,
}
