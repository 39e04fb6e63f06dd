"""Weigh probabilities into a `Decision`."""

from dataclasses import replace

import numpy as np

from fsm_call.calling.calibration import Calibration, sigmoid, softmax
from fsm_call.calling.decision import Decision, Status, Thresholds
from fsm_call.calling.doubts import DecodedValue
from fsm_call.calling.signals import Signals
from fsm_call.compiler.functions.call import Call
from fsm_call.jsontext import spell
from fsm_call.encoder.similarity import Table


def _is_certain(chances: Table, thresholds: Thresholds) -> bool:
    top, second = np.sort(np.append(chances, 0))[:-3:-1]
    return bool(top >= thresholds.choice and top - second >= thresholds.margin)


def status_of(is_command: float, chances: Table, thresholds: Thresholds, is_torn: bool = False) -> Status:
    if is_command < thresholds.reject:
        return "not_a_command"
    if _is_certain(chances, thresholds) and not is_torn:
        return "call"
    return "clarify" if is_command >= thresholds.accept else "show_help"


def verdict(
    is_command: float, chances: dict[str, float], offered: list[str], thresholds: Thresholds, is_torn: bool = False
) -> Decision:
    """A decision without its call. `is_torn` rules a call out, whatever the chances."""
    ranked = dict(sorted(chances.items(), key=lambda entry: -entry[1]))
    status = status_of(is_command, np.array(list(ranked.values())), thresholds, is_torn)
    options = {"clarify": list(ranked)[:2], "show_help": offered}.get(status, [])
    functions = ranked | {name: 0.0 for name in offered if name not in ranked}
    return Decision(status, is_command, is_command * max(ranked.values()), functions, options=options)


def with_call(
    decision: Decision, call: Call, unsure: list[str], confidence: float, arguments: dict[str, dict[str, float]]
) -> Decision:
    """`confidence` is that of the arguments."""
    unsure = list(call.parameters) if call.truncated else unsure
    status: Status = "clarify_arguments" if unsure else "call"
    confidence *= decision.confidence
    return replace(decision, status=status, confidence=confidence, arguments=arguments, call=call, unsure=unsure)


def weigh(signals: Signals, calibration: Calibration, thresholds: Thresholds) -> Decision:
    """`confidence` is the probability that the call is the right answer."""
    chances, call = dict(zip(signals.names, signals.chances(calibration).tolist(), strict=True)), signals.call
    # The call is a plain run's. If the evidence prefers another function, or the request wants two, the user must say.
    rival = call and (signals.second or max(chances, key=chances.__getitem__))
    if call and rival and (is_torn := rival != call.name or bool(signals.second)):
        chances = {
            name: (own + (name == call.name) + (name == signals.second)) / (2 + bool(signals.second))
            for name, own in chances.items()
        }
        if signals.second:  # each half dilutes the other, so the whole looks less like a command than it is
            thresholds = replace(thresholds, accept=0)
        return verdict(signals.is_command(calibration), chances, signals.offered, thresholds, is_torn)
    decision = verdict(signals.is_command(calibration), chances, signals.offered, thresholds)
    if decision.status != "call" or call is None:
        return decision

    arguments, unsure, confidence = {}, [], 1.0
    for name, value in call.parameters.items():
        decoded = signals.values.get(name, DecodedValue(0.0, False, True))
        if name in signals.closed:
            values, table = signals.closed[name]
            shares = softmax(table @ [*calibration.closed_value, *calibration.closed_marks])
            arguments[name] = {
                v if isinstance(v, str) else spell(v): float(p) for v, p in zip(values, shares, strict=True)
            }
            share = float(shares[values.index(value)]) if value in values else 0.0
            is_sure = share >= thresholds.choice and _is_certain(shares, thresholds) and not decoded.is_suspect
        else:
            share, is_sure = sigmoid(decoded.features @ calibration.free_value), decoded.is_sure
        confidence *= share * (1 - decoded.overruled)
        unsure += [] if is_sure else [name]
    return with_call(decision, call, unsure, confidence, arguments)
