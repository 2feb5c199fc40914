"""Blocks of whymiss.watch(), one after another and in threads."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from unittest import mock

import jax
import numpy as np
import whymiss


def jitted():
    def train_step(tokens):
        return jax.numpy.sin(tokens)

    return jax.jit(train_step)


def failure(work, **conditions):
    try:
        with whymiss.watch(**conditions):
            work()
    except (AssertionError, RuntimeError) as error:
        return str(error)
    return ""


step = jitted()
text = failure(lambda: [step(np.ones(n)) for n in (3, 4)], max_compiles={"train_step": 1})
assert "train_step compiled twice" in text and "tokens: f32[3] → f32[4]" in text, text
assert failure(lambda: step(np.ones(3)), max_compiles={"train_step": 0}) == ""
assert "f32[4] → f32[5]" in failure(lambda: step(np.ones(5)), max_compiles={"train_step": 0})
assert "No function named `typo`" in failure(lambda: None, max_compiles={"typo": 1})
assert failure(lambda: step(np.ones(3)), max_compiles=0) == ""
assert "limit is 0" in failure(lambda: step(np.ones(15)), max_compiles=0)
assert "limit is 0" in failure(lambda: step(np.ones(16)), max_compiles={step: 0})
with mock.patch("whymiss._capture.Archive.add", side_effect=OSError(28, "No space left")):
    assert "block.zip" in failure(lambda: step(np.ones(17)), max_compiles=9)
with mock.patch("whymiss._capture.CompileWriter.start", side_effect=KeyError):
    assert "Cannot tell" in failure(lambda: step(np.ones(18)), max_compiles=9)
assert "no cache directory" in failure(lambda: step(np.ones(6)), expect_hits=True)

with whymiss.watch() as seen, ThreadPoolExecutor() as pool:
    pool.submit(step, np.ones(7)).result()
assert [it["name"] for it in seen.report["functions"]] == ["train_step"]

together = Barrier(2)


def compiles_seen(count):
    with whymiss.watch() as seen:
        together.wait()
        own = jitted()
        for length in range(count):
            own(np.ones(1 + length))
        together.wait()
    return seen.report["functions"][0]["compiles"]


with ThreadPoolExecutor() as pool:
    assert list(pool.map(compiles_seen, [2, 3])) == [2, 3]
