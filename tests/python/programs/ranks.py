"""One of two ranks: python ranks.py PORT RANK"""

import sys
import time
from pathlib import Path

import jax

port, rank = sys.argv[1:]
address = f"127.0.0.1:{port}"
jax.distributed.initialize(
    address, num_processes=2, process_id=int(rank), coordinator_bind_address=address
)


@jax.jit
def step(x):
    return x + 1


# The ranks have one key, so rank 1 would hit if rank 0 wrote first.
jax.devices()
compiled = Path("compiled")
while rank == "0" and not compiled.exists():
    time.sleep(0.05)
step(1.0)
compiled.touch()
