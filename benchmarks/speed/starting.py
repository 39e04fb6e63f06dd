"""What a command costs before its first pass: with warm caches, and on the first run."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from benchmarks.outside import ROOT
from benchmarks.report import Table, target, targets
from benchmarks.workload import REFERENCE, short

MODELS = (REFERENCE,)
_IMPORTS = "import torch; from transformers import AutoModelForCausalLM, AutoTokenizer, GraniteMoeHybridForCausalLM"


def _seconds(*arguments: str, **environment: str) -> float:
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, env=os.environ | environment, check=True, capture_output=True
    )
    return time.perf_counter() - began


def measure(model: str) -> list[Table]:
    command = "-m", "fsm_call", "run", "Set a timer for 12 minutes", "--model", model
    with tempfile.TemporaryDirectory() as folder:
        caches = {"FSM_CALL_CACHE": f"{folder}/tables", "NUMBA_CACHE_DIR": f"{folder}/kernels"}
        first = _seconds(*command, **caches)
        pairs = [(_seconds(*command, **caches), _seconds("-c", _IMPORTS)) for _ in range(7)]
    warm, imports = map(statistics.median, zip(*pairs, strict=True))
    rows = [
        target(f"a warm `run` ({warm:.2f} s) / importing torch and transformers", warm / imports, 0.5, False),
        ["the first `run`, which builds the kernels and packs the weights, s", first, "", ""],
    ]
    return [targets(f"Starting: {short(model)}", rows)]
