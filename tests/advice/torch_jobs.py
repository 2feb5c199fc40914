"""The PyTorch/XLA jobs of trials.toml: python train.py JOB [WORD...]. Prints what it counted."""

import sys

import torch
import torch_xla
from torch_xla import runtime
from torch_xla.debug import metrics


def ones(length):
    return torch.ones(int(length)).to(torch_xla.device())


def plain(*lengths):
    for length in lengths or [4]:
        a, b = ones(length), ones(length)
        result = a * b + a
        torch_xla.sync()
        del result


def spmd():
    runtime.use_spmd()
    plain()


def compiled():
    torch.compile(lambda a, b: a * b + a, backend="openxla")(ones(4), ones(4))


def in_place(which):
    a, b = ones(4), ones(4)
    result = a.mul_(b) if which == "yes" else a * b
    torch_xla.sync()
    del result


def initialized():
    runtime.initialize_cache("cache", readonly=False)
    plain()


name, *words = sys.argv[1:] or ["plain"]
globals()[name](*words)
hits = metrics.counter_value("PersistentCacheHit") or 0
compiles, *_ = metrics.metric_data("CompileTime") or [0]
print(f"hits={hits} compiles={compiles} value=None")
