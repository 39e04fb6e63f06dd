"""Kill a run at random moments, resume it each time, and compare its output with an unbroken run's."""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import Table, target, targets
from benchmarks.workload import FUNCTIONS, SMALL, prompts, short

MODELS = (SMALL,)
_KILLS = 20


def measure(model: str) -> list[Table]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "f.json").write_text(json.dumps(FUNCTIONS))
        (folder / "p.json").write_text(json.dumps(prompts(40)))
        command = [sys.executable, "-m", "fsm_call", "run", "--functions_definition", "f.json", "--input", "p.json"]
        command += ["--model", model, "--dtype", "float32", "--resume", "--output", "out.json"]
        output, journal = folder / "out.json", folder / "out.json.journal"

        def finishes(seconds: float | None) -> bool:
            try:  # a timeout sends SIGKILL
                subprocess.run(command, cwd=folder, timeout=seconds, check=True, capture_output=True)
            except subprocess.TimeoutExpired:
                return False
            return True

        began = time.perf_counter()
        finishes(None)
        whole, wanted = time.perf_counter() - began, output.read_text()
        output.write_text("old")
        rng, kills, with_rows, ended, wrong = random.Random(0), 0, 0, 0, 0
        while True:
            if finishes(rng.uniform(0.1, 0.9) * whole if kills < _KILLS else None):
                ended, wrong = ended + 1, wrong + (output.read_text() != wanted)
                output.write_text("old")
                if kills == _KILLS:
                    break
            else:
                kills, wrong = kills + 1, wrong + (output.read_text() not in ("old", wanted))
                with_rows += journal.exists() and journal.read_bytes().count(b"\n") > 1
    what = f"wrong outputs after {kills} kills ({with_rows} with rows in the journal), over {ended} runs of 40 prompts"
    return [targets(f"Kills: {short(model)}", [target(what, wrong, 0, False)])]
