"""Real requests with dates, times and numbers: whole calls, missing values and follow-ups, untaught and learned."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.accuracy.cases import Case, answers
from benchmarks.accuracy.commands import cases_in, records, right
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.accuracy.learning import learned
from benchmarks.outside import SHARED
from benchmarks.report import Table, share, target, targets
from benchmarks.workload import REFERENCE
from fsm_call.calling.engine import Engine
from fsm_call.calling.loading import load_engine
from fsm_call.judging.decision import ABSTAINING, ACTING

REQUESTS = SHARED / "requests"


def _schema(case: Case) -> dict[str, Any]:
    (function,) = (function for function in case.functions if function["name"] == case.wanted.given["name"])
    return dict(function["parameters"])


def moments_right(sample: Sequence[Case], calls: Sequence[Any]) -> list[tuple[bool, bool]]:
    """For each expected date and time: whether the call has it under its name, and is to the right function too."""
    return [
        (is_there := call.parameters.get(key) == value, is_there and call.name == case.wanted.given["name"])
        for case, call in zip(sample, calls, strict=True)
        for key, value in case.wanted.given["parameters"].items()
        if key.endswith(("date", "time"))
    ]


def calls_row(label: str, engine: Engine) -> tuple[list[Any], float, float, float]:
    """And the shares of whole calls, of dates and times, and of cases that needed the language model."""
    sample = cases_in(REQUESTS)
    replies = answers(engine, sample, engine.reply)
    calls, helped = [reply.calls[0] for reply in replies], sum(bool(reply.prompt_tokens) for reply in replies)
    whole, moments = right(sample, calls), moments_right(sample, calls)
    found, placed = map(sum, zip(*moments, strict=True))
    row = [label, share(whole, len(sample)), share(found, len(moments)), share(placed, len(moments)), helped]
    return row, whole / len(sample), found / len(moments), helped / len(sample)


def dialogue_goals(folder: Path) -> list[list[Any]]:
    engine, functions = load_engine(folder), json.loads((REQUESTS / "functions-required.json").read_text())
    cases, replies = (
        [case._replace(functions=functions) for case in cases_in(REQUESTS, name)] for name in ("cases", "follow-ups")
    )
    lacking = [set(_schema(case).get("required", ())) - case.wanted.given["parameters"].keys() for case in cases]
    asked = [pair for pair in zip(answers(engine, cases, engine.decide), lacking, strict=True) if pair[1]]
    named = sum(set(decision.missing) == keys for decision, keys in asked)
    called = sum(decision.status in ACTING for decision, _ in asked)
    answered = right(replies, [decision.call for decision in answers(engine, replies, engine.decide)])
    return [
        target(f"`missing` is exactly right, of {len(asked)} incomplete requests", named / len(asked), 0.85),
        target("they get the status `call`", called / len(asked), 0.01, False),
        target(f"follow-ups that are wholly right, of {len(replies)}", answered / len(replies), 0.8),
    ]


def measure() -> list[Table]:
    engine, examples = keeping_engine(REFERENCE), records(REQUESTS, "examples")
    few, every = (learned(REQUESTS, examples[:count])[0] for count in (460, 2000))
    found = [calls_row("nothing", engine)]
    found += [calls_row(f"`learn`, {n} examples", load_engine(f)) for n, f in (("460", few), ("2,000", every))]
    kept = [decision.status not in ABSTAINING for decision in answers(engine, cases_in(REQUESTS), engine.decide)]
    goals = [
        target("untaught: whole calls", found[0][1], 0.5),
        target("dates and times", found[0][2], 0.85),
        target("460 examples: whole calls", found[1][1], 0.83),
        target("2,000 examples: whole calls", found[2][1], 0.88),
        target("dates and times", found[2][2], 0.92),
        target("cases that needed the language model", found[2][3], 0.03, False),
        target("untaught `--decide`: commands kept", sum(kept) / len(kept), 0.92),
    ]
    header = [
        "given",
        "whole calls",
        "dates and times",
        "and in the right function",
        "cases that needed the language model",
    ]
    return [
        Table("Requests", header, [row for row, *_ in found]),
        targets("Requests targets", goals),
        targets("Dialogue", dialogue_goals(every)),
    ]
