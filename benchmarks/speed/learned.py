"""A learned folder beside llama.cpp's server with Granite, and from a cold start."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import fsm_call
from benchmarks.accuracy.commands import SNIPS, cases_in
from benchmarks.accuracy.learning import on_snips
from benchmarks.report import Table, target, targets
from benchmarks.servers import gguf_file, llama_server, our_server
from benchmarks.workload import REFERENCE

_THEIR_CASES = 9


def cold_start(folder: Path, prompt: str, **environment: str) -> tuple[float, float]:
    """The median seconds and the peak MiB of a whole process that answers one command."""
    code = "import sys, fsm_call; fsm_call.Decoder(sys.argv[1]).decode(*sys.argv[2:])\n"
    code += "print(open('/proc/self/status').read())"
    command, seconds = [sys.executable, "-P", "-c", code, folder, SNIPS / "functions.json", prompt], []
    for _ in range(6):
        began = time.perf_counter()
        status = subprocess.run(
            command, env=os.environ | environment, check=True, capture_output=True, text=True
        ).stdout
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds[1:]), int(status.partition("VmHWM:")[2].split()[0]) / 1024


def measure() -> list[Table]:
    sample, folder = cases_in(SNIPS), on_snips(490)[0]
    with llama_server(gguf_file(REFERENCE, "Q8_0")) as server:  # its fastest setting; see llama_cpp.py
        theirs = statistics.median(answer.seconds for answer in server.answers(sample[: _THEIR_CASES + 1])[0][1:])
    with our_server(folder) as server:
        served = statistics.median(answer.seconds for answer in server.answers(sample[:100])[0])
    decoder, functions, seconds = fsm_call.Decoder(folder), json.loads((SNIPS / "functions.json").read_text()), []
    for case in sample[:150]:
        began = time.perf_counter()
        decoder.decode(functions, case.prompt)
        seconds.append(time.perf_counter() - began)
    began = time.perf_counter()
    decoder.decode_many(functions, [case.prompt for case in sample[150:]])
    in_a_file, alone = (time.perf_counter() - began) / len(sample[150:]), statistics.median(seconds)
    cold, memory = cold_start(folder, sample[0].prompt)
    rows = [
        target(
            f"llama.cpp's median ({theirs:.2f} s) / ours in the library ({1000 * alone:.1f} ms)", theirs / alone, 500
        ),
        target(f"the same over HTTP ({1000 * served:.1f} ms)", theirs / served, 500),
        target(f"a file's rate ({1 / in_a_file:.0f} commands a second) / that of single ones", alone / in_a_file, 3),
        ["a whole process for one command, s", cold, "", ""],
        ["its peak, MiB", memory, "", ""],
    ]
    return [targets("A learned command", rows)]
