"""Which schemas each engine compiles, and whether it then takes the valid values and no others."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import fsm_call
from benchmarks.automaton.schemas import FOLDER, SETS, cases
from benchmarks.report import Table

Judge = Callable[[dict[str, Any]], Callable[[str], bool] | None]  # None for a schema that it refuses
VERDICTS = ("pass", "refused", "rejects valid", "accepts invalid")


def ours(model: Any) -> Judge:
    def judge(parameters: dict[str, Any]) -> Callable[[str], bool] | None:
        try:
            return fsm_call.compile([{"name": "f", "parameters": parameters}], model, cache=False).accepts
        except fsm_call.InputError:
            return None

    return judge


def tally(name: str, judge: Judge) -> Counter[str]:
    return Counter(case.verdict(accepts) if (accepts := judge(case.parameters)) else "refused" for case in cases(name))


def measure() -> list[Table]:
    from benchmarks import qwen
    from benchmarks.automaton import peers

    if not FOLDER.is_dir():
        return []
    judges = {
        "fsm-call": ours(qwen.folder()),
        "xgrammar": peers.Xgrammar().judge,
        "llguidance": peers.Llguidance().judge,
    }
    rows = []
    for name in SETS:
        for engine, judge in judges.items():
            found = tally(name, judge)
            rows.append(
                [name, engine, *(found[verdict] for verdict in VERDICTS), f"{found['pass'] / found.total():.1%}"]
            )
    return [Table("Conformance", ["set", "engine", *VERDICTS, "passing"], rows)]
