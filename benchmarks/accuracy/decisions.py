"""Telling commands from other prompts, on BFCL cases that the shipped weights weren't fitted on."""

import numpy as np

import fsm_call
from benchmarks.accuracy.calibrate import fitting_cases
from benchmarks.accuracy.cases import answers, cases
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.outside import spread
from benchmarks.report import Table, target, targets
from benchmarks.workload import REFERENCE, short
from fsm_call.batch.evaluate.regression import calibration_error
from fsm_call.judging.decision import ABSTAINING

MODELS = (REFERENCE,)


def measure(model: str) -> list[Table]:
    engine, chances, declined = keeping_engine(model), {}, {}
    fitted = {case.id for sample in fitting_cases().values() for case in sample}
    for name in ("simple_python", "irrelevance"):
        found = answers(engine, spread([case for case in cases(name) if case.id not in fitted], 80), engine.decide)
        decisions = [own for own in found if isinstance(own, fsm_call.Decision)]
        chances[name] = [decision.is_command for decision in decisions]
        declined[name] = sum(decision.status in ABSTAINING for decision in decisions) / len(found)
    fits, misfits = chances.values()
    rejected = float(np.mean(np.array(misfits) < sorted(fits)[len(fits) // 10]))
    error = calibration_error([*fits, *misfits], [True] * len(fits) + [False] * len(misfits))
    goals = [
        target("irrelevance rejected with 90% of simple_python kept", rejected, 0.9),
        target("calibration error on those two", error, 0.1, False),
        target("irrelevance declined at the defaults", declined["irrelevance"], 0.8),
        target("simple_python not declined at the defaults", 1 - declined["simple_python"], 0.9),
    ]
    return [targets(f"Decision targets: {short(model)}", goals)]
