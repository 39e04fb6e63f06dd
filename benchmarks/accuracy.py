"""Whole calls on BFCL, beside transformers with xgrammar on the same model."""

from functools import partial
from typing import Any

import fsm_call
from benchmarks.baseline_calls import baseline_calls
from benchmarks.cases import Case, answers, cases
from benchmarks.outside import spread
from benchmarks.report import Table, target, targets
from benchmarks.workload import LARGE, MEDIUM, short

MODELS = (MEDIUM, LARGE)
_SINGLE = ("simple_python", "multiple", "live_simple")
_MOST_CALLS = 8


def _row(decoder: fsm_call.Decoder, model: str, name: str, sample: list[Case], most: int) -> list[Any]:
    theirs = baseline_calls(model, sample, most > 1)
    ours = [
        [(call.name, call.parameters) for call in calls] if isinstance(calls, list) else []
        for calls in answers(decoder, sample, decoder._pipeline.calls, most)
    ]
    count = partial(map, Case.is_met_by, sample)
    return [name, len(sample), sum(count(theirs)), sum(count(ours))]


def measure(model: str) -> list[Table]:
    decoder, is_large = fsm_call.Decoder(model), model == LARGE
    rows = [_row(decoder, model, name, spread(cases(name), 50 if is_large else None), 1) for name in _SINGLE]
    total, theirs, ours = (sum(row[column] for row in rows) for column in (1, 2, 3))
    rows.append(["those three", total, f"{theirs} ({theirs / total:.1%})", f"{ours} ({ours / total:.1%})"])
    goals = [target("points over the baseline, on those three", 100 * (ours - theirs) / total, 3 if is_large else 10)]
    if not is_large:
        rows.append(_row(decoder, model, "parallel", cases("parallel"), _MOST_CALLS))
        goals.append(target("cases over the baseline, on parallel", rows[-1][3] - rows[-1][2], 1))
    return [
        Table(f"Accuracy: {short(model)}", [short(model), "cases", "baseline", "fsm-call"], rows),
        targets(f"Accuracy targets: {short(model)}", goals),
    ]
