"""Commands that people wrote (Snips), and model-labelled home commands, with no training."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.accuracy.cases import Case, answers
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.outside import ROOT, SHARED
from benchmarks.report import Table, share, target, targets
from benchmarks.workload import REFERENCE, short
from fsm_call.batch.evaluate.cases import from_own
from fsm_call.batch.examples import read_examples
from fsm_call.calling.engine import Engine
from fsm_call.judging.decision import ABSTAINING, ACTING

MODELS = (REFERENCE,)
SNIPS, HOME = SHARED / "commands", ROOT / "data" / "home"


def records(folder: Path, name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()]


def cases_in(folder: Path, name: str = "cases") -> list[Case]:
    functions = json.loads((folder / "functions.json").read_text())
    return [
        Case(
            "", row["prompt"], functions, from_own(row["expected"], True), *map(row.get, ("now", "previous", "context"))
        )
        for row in records(folder, name)
    ]


def right(sample: Sequence[Case], calls: Sequence[Any]) -> int:
    return sum(
        bool(call) and case.is_met_by([(call.name, call.parameters)]) for case, call in zip(sample, calls, strict=True)
    )


def argument_f1(sample: Sequence[Case], calls: Sequence[list[tuple[str, Any]]]) -> float:
    """Over the triples of function, parameter and value, without letter case."""

    def triples(name: str, arguments: dict[str, Any]) -> set[tuple[str, str, str]]:
        return {(name, key, str(value).lower().removesuffix(".0")) for key, value in arguments.items()}

    wanted = [triples(case.wanted.given["name"], case.wanted.given["parameters"]) for case in sample]
    found = [triples(*own[0]) if own else set() for own in calls]
    return 2 * sum(map(len, map(set.intersection, wanted, found))) / sum(map(len, wanted + found))


def measure(model: str) -> list[Table]:
    engine, snips, home = keeping_engine(model), cases_in(SNIPS), cases_in(HOME)
    shown = Engine(
        engine.model, engine.calibration, engine.tuning, None, read_examples(records(SNIPS, "examples")[:490])
    )
    dropped = [own.status in ABSTAINING for own in answers(engine, snips, engine.decide)]
    declined = [own.status in ABSTAINING for own in answers(engine, cases_in(SNIPS, "off-topic-cases"), engine.decide)]
    found = {"nothing": [reply.calls[0] for reply in answers(engine, snips, engine.reply)]}
    found["`--examples`, 490"] = [reply.calls[0] for reply in answers(shown, snips, shown.reply)]
    rows, shares = [], []
    for label, calls in found.items():
        names = sum(call.name == case.wanted.calls[0].name for call, case in zip(calls, snips, strict=True))
        rows.append([label, share(names, len(snips)), share(right(snips, calls), len(snips))])
        shares.append(right(snips, calls) / len(snips))
    at_home = answers(engine, home, engine.decide)
    called = [decision.call if decision.status in ACTING else None for decision in at_home]
    goals = [
        target("whole calls, with nothing", shares[0], 0.2),
        target("whole calls, with `--examples`", shares[1], 0.35),
        target("`--decide` with nothing: commands kept", 1 - sum(dropped) / len(dropped), 0.92),
        target(f"off-topic requests declined, of {len(declined)}", sum(declined) / len(declined), 0.95),
        ["home commands that `--decide` calls on", share(sum(map(bool, called)), len(home)), "", ""],
        ["of those, right", share(right(home, called), sum(map(bool, called))), "", ""],
    ]
    header = [f"{short(model)} on {len(snips)} Snips commands, given", "names", "whole calls"]
    return [Table(f"Commands: {short(model)}", header, rows), targets(f"Deciding untaught: {short(model)}", goals)]
