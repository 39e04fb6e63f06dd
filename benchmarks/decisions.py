"""Telling commands from other prompts, with weights that never saw the case that they judge."""

import time
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

import fsm_call
from benchmarks.calibrate import BLANK, STIFFNESS, fitting_cases, labelled
from benchmarks.cases import answers, cases
from benchmarks.report import Table, target, targets
from benchmarks.workload import FUNCTIONS, MEDIUM, prompts, short
from fsm_call.batch.answers import Answerer, Settings
from fsm_call.batch.prompts import Record
from fsm_call.decode.deciding import Evidence, gather, weigh
from fsm_call.evaluate.cases import ABSTAINING
from fsm_call.evaluate.fitting import cross_validated
from fsm_call.evaluate.regression import calibration_error

MODELS = (MEDIUM,)
_DEFAULTS = fsm_call.Thresholds()


def _cost(decoder: fsm_call.Decoder) -> float:
    """Of `run --decide` over `run`, on a warm decoder."""
    automaton, seconds = decoder._task(FUNCTIONS).automaton, []
    records = [(number, Record(number, prompt)) for number, prompt in enumerate(prompts(101))]
    for settings in (Settings(), Settings(thresholds=_DEFAULTS)):
        answerer = Answerer(settings, automaton, decoder)
        list(answerer.answers(records[:1]))
        began = time.perf_counter()
        list(answerer.answers(records[1:]))
        seconds.append(time.perf_counter() - began)
    return seconds[1] / seconds[0]


def _live(decoder: fsm_call.Decoder) -> list[dict[str, Any]]:
    """Never fitted on, so the shipped weights judge it. A prompt that fails counts as kept."""
    pipeline = decoder._pipeline
    found = answers(decoder, cases("live_irrelevance"), partial(gather, pipeline, thresholds=_DEFAULTS))
    failed = {"status": "error", "is_command": 1.0}
    return [weigh(e, pipeline.calibration, _DEFAULTS).to_dict() if isinstance(e, Evidence) else failed for e in found]


def measure(model: str) -> list[Table]:
    decoder, samples = fsm_call.Decoder(model), fitting_cases()
    every = labelled(decoder, [case for sample in samples.values() for case in sample])
    judged = zip(cross_validated(every, BLANK, _DEFAULTS, STIFFNESS), every, strict=True)
    groups: dict[str, list[dict[str, Any]]] = {}
    for name, sample in samples.items():
        is_mixed = len({case.wanted.is_command for case in sample}) > 1
        for row, (_, wanted) in islice(judged, len(sample)):
            kind = "" if not is_mixed else ": commands" if wanted.is_command else ": others"
            groups.setdefault(name + kind, []).append(row)
    groups["live_irrelevance"] = _live(decoder)

    chances = {name: np.array([row["is_command"] for row in rows]) for name, rows in groups.items()}
    declined = {name: float(np.mean([row["status"] in ABSTAINING for row in rows])) for name, rows in groups.items()}
    fits, misfits = chances["simple_python"], chances["irrelevance"]
    threshold = np.sort(fits)[len(fits) // 10]
    rejected = {name: float(np.mean(own < threshold)) for name, own in chances.items()}
    error = calibration_error([*fits, *misfits], [True] * len(fits) + [False] * len(misfits))
    goals = [
        target("irrelevance rejected, with 90% of simple_python kept", rejected["irrelevance"], 0.9),
        target("calibration error on those two", error, 0.1, False),
        target("irrelevance declined at the defaults", declined["irrelevance"], 0.8),
        target("simple_python not declined at the defaults", 1 - declined["simple_python"], 0.9),
        target("time of --decide / a plain run", _cost(decoder), 2, False),
    ]
    header = [short(model), "cases", "declined at the defaults", f"`is_command` under {threshold:.2f}"]
    rows = [[name, len(groups[name]), f"{declined[name]:.1%}", f"{rejected[name]:.1%}"] for name in groups]
    return [Table(f"Decisions: {short(model)}", header, rows), targets(f"Decision targets: {short(model)}", goals)]
