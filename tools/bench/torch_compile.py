"""The cases that need real torch, which is about 6 GB."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from pathlib import Path

from tools import _toolchain, torch_releases
from tools._shell import TARGET
from tools.bench import jobs
from tools.bench.measure import WHYMISS, best_of, peak_megabytes, process, ratio, require

TRACE_SIZE = 500_000_000
LANGUAGE_MODEL = """
import torch, transformers
sizes = dict(vocab_size=64, hidden_size=32, intermediate_size=64, num_attention_heads=2)
model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes, num_hidden_layers=4))
model.forward = torch.compile(model.forward)
model.eval().generate(torch.full((1, 5), 7), min_new_tokens=4, max_new_tokens=4)
"""


def torch_trace(runs: int) -> None:
    """a TORCH_TRACE file of 500 MB, beside tlparse"""
    _toolchain.cargo_install("tlparse", "0.4.3")
    trace, pages = _large_trace(), TARGET / "bench" / "tlparse"
    theirs = process(
        "sh", "-c", f'tlparse --no-browser --overwrite -o "{pages}" "{trace}" 2>/dev/null'
    )
    ours, baseline = best_of(runs, process(WHYMISS, "inspect", trace), theirs)
    peak = peak_megabytes(WHYMISS, "inspect", trace)
    print(f"  {ours} in {peak:.0f} MB; tlparse: {baseline}, which is {ratio(baseline, ours)}")
    require(ours.elapsed_ms / baseline.elapsed_ms, 1 / 3, "of tlparse's time")
    require(peak, 300, "MB")


def torch_start_up(runs: int) -> None:
    """a four-layer language model that starts with a warm cache"""
    python = torch_releases.python_with()
    os.environ.update(torch_releases.environment(TARGET / "bench" / "inductor"))
    jobs.compare(runs, [str(python), "-c", LANGUAGE_MODEL], most=1.05, warm_ups=1)


def _large_trace() -> Path:
    """The model's cold start, again and again as other frames."""
    path = TARGET / "bench" / "torch_trace.log"
    if not path.exists():
        with tempfile.TemporaryDirectory() as folder:
            env = torch_releases.environment(Path(folder, "cache"), TORCH_TRACE=f"{folder}/trace")
            subprocess.run(
                [torch_releases.python_with(), "-c", LANGUAGE_MODEL], env=env, check=True
            )
            once = next(Path(folder, "trace").iterdir()).read_text()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w") as file:
            for copy in range(1, TRACE_SIZE // len(once) + 2):
                file.write(re.sub(r'(?<="frame_id": )0', str(copy), once))
    return path
