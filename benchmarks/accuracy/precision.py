"""What rounding and forced runs do to the calls, on a fixed sample of BFCL's `simple_python`."""

import time
from typing import Any

import fsm_call
from benchmarks.automaton.functions import distinct_cases
from benchmarks.outside import spread
from benchmarks.report import Table
from benchmarks.workload import SMALL, calls_for, retuned, short
from fsm_call.engine.assembly import Engine
from fsm_call.engine.loading import load_engine
from fsm_call.evaluate.matching import Expected

MODELS = (SMALL,)
_CASES = 24


def measure(model: str) -> list[Table]:
    """Three functions share each listing, which makes the run affordable on a CPU without bfloat16."""
    cases = spread(distinct_cases(), _CASES)
    groups = [cases[start : start + 3] for start in range(0, len(cases), 3)]
    expected = [Expected(*next(iter(case["ground_truth"][0].items())), True) for case in cases]

    def run(engine: Engine) -> tuple[list[fsm_call.Call], float]:
        calls = []
        for group in groups:
            tools, requests = [case["tool"] for case in group], [case["question"][0][-1]["content"] for case in group]
            calls += calls_for(engine, tools, requests, max_tokens=96)
        began = time.perf_counter()
        for request in requests:
            calls_for(engine, tools, [request], max_tokens=96)
        return calls, (time.perf_counter() - began) / len(requests)

    exact = load_engine(model, dtype="float32")
    found: dict[str, Any] = {"float32": run(exact), "float32, no forced runs": run(retuned(exact, forced_runs=False))}
    found |= {dtype: run(load_engine(model, dtype=dtype)) for dtype in ("int8", "bfloat16")}
    rows = [
        [
            name,
            sum(wanted.matches(call.name, call.parameters) for call, wanted in zip(calls, expected, strict=True)),
            sum(call != reference for call, reference in zip(calls, found["float32"][0], strict=True)),
            seconds,
        ]
        for name, (calls, seconds) in found.items()
    ]
    return [
        Table(
            f"Precision: {short(model)}", [f"{len(cases)} cases", "right", "unlike float32", "one warm prompt, s"], rows
        )
    ]
