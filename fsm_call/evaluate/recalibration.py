"""Refit a calibration on labelled signals."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fsm_call.batch.journal import Row
from fsm_call.decisions.calibration import Calibration
from fsm_call.decisions.decision import Thresholds
from fsm_call.decisions.signals import Signals
from fsm_call.decisions.weighing import weigh
from fsm_call.evaluate.cases import Expectation
from fsm_call.evaluate.matching import Expected
from fsm_call.evaluate.regression import Pull, Sample, fit_weights, yes_or_no

Labelled = Sequence[tuple[Signals, Expectation]]
_REFIT = Pull(0.3, 0.0)  # a few dozen cases move the weights; a handful hardly do
_FROM_SCRATCH = Pull(0.01, 4.0)
_ABOUT_COMMANDS = {"is_command", "with_call", "with_lone_call"}


def refit(labelled: Labelled, prior: Calibration, from_scratch: bool = False) -> Calibration:
    """`from_scratch` takes little from `prior`, and assumes even odds of a command, whatever the cases' share."""
    samples: dict[str, list[Sample]] = defaultdict(list)
    for signals, wanted in labelled:
        samples["is_command"].append(yes_or_no(signals.features, wanted.is_command))
        if signals.with_call is not None:
            samples[signals.call_weights].append(yes_or_no(signals.with_call, wanted.is_command))
        if len(wanted.calls) != 1 or (call := wanted.calls[0]).name not in signals.names:
            continue
        samples["function"].append((signals.function, signals.names.index(call.name)))
        if not signals.call or signals.call.name != call.name:
            continue
        for name, (values, table) in signals.closed.items():
            if len(right := [index for index, value in enumerate(values) if _takes(call, name, value)]) == 1:
                samples["closed_value"].append((table, right[0]))
        for name, free in signals.free.items():
            samples["free_value"].append(yes_or_no(free.features, _takes(call, name, signals.call.parameters[name])))
    pull = _FROM_SCRATCH if from_scratch else _REFIT
    weights = {name: fit_weights(found, getattr(prior, name), pull) for name, found in samples.items()}
    for name in weights.keys() & _ABOUT_COMMANDS if from_scratch else ():
        commands = sum(answer for _, answer in samples[name])
        weights[name][0] = round(weights[name][0] - math.log(commands / (len(samples[name]) - commands)), 4)
    return Calibration.model_validate(prior.model_dump() | weights)


def cross_validated(
    labelled: Labelled, prior: Calibration, thresholds: Thresholds, from_scratch: bool = False
) -> list[Row]:
    """Each case's decision under weights that were fitted on the other half."""
    folds = [refit(labelled[1 - fold :: 2], prior, from_scratch) for fold in (0, 1)]
    return [weigh(_recalled(e, folds[n % 2]), folds[n % 2], thresholds).to_dict() for n, (e, _) in enumerate(labelled)]


def _takes(call: Expected, name: str, value: object) -> bool:
    return name in call.arguments and call._replace(arguments={name: call.arguments[name]}).matches(
        call.name, {name: value}
    )


def _recalled(signals: Signals, calibration: Calibration) -> Signals:
    """The call under other weights. If they prefer another function, its arguments aren't known."""
    if not signals.call or signals.call.name != signals.names[np.argmax(signals.chances(calibration))]:
        return replace(signals, call=None)
    best = {
        name: values[np.argmax(table @ calibration.closed_value)] for name, (values, table) in signals.closed.items()
    }
    return replace(signals, call=replace(signals.call, parameters=signals.call.parameters | best))
