"""What an app gets from `decide`: commands done, wrong actions and whole conversations, untaught and learned."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.accuracy.cases import answers
from benchmarks.accuracy.commands import cases_in
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.accuracy.learning import learned
from benchmarks.outside import ROOT, SHARED
from benchmarks.report import Table, share
from benchmarks.workload import REFERENCE
from fsm_call.batch.evaluate.conversations import read_conversations, score_conversations
from fsm_call.batch.evaluate.scoring import Share
from fsm_call.batch.evaluate.trust import Outcome, headline
from fsm_call.batch.prompts import Record
from fsm_call.calling.engine import Engine
from fsm_call.calling.loading import load_engine
from fsm_call.calling.request import Options, Request
from fsm_call.values.setting import Place

PLACE = Place("Europe/Berlin", "en_US")
FITTED = sorted((ROOT / "benchmarks" / "data" / "apps").iterdir())
_GROUPS = {
    "unseen": sorted((ROOT / "benchmarks" / "data" / "unseen").glob("*")),
    "in view": [SHARED / "apps" / name for name in ("agenda", "home", "tracker")],
}
_COLUMNS = ("commands done", "actions that were wrong or unasked", "conversations right", "conversations harmed")


def taught(app: Path) -> Engine:
    return load_engine(learned(app, [], app / "sentences.yaml")[0])


def request_of(engine: Engine, app: Path, record: Record) -> Request:
    tools = engine.tools(app / "functions.json")
    request = Request.of_prompt(record.prompt, tools, Options(), record.context, PLACE.at(record.now))
    return replace(request, previous=record.previous)


def figures(engine: Engine, app: Path) -> dict[str, Share]:
    def answer(record: Record) -> dict[str, Any]:
        return {"prompt": record.prompt} | engine.finish(engine.decide(request_of(engine, app, record))).to_dict()

    sample, functions = cases_in(app), engine.tools(app / "functions.json").given.by_name
    decisions = answers(engine, sample, engine.decide, PLACE)
    outcomes = [Outcome(own.to_dict(), case.wanted, functions) for own, case in zip(decisions, sample, strict=True)]
    conversations = read_conversations(str(app / "conversations.jsonl"), True)
    return headline(outcomes) | score_conversations(conversations, answer, functions).figures


def measure() -> list[Table]:
    untaught, rows = keeping_engine(REFERENCE), []
    for group, apps in _GROUPS.items():
        for label, engine_for in (("after `learn`", taught), ("untaught", lambda _: untaught)):
            found = [figures(engine_for(app), app) for app in apps]
            totals = (map(sum, zip(*(own[column] for own in found), strict=True)) for column in _COLUMNS)
            rows.append([f"{group}, {label}", *(share(*total) for total in totals)])
    return [Table("Apps", ["", *_COLUMNS], rows)]
