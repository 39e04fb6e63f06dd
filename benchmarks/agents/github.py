"""Model-labelled requests to GitHub's 114 MCP tools, end to end and one at a time."""

import statistics
import time
from pathlib import Path

import fsm_call
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.commands import records
from benchmarks.outside import SHARED
from benchmarks.report import Table, share
from benchmarks.workload import REFERENCE, short
from fsm_call.batch.evaluate.cases import from_own
from fsm_call.batch.evaluate.matching import equal_but_for_case
from fsm_call.compiler.functions.read import read_functions

MODELS = (REFERENCE,)


def github_cases() -> list[Case]:
    functions = [function.as_tool() for function in read_functions(SHARED / "tools" / "github.json").functions]
    rows = records(Path(__file__).parent.parent / "data", "github_requests")
    return [Case("", row["prompt"], functions, from_own(row["expected"], True)) for row in rows]


def measure(model: str) -> list[Table]:
    decoder, tools = fsm_call.Decoder(model), fsm_call.compile(SHARED / "tools" / "github.json", model)
    rows, seconds, names, covered, whole = (
        records(Path(__file__).parent.parent / "data", "github_requests"),
        [],
        0,
        0,
        0,
    )
    for row in rows:
        began, wanted = time.perf_counter(), row["expected"]["parameters"]
        call = decoder.decode(tools, row["prompt"])
        seconds.append(time.perf_counter() - began)
        if call.name == row["expected"]["name"]:
            names, whole = names + 1, whole + equal_but_for_case(call.parameters, wanted)
            covered += equal_but_for_case({key: call.parameters.get(key) for key in wanted}, wanted)
    header = [short(model), "names", "with every expected value", "and no other", "first prompt, s", "median prompt, s"]
    shares = [share(count, len(rows)) for count in (names, covered, whole)]
    return [Table(f"GitHub: {short(model)}", header, [["114 tools", *shares, seconds[0], statistics.median(seconds)]])]
