"""What each of the language model's second opinions is worth to `--decide`, with the weights refitted without it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from benchmarks.accuracy.calibrate import BLANK, fitting_cases, labelled
from benchmarks.accuracy.commands import SNIPS, cases_in
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.accuracy.requests import REQUESTS
from benchmarks.report import Table
from benchmarks.workload import REFERENCE
from fsm_call.batch.evaluate.recalibration import Labelled, refit
from fsm_call.calling.signals import Signals

_KEPT = 0.92


def _without(name: str) -> Callable[[Signals], Signals]:
    return lambda signals: replace(signals, opinions=signals.opinions and signals.opinions._replace(**{name: 0.0}))


_CHANGES: dict[str, Callable[[Signals], Signals]] = {
    "nothing": lambda signals: signals,
    "its own choice to call": lambda signals: replace(signals, own_choice=0.0),
    "its preference over catch-alls": _without("preference"),
    "the request's likelihood": _without("likelihood"),
    "all three": lambda signals: replace(signals, own_choice=None),
}


def table(fitting: Labelled, sets: Mapping[str, tuple[Labelled, Labelled]]) -> Table:
    """Each set has its commands and its other prompts."""
    rows = []
    for label, change in _CHANGES.items():
        calibration, row = refit([(change(s), wanted) for s, wanted in fitting], BLANK, from_scratch=True), [label]
        for pair in sets.values():
            fits, misfits = (np.array([change(s).intent(calibration).is_command for s, _ in part]) for part in pair)
            row.append(f"{np.mean(misfits < np.quantile(fits, 1 - _KEPT)):.1%}")
        rows.append(row)
    return Table("Second opinions", ["switched off", *sets], rows)


def measure() -> list[Table]:
    engine, samples = keeping_engine(REFERENCE), fitting_cases()
    fitting = {name: labelled(engine, sample) for name, sample in samples.items()}
    stray, requests = cases_in(SNIPS, "off-topic-cases"), cases_in(REQUESTS)
    sets = {
        "BFCL": (fitting["simple_python"], fitting["irrelevance"]),
        "Snips": (labelled(engine, cases_in(SNIPS)), labelled(engine, stray)),
        "requests": (
            labelled(engine, requests),
            labelled(engine, [case._replace(functions=requests[0].functions) for case in stray[::2]]),
        ),
    }
    return [table([case for sample in fitting.values() for case in sample], sets)]
