"""The releases of torch whose torch.compile is covered, and environments that run them."""

from __future__ import annotations

import os
from pathlib import Path

from tools import releases

# The first of each minor release. A later patch has the same flags.
TORCH = [f"2.{minor}.0" for minor in range(8, 17)]
NEWEST = TORCH[-1]
TRANSFORMERS = "transformers==5.27.1"


def python_with(release: str = NEWEST) -> Path:
    """About 6 GB for each release, since the wheels need CUDA's libraries even on CPU."""
    packages = [f"torch=={release}", "numpy", "setuptools", TRANSFORMERS]
    return releases.environment(f"torch-{release}", packages, releases.interpreter("3.12"))


def environment(cache: Path, **variables: str) -> dict[str, str]:
    """Ours, less whatever bears on torch.compile."""
    kept = {name: it for name, it in os.environ.items() if not name.startswith("TORCH")}
    return {**kept, "TORCHINDUCTOR_CACHE_DIR": str(cache), "HF_HUB_OFFLINE": "1", **variables}
