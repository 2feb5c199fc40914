"""`python -m whymiss`. A script that `run` is given gets this same Python."""

import os
import sys

from ._command import executable

os.execve(
    executable(), ["whymiss", *sys.argv[1:]], {**os.environ, "WHYMISS_PYTHON": sys.executable}
)
