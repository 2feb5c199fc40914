"""Runs a trial's `code` or `cure` under torch.compile, and prints torch's own counts."""

import os
import runpy

import torch
from torch._dynamo.utils import counters

with open("job.py", "w") as file:
    file.write(os.environ["CODE"])
runpy.run_path("job.py", {"torch": torch, "os": os}, "__main__")
traces, hits = counters["stats"]["unique_graphs"], counters["aot_autograd"]["autograd_cache_hit"]
print(f"hits={hits} compiles={traces - hits} traces={traces} value=None")
