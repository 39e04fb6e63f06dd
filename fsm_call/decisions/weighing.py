"""Weigh one request's signals into a `Decision`."""

from dataclasses import replace

import numpy as np

from fsm_call.decisions.calibration import Calibration, sigmoid, softmax
from fsm_call.decisions.decision import Decision, Status, Thresholds
from fsm_call.decisions.signals import FreeValue, Signals
from fsm_call.jsontext import spell
from fsm_call.relevance.similarity import Table

_GUESSED = 0.2  # a value that the request holds is still unsure below this probability


def _is_certain(chances: Table, thresholds: Thresholds) -> bool:
    top, second = np.sort(np.append(chances, 0))[:-3:-1]
    return bool(top >= thresholds.choice and top - second >= thresholds.margin)


def status_of(is_command: float, chances: Table, thresholds: Thresholds) -> Status:
    if is_command < thresholds.reject:
        return "not_a_command"
    if _is_certain(chances, thresholds):
        return "call"
    return "clarify" if is_command >= thresholds.accept else "show_help"


def weigh(signals: Signals, calibration: Calibration, thresholds: Thresholds) -> Decision:
    """`confidence` is the probability that the likeliest call is the right answer."""
    is_command, chances = signals.is_command(calibration), signals.chances(calibration)
    ranked = dict(sorted(zip(signals.names, chances.tolist(), strict=True), key=lambda entry: -entry[1]))
    status = status_of(is_command, chances, thresholds)
    functions = ranked | {name: 0.0 for name in signals.offered if name not in ranked}
    decision = Decision(status, is_command, is_command * float(chances.max()), functions)
    if status != "call" or signals.call is None:
        return replace(decision, options={"clarify": list(ranked)[:2], "show_help": signals.offered}.get(status, []))

    arguments, unsure, confidence = {}, [], decision.confidence
    for name, value in signals.call.parameters.items():
        if name in signals.closed:
            values, table = signals.closed[name]
            shares = softmax(table @ calibration.closed_value)
            arguments[name] = {
                v if isinstance(v, str) else spell(v): float(p) for v, p in zip(values, shares, strict=True)
            }
            share = float(shares[values.index(value)]) if value in values else 0.0
            is_sure = share >= thresholds.choice and _is_certain(shares, thresholds)
        else:
            free = signals.free.get(name, FreeValue(0.0, False, True))
            share = sigmoid(free.features @ calibration.free_value)
            is_sure = free.probability >= _GUESSED and (free.is_given or not free.is_required)
        confidence *= share
        unsure += [] if is_sure and not signals.call.truncated else [name]
    status = "clarify_arguments" if unsure else "call"
    return replace(
        decision, status=status, confidence=confidence, arguments=arguments, call=signals.call, unsure=unsure
    )
