"""Small apps' commands, and requests that forbid or only mention an action, untaught and learned."""

from collections import Counter
from pathlib import Path

from benchmarks.accuracy.cases import answers
from benchmarks.accuracy.commands import cases_in, records, right
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.accuracy.learning import learned
from benchmarks.outside import ROOT, SHARED
from benchmarks.report import Table, target, targets
from benchmarks.workload import REFERENCE
from fsm_call.calling.engine import Engine
from fsm_call.calling.loading import load_engine
from fsm_call.judging.decision import ACTING

APPS = [SHARED / "restraint" / name for name in ("files", "house")]
FURTHER, UNSEEN = (
    sorted((ROOT / "benchmarks" / "data" / name).iterdir()) for name in ("few_examples", "unseen_few_examples")
)
_COLUMNS = ("mentions that acted, of 100", "commands called rightly, of 100", "called wrongly")


def outcomes(engine: Engine, app: Path) -> Counter[str]:
    sample, counts = cases_in(app), Counter[str]()
    readers = {f["name"] for f in sample[0].functions if f.get("annotations", {}).get("readOnlyHint")}
    for case, decision in zip(sample, answers(engine, sample, engine.decide), strict=True):
        if decision.status in ACTING and case.wanted.calls:
            counts[_COLUMNS[1 if right([case], [decision.call]) else 2]] += 1
        elif decision.status in ACTING:
            counts[_COLUMNS[0]] += decision.name not in readers
    return counts


def taught(app: Path) -> Engine:
    return load_engine(learned(app, records(app, "examples"))[0])


def measure() -> list[Table]:
    untaught = keeping_engine(REFERENCE)
    runs = {
        "unseen, after `learn`": (UNSEEN, taught, 72),
        "further apps, after `learn`": (FURTHER, taught, 72),
        "in view, after `learn`": (APPS, taught, 80),
        "in view, untaught": (APPS, lambda _: untaught, 70),
    }
    rows, goals = [], []
    for label, (apps, engine_for, least) in runs.items():
        counts = sum((outcomes(engine_for(app), app) for app in apps), Counter[str]())
        rows.append([label, *(counts[column] for column in _COLUMNS)])
        for column, goal in zip(_COLUMNS, (2, least, 4), strict=True):
            goals.append(target(f"{label}: {column}", counts[column], goal, goal == least))
    return [Table("Restraint", ["", *_COLUMNS], rows), targets("Restraint targets", goals)]
