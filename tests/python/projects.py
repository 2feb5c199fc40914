"""A folder with a job in it, and `whymiss` run there."""

import base64
import gzip
import io
import os
import re
import subprocess
import zipfile
import zlib
from contextlib import suppress

from captures import NEWEST, caching

from tools import releases
from tools._captured import WHYMISS

JOB = """\
import os, sys, tempfile, time, jax, numpy as np
fault = os.environ.get("FAULT")
if directory := {"temp": tempfile.mkdtemp(dir="."), "own": "own-cache"}.get(fault):
    jax.config.update("jax_compilation_cache_dir", directory)
seed = time.time() % 1000 if fault == "seed" else 1.0
@jax.jit
def train_step(tokens):
    return jax.numpy.sin(tokens).sum() + seed
for step in range(3):
    train_step(np.ones(4 + step * (fault == "ragged")))
print("trained", *sys.argv[1:], flush=True)
time.sleep(60 * ("wait" in sys.argv))
sys.exit(7 * ("fail" in sys.argv))
"""


class Project:
    def __init__(self, folder, python=None):
        self.folder, self.python = folder, python or releases.python_with(NEWEST)
        self.write("train.py", JOB)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def start(self, *arguments, cached=False, before=(), options=None, **variables):
        env = caching(self.folder) if cached else releases.cpu_environment()
        env["PATH"] = f"{self.python.parent}{os.pathsep}{env['PATH']}"
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [*before, WHYMISS, *arguments],
            cwd=self.folder,
            env={**env, **variables},
            text=True,
            **{**pipes, **(options or {})},
        )

    def whymiss(self, *arguments, **options):
        process = self.start(*arguments, **options)
        return *process.communicate(timeout=300), process.returncode


def unpacked(content):
    """The bytes, and all that base64, zlib, gzip and zip hide in them."""
    inner = []
    for text in re.findall(rb"[\w+/-]{80,}", content):
        with suppress(ValueError):
            inner.append(base64.b64decode(text.replace(b"-", b"+").replace(b"_", b"/") + b"=="))
    for decompress in (gzip.decompress, zlib.decompress):
        with suppress(OSError, EOFError, zlib.error):
            inner.append(decompress(content))
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        inner += [archive.read(name) for name in archive.namelist()]
    return b"\0".join([content, *map(unpacked, filter(None, inner))])
