"""What `learn` reaches from sentence templates, with no real example and with a few."""

import json
from pathlib import Path
from typing import Any

from benchmarks.accuracy.cases import answers
from benchmarks.accuracy.commands import SNIPS, cases_in, records, right
from benchmarks.accuracy.learning import learned
from benchmarks.accuracy.requests import REQUESTS
from benchmarks.outside import DOWNLOADS, SHARED
from benchmarks.report import Table, share, target, targets
from fsm_call.calling.loading import load_engine


def converted(data: Path) -> Path:
    """The shared draft in hassil's format. Dates and times lose their lists, since they need none."""
    intents = {}
    for name, draft in json.loads((SHARED / "sentences" / f"{data.name}.json").read_text()).items():
        lists = {
            key: {"values": values}
            for key, values in draft["values"].items()
            if not any(isinstance(value, dict) and value["out"] in ("DATE", "TIME") for value in values)
        }
        intents[name] = {"data": [{"sentences": draft["sentences"], "lists": lists}]}
    (path := DOWNLOADS / f"sentences-{data.name}.json").write_text(
        json.dumps({"language": "en", "intents": intents}, indent=1)
    )
    return path


def measure() -> list[Table]:
    few, rows, goals = records(SNIPS, "examples")[:70], list[list[Any]](), []
    for label, data, examples, goal in (
        ("Snips, templates alone", SNIPS, [], 0.77),
        ("requests, templates alone", REQUESTS, [], 0.8),
        ("Snips, templates and 70 examples", SNIPS, few, 0.84),
    ):
        folder, minutes = learned(data, examples, converted(data))
        engine, sample = load_engine(folder), cases_in(data)
        count = right(sample, [reply.calls[0] for reply in answers(engine, sample, engine.reply)])
        rows.append([label, minutes, share(count, len(sample)), (folder / ".figure").read_text()])
        goals += [target(label, count / len(sample), goal), target("minutes", minutes, 10, False)]
    return [
        Table("Templates", ["given", "minutes", "whole calls", "`learn`'s own figure"], rows),
        targets("Templates targets", goals),
    ]
