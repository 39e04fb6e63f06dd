"""Compile time, memory and size beside the peers. Each engine and size gets a process of its own."""

import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fsm_call
from benchmarks import qwen
from benchmarks.automaton import peers
from benchmarks.automaton.functions import function_set
from benchmarks.outside import SHARED
from benchmarks.report import Table, target, targets
from fsm_call.compiler.compiled_file import to_bytes

SIZES = (5, 50, 300, 3000)
_CAP_SECONDS = 40


class Ours:
    def compile(self, functions: peers.Functions) -> Any:
        return fsm_call.compile(functions, qwen.folder(), cache=False)

    def size(self, compiled: Any) -> int | None:
        return len(to_bytes(compiled.__compiled_set__().stored))


ENGINES: dict[str, Any] = {
    "fsm-call": Ours,
    "xgrammar": peers.Xgrammar,
    "llguidance": peers.Llguidance,
    "outlines-core": peers.Outlines,
}


def memory(field: str) -> float:
    """MiB, from Linux's account of this process."""
    return int(Path("/proc/self/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024


def _seconds(action: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def _child(name: str, count: int) -> None:
    """Prints the median time over sets that this process has not seen, and the first one's memory and size."""
    engine = ENGINES[name]()
    is_slow = name == "outlines-core"
    sets = [
        function_set(count, 7 * number, "abcdefg"[number])
        for number in range(1 if is_slow else 3 if count > 300 else 7)
    ]
    if not is_slow:
        engine.compile(function_set(2, 150, "warm"))
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, began = memory("VmRSS"), time.perf_counter()
    compiled = engine.compile(sets[0])
    times, peak = [time.perf_counter() - began], memory("VmHWM") - before
    size = engine.size(compiled) if count <= 50 or name == "fsm-call" else None  # xgrammar takes minutes to write more
    del compiled
    times += [_seconds(engine.compile, functions) for functions in sets[1:]]
    print(json.dumps({"ms": 1000 * statistics.median(times), "memory": peak, "size": size and size / 2**20}))


def _measure(name: str, count: int) -> dict[str, Any] | str:
    command = [sys.executable, "-m", "benchmarks.automaton.compiling", name, str(count)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_CAP_SECONDS)
    except subprocess.TimeoutExpired:
        return f"over {_CAP_SECONDS} s"
    return "failed" if done.returncode else dict(json.loads(done.stdout.splitlines()[-1]))


def _bounds() -> list[list[Any]]:
    def ratio(bounded: dict[str, Any], free: dict[str, Any]) -> float:
        times = [
            [_seconds(Ours().compile, [{"name": f"f{n}", "parameters": {"v": v}}]) for v in (bounded, free)]
            for n in range(21)
        ]
        return statistics.median(pair[0] for pair in times) / statistics.median(pair[1] for pair in times)

    text = {"type": "string"}
    many = {"type": "array", "items": {**text, "maxLength": 200}, "maxItems": 1000}
    return [
        target("maxLength 65,536 / no bound", ratio({**text, "maxLength": 65_536}, text), 3, at_least=False),
        target("1,000 strings of 200 / no bounds", ratio(many, {"type": "array", "items": text}), 3, at_least=False),
    ]


def _real_lists() -> list[Table]:
    paths = sorted((SHARED / "tools").glob("*.json"))
    rounds = [[_seconds(Ours().compile, path) for path in paths] for _ in range(5)]
    times = dict(zip(paths, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    rates = {path.stem: seconds / path.stat().st_size for path, seconds in times.items()}
    rows = [
        target(
            f"{path.stem} ({1000 * times[path]:.0f} ms) / github, per byte",
            rates[path.stem] / rates["github"],
            2,
            False,
        )
        for path in paths
    ]
    return [targets("Real tool lists", rows)] if paths else []


def _loading() -> tuple[Table, list[Any]]:
    with tempfile.TemporaryDirectory() as folder:
        path, compiled = Path(folder, "functions.json"), Path(folder, "functions.fsm")
        path.write_text(json.dumps(function_set(50)))
        command = [sys.executable, "-m", "fsm_call", "compile", str(path), "--model", str(qwen.folder())]
        options: dict[str, Any] = {
            "env": {**os.environ, "FSM_CALL_CACHE": folder},
            "check": True,
            "capture_output": True,
        }
        cold = _seconds(subprocess.run, [*command, "-o", str(compiled)], **options)
        imports = [sys.executable, "-c", "import transformers, torch"]
        pairs = [[_seconds(subprocess.run, run, **options) for run in (command, imports)] for _ in range(5)]
        cached, heavy = (statistics.median(times) for times in zip(*pairs, strict=True))
        loading = statistics.median(_seconds(fsm_call.compile, compiled, qwen.folder()) for _ in range(9))
    rows = [
        ["`fsm-call compile`, empty cache", 1000 * cold],
        ["`fsm-call compile`, cached", 1000 * cached],
        ['`python -c "import transformers, torch"`', 1000 * heavy],
        ["loading and validating the compiled file, in a running process", 1000 * loading],
    ]
    return Table("Commands", ["50 functions", "ms"], rows), target(
        "cached compile / those imports", cached / heavy, 1 / 3, False
    )


def measure() -> list[Table]:
    found: dict[tuple[str, int], Any] = {}
    for count in SIZES:
        for name in ENGINES:
            # Where the last size took over a sixth of the cap, this one, at least six times larger, would pass it.
            last = found.get((name, SIZES[SIZES.index(count) - 1])) if count != SIZES[0] else None
            is_hopeless = isinstance(last, str) or (last and count > 50 and last["ms"] > 1000 * _CAP_SECONDS / 6)
            found[name, count] = "not run" if is_hopeless else _measure(name, count)
    rows = [
        [count, name, *((row, "", "") if isinstance(row, str) else (row["ms"], row["memory"], row["size"] or ""))]
        for (name, count), row in found.items()
    ]

    def ours(count: int, what: str = "ms") -> float:
        return float(found["fsm-call", count][what])

    outlines = found["outlines-core", 50]
    slowest = 1000 * _CAP_SECONDS if isinstance(outlines, str) else outlines["ms"]
    goals = [
        target(f"fsm-call / xgrammar, {n} functions", ours(n) / found["xgrammar", n]["ms"], 1, False) for n in SIZES[:3]
    ]
    goals += [
        target(f"fsm-call / llguidance, {n} functions", ours(n) / found["llguidance", n]["ms"], 1, False)
        for n in SIZES[1:3]
    ]
    goals.append(target("outlines-core / fsm-call, 50 functions", slowest / ours(50), 100))
    goals += [
        target(f"3,000 / 300 functions, {what}", ours(3000, key) / ours(300, key), 12, False)
        for what, key in (("time", "ms"), ("memory", "memory"))
    ]
    commands, start_up = _loading()
    header = ["functions", "engine", "ms", "peak MiB", "file MiB"]
    goals += [*_bounds(), start_up]
    return [Table("Compiling", header, rows), commands, targets("Compile targets", goals), *_real_lists()]


if __name__ == "__main__":
    _child(sys.argv[1], int(sys.argv[2]))
