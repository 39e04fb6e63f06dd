"""Telling commands from other prompts, with weights that never saw the case that they judge."""

from collections import defaultdict
from typing import Any

import numpy as np

import fsm_call
from benchmarks.accuracy.calibrate import BLANK, fitting_cases, labelled
from benchmarks.accuracy.cases import Case, answers, cases
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.outside import spread
from benchmarks.report import Table, target, targets
from benchmarks.workload import REFERENCE, short
from fsm_call.batch.evaluate.recalibration import Labelled, cross_validated
from fsm_call.batch.evaluate.regression import calibration_error
from fsm_call.calling.decision import ABSTAINING
from fsm_call.calling.engine import Engine

MODELS = (REFERENCE,)
_SPLITS = 20  # one split alone moves a figure by three points
_DEFAULTS = fsm_call.Thresholds()


def _live(engine: Engine) -> list[dict[str, Any]]:
    """Never fitted on, so the shipped weights judge it. A prompt that fails counts as kept."""
    found = answers(engine, spread(cases("live_irrelevance"), 50), engine.decide)
    return [d.to_dict() if isinstance(d, fsm_call.Decision) else {"status": "error", "is_command": 1.0} for d in found]


def _held_out(samples: dict[str, list[Case]], every: Labelled, seed: int) -> dict[str, list[dict[str, Any]]]:
    """One random split into two folds. A sample with commands and others becomes two groups."""
    order = np.random.default_rng(seed).permutation(len(every))
    rows = cross_validated([every[index] for index in order], BLANK, _DEFAULTS, from_scratch=True)
    judged, groups = (rows[place] for place in np.argsort(order)), defaultdict(list)
    for name, sample in samples.items():
        is_mixed = len({case.wanted.is_command for case in sample}) > 1
        for case in sample:
            kind = "" if not is_mixed else ": commands" if case.wanted.is_command else ": others"
            groups[name + kind].append(next(judged))
    return groups


def _figures(groups: dict[str, list[dict[str, Any]]]) -> dict[str, float]:
    fits, misfits = ([row["is_command"] for row in groups[name]] for name in ("simple_python", "irrelevance"))
    return {
        **{name: float(np.mean([row["status"] in ABSTAINING for row in rows])) for name, rows in groups.items()},
        "rejected": float(np.mean(np.array(misfits) < sorted(fits)[len(fits) // 10])),
        "error": calibration_error([*fits, *misfits], [True] * len(fits) + [False] * len(misfits)),
    }


def measure(model: str) -> list[Table]:
    engine, samples = keeping_engine(model), fitting_cases()
    every = labelled(engine, [case for sample in samples.values() for case in sample])
    live = {"live_irrelevance": _live(engine)}
    splits = [_held_out(samples, every, seed) | live for seed in range(_SPLITS)]
    figures = list(map(_figures, splits))
    mean = {name: float(np.mean([found[name] for found in figures])) for name in figures[0]}
    lowest, *_, highest = sorted(found["rejected"] for found in figures)
    goals = [
        target(
            f"irrelevance rejected with 90% of simple_python kept ({lowest:.2f} to {highest:.2f})",
            mean["rejected"],
            0.9,
        ),
        target("calibration error on those two", mean["error"], 0.1, False),
        target("irrelevance declined at the defaults", mean["irrelevance"], 0.8),
        target("simple_python not declined at the defaults", 1 - mean["simple_python"], 0.9),
    ]
    header = [short(model), "cases", "`not_a_command` or `show_help`"]
    rows = [[name, len(group), f"{mean[name]:.1%}"] for name, group in splits[0].items()]
    return [Table(f"Decisions: {short(model)}", header, rows), targets(f"Decision targets: {short(model)}", goals)]
