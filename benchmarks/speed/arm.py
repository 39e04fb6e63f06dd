"""The inner loop of the 8-bit products on Arm, in cycles as `llvm-mca` models them. No Arm CPU runs it."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import llvmlite.binding as llvm

from benchmarks.report import Table, target, targets
from fsm_call.models.kernels import linear
from fsm_call.models.kernels.building import machine_code
from fsm_call.models.kernels.target import Target

_SUFFIX = os.environ.get("LLVM_SUFFIX", "")  # as in llvm-mca-19; before 18 it sees false dependencies on Arm
_CORES = ("apple-m1", "sdot"), ("apple-m2", "smmla"), ("neoverse-n1", "sdot"), ("neoverse-v2", "smmla")
_FEATURES = {"sdot": "+neon,+dotprod", "smmla": "+neon,+dotprod,+i8mm"}


def _output(program: str, *arguments: str, text: str = "") -> str:
    return subprocess.run(
        [program + _SUFFIX, *arguments], input=text, capture_output=True, text=True, check=True
    ).stdout


def inner_loop(core: str, instruction: str) -> list[str]:
    """Of the loops with no branch inside, the one with the most products: that of a whole tile."""
    with tempfile.TemporaryDirectory() as folder:
        code = machine_code(
            linear.multiply, Target("aarch64-unknown-linux-gnu", core, _FEATURES[instruction]), form="int8"
        )
        code.tofile(path := Path(folder, "kernel.o"))
        listing = _output("llvm-objdump", "-d", "--no-show-raw-insn", "--mattr=+dotprod,+i8mm", str(path))
    lines = {int(address, 16): text for address, text in re.findall(r"^\s*([0-9a-f]+):\s+(.*)", listing, re.M)}
    branches = {
        at: int(to[1], 16)
        for at, text in lines.items()
        if (to := re.match(r"(?:b|b\.\w+|[ct]bn?z)\s.*?0x(\w+) <", text))
    }
    loops = [
        [lines[address] for address in range(start, end, 4)]
        for end, start in branches.items()
        if start < end and not any(start <= other < end for other in branches)
    ]
    return max(loops, key=lambda loop: (sum(line.startswith(instruction) for line in loop), len(loop)))


def _cycles(core: str, lines: list[str]) -> float:
    options = "-mtriple=aarch64", f"-mcpu={core}", "-mattr=+dotprod,+i8mm", "-iterations=200"
    return int(re.findall(r"Total Cycles: +(\d+)", _output("llvm-mca", *options, text="\n".join(lines)))[0]) / 200


def measure() -> list[Table]:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    rows = []
    for core, instruction in _CORES:
        loop = inner_loop(core, instruction)
        products, cycles = sum(line.startswith(instruction) for line in loop), _cycles(core, [*loop, "b.ne ."])
        peak = 24 / _cycles(core, [f"{instruction} v{number}.4s, v30.16b, v31.16b" for number in range(24)])
        label = f"{core}: {products} `{instruction}` in {cycles:.0f} cycles / its peak of {peak:.0f} a cycle"
        rows.append(target(label, products / cycles / peak, 0.6))
    return [targets("Arm", rows)]
