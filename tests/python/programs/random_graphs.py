"""Compiles random functions with torch.compile: usage SEED COUNT."""

import random
import sys

import torch

OPERATIONS = [
    "x.sin()",
    "x * {number}",
    "x + torch.tensor({row}, dtype=x.dtype)",
    "x.softmax(-1)",
    "x.relu() - x.mean()",
    "torch.cat([x, x])",
    "x @ x.t() @ x",
    "torch.where(x > {number}, x, -x)",
    # Its values fill several frames of the pickle.
    "x + torch.tensor([{number}] * 9000, dtype=x.dtype).sum()",
]

seed, count = sys.argv[1], int(sys.argv[2])
for index in range(count):
    dice = random.Random(f"{seed} {index}")
    width, names = dice.choice([3, 16, 300]), {"torch": torch}
    blanks = {"number": dice.uniform(-9, 9), "row": [dice.randrange(99) for _ in range(width)]}
    chosen = dice.choices(OPERATIONS, k=dice.randint(1, 5))
    body = "".join(f"    x = {it.format(**blanks)}\n" for it in chosen)
    exec(f"def f{index}(x):\n{body}    return x", names)
    dtype = dice.choice([torch.float32, torch.float64, torch.bfloat16])
    x = torch.ones(dice.choice([2, 7]), width, dtype=dtype, requires_grad=dice.random() < 0.3)
    # A text of 64 KiB or more stands outside any frame.
    torch.compiler.config.cache_key_tag += "é" * dice.choice([0, 0, 0, 200, 40_000])
    result = torch.compile(names[f"f{index}"], dynamic=dice.random() < 0.3)(x)
    if result.requires_grad:
        result.sum().backward()
    torch.compiler.config.cache_key_tag = torch.compiler.config.cache_key_tag.rstrip("é")
