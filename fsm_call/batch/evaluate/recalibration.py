"""Refit a calibration on labelled signals."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fsm_call.batch.evaluate.cases import Expectation
from fsm_call.batch.evaluate.matching import Expected
from fsm_call.batch.evaluate.regression import Pull, Sample, fit_weights, yes_or_no
from fsm_call.batch.journal import Row
from fsm_call.calling.calibration import Calibration
from fsm_call.calling.decision import Thresholds
from fsm_call.calling.signals import LATER_WEIGHTS, Signals

Labelled = Sequence[tuple[Signals, Expectation]]
_REFIT = Pull(0.3, 0.0)  # a few dozen cases move the weights; a handful hardly do
_FROM_SCRATCH = Pull(0.01, 4.0)
_CAUTION = 2  # the odds against a command in a set of several with free values, where one always shares the topic
_ABOUT_COMMANDS = {"is_command", "with_call", "with_lone_call", *LATER_WEIGHTS}


def refit(labelled: Labelled, prior: Calibration, from_scratch: bool = False) -> Calibration:
    """`from_scratch` takes little from `prior`, and assumes fixed odds of a command, whatever the cases' share."""
    samples: dict[str, list[Sample]] = defaultdict(list)
    for signals, wanted in labelled:
        samples["is_command"].append(yes_or_no(signals.features, wanted.is_command))
        if signals.with_call is not None:
            samples[signals.call_weights].append(yes_or_no(signals.with_call, wanted.is_command))
        if len(wanted.calls) != 1 or (call := wanted.calls[0]).name not in signals.names:
            continue
        samples["function"].append((signals.function, signals.names.index(call.name)))
        for reviewed in (reviewed for reviewed in signals.calls[:1] if reviewed.call.name == call.name):
            for name, value in reviewed.call.parameters.items():
                samples["value"].append(yes_or_no(reviewed.features(name), _takes(call, name, value)))
    pull = _FROM_SCRATCH if from_scratch else _REFIT
    start = prior.model_dump()

    def fitted(name: str, found: list[Sample], before: Sequence[float]) -> list[float]:
        weights, commands = fit_weights(found, before, pull), sum(answer for _, answer in found)
        if from_scratch and name in _ABOUT_COMMANDS:
            odds = commands / (len(found) - commands) * (_CAUTION if name == "with_opinions" else 1)
            weights[0] = round(weights[0] - math.log(odds), 4)
        return weights

    weights = start | {name: fitted(name, found, start[name]) for name, found in samples.items()}
    weights |= dict.fromkeys(LATER_WEIGHTS)
    for name in LATER_WEIGHTS:
        so_far = Calibration.model_validate(weights)
        found = [
            yes_or_no(np.array([1, signals.log_odds(so_far), *signals.later[name]]), wanted.is_command)
            for signals, wanted in labelled
            if name in signals.later
        ]
        if found:
            unmoved = np.eye(found[0][0].shape[1])[1].tolist()
            start[name] = fitted(name, found, start[name] or unmoved)
        weights[name] = start[name]
    return Calibration.model_validate(weights)


def cross_validated(
    labelled: Labelled, prior: Calibration, thresholds: Thresholds, from_scratch: bool = False
) -> list[Row]:
    """Each case's decision under weights that were fitted on the other half."""
    folds = [refit(labelled[1 - fold :: 2], prior, from_scratch) for fold in (0, 1)]
    return [signals.decision(folds[n % 2], thresholds).to_dict() for n, (signals, _) in enumerate(labelled)]


def _takes(call: Expected, name: str, value: object) -> bool:
    return name in call.arguments and call._replace(arguments={name: call.arguments[name]}).matches(
        call.name, {name: value}
    )
