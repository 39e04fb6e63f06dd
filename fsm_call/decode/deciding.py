"""Gather the evidence on one prompt, and weigh it into a `Decision`."""

import json
import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from fsm_call.decode.calibration import Calibration, sigmoid, softmax
from fsm_call.decode.finishing import arguments_of, to_call
from fsm_call.decode.fit import FEATURES, Table
from fsm_call.decode.formats import OPENING
from fsm_call.decode.pipeline import Pipeline, Seat, Task
from fsm_call.decode.profiles import ClosedSet, closed_sets, required_of
from fsm_call.decode.questions import Path, log_chances
from fsm_call.decode.results import Call, Decision, Status, Thresholds
from fsm_call.decode.scheduler import Job
from fsm_call.decode.tape import Work
from fsm_call.functions.model import Function
from fsm_call.jsontext import spell

_LOWEST = -12.0  # a log probability below this says no more, and would drown the other evidence
_WEAKEST = -6.0
_HOPELESS = 0.02  # below this `is_command`, no call could change the verdict, so none is decoded
_GUESSED = 0.2  # a value that the request holds is still unsure below this probability


class FreeValue(NamedTuple):
    probability: float  # the model's own
    is_given: bool
    is_required: bool

    @property
    def features(self) -> Table:
        return np.array([1.0, max(math.log(max(self.probability, 1e-300)), _LOWEST), self.is_given])


@dataclass
class Evidence:
    """Scores before calibration. Each table has a row for each option, and a column for each weight."""

    offered: list[str]  # every function
    fit: Table  # the features of `is_command`
    names: list[str]  # the functions that the model was shown
    function: Table
    sentences: list[tuple[Table, Table]]  # of a request that has several: each one's `fit`, and its cosines
    call: Call | None = None  # to the likeliest of them
    closed: dict[str, tuple[list[Any], Table]] = field(default_factory=dict)
    free: dict[str, FreeValue] = field(default_factory=dict)
    with_call: Table | None = None  # `fit` and the features of the call, where the nearest function takes free values

    @property
    def call_weights(self) -> str:
        return "with_call" if len(self.offered) > 1 else "with_lone_call"

    def is_command(self, calibration: Calibration) -> float:
        alone = sigmoid(self.fit @ calibration.is_command)
        if self.with_call is None or alone < _HOPELESS:
            return alone
        return sigmoid(self.with_call @ getattr(calibration, self.call_weights))

    def chances(self, calibration: Calibration) -> Table:
        """Of each function. A sentence that is a command in itself gets a vote, so that two requests leave doubt."""
        votes, weights = [softmax(self.function @ calibration.function)], [1.0]
        for features, cosines in self.sentences:
            votes.append(softmax(cosines * calibration.function[1]))
            weights.append(sigmoid(features @ calibration.is_command) ** 2)
        mean: Table = np.average(votes, 0, weights)
        return mean


def gather(pipeline: Pipeline, job: Job, task: Task, thresholds: Thresholds | None) -> Work[Evidence]:
    """With `thresholds`, the arguments are skipped where they can't affect the decision."""
    pipeline.check(task.request)
    calibration, offered = pipeline.calibration, list(task.functions.by_name)
    fit = pipeline.fit(task)
    features = fit.best(calibration.is_command)
    seat = yield from pipeline.seat(job, task, fit)
    functions = seat.task.automaton._functions.functions
    names = [function.name for function in functions]
    shown = [offered.index(name) for name in names]
    cosines, parts = fit.cosines[shown], pipeline.fitter.by_sentence(task.functions, task.request)
    sentences = [(part.best(calibration.is_command), part.cosines[shown]) for part in parts]

    # One pass asks for the name, and for the closed sets of the function that is likely to win.
    likely = functions[int(np.argmax(cosines))]
    headers = [_path(seat, seat.writer.grammar.header(name).rstrip()) for name in names]
    by_name, *by_value = yield from log_chances(seat.writer.tape, [headers, *_value_questions(seat, likely)])
    evidence = Evidence(offered, features, names, _table(by_name, cosines), sentences)
    chances = evidence.chances(calibration)
    alone, is_open = evidence.is_command(calibration), not features[FEATURES.index("closed")]
    if thresholds and not (is_open and alone >= _HOPELESS) and _status(alone, chances, thresholds) != "call":
        return evidence
    chosen = functions[int(np.argmax(chances))]
    if chosen is not likely:
        by_value = yield from log_chances(seat.writer.tape, _value_questions(seat, chosen))
    for group, scores in zip(closed_sets(chosen), by_value, strict=True):
        evidence.closed[group.name] = group.values, _table(scores, pipeline.fitter.closeness(task.request, group))
    arguments = yield from _complete(pipeline, seat, chosen, evidence)
    if is_open:
        weakest = min((free.features[1] for free in evidence.free.values() if free.is_required), default=0.0)
        echoes = pipeline.fitter.echoes(task.request, chosen, arguments)
        evidence.with_call = np.array([*features, *echoes, max(weakest, _WEAKEST)])
    return evidence


def _table(log_chance: Table, cosines: Table) -> Table:
    return np.column_stack([np.maximum(log_chance, _LOWEST), cosines])


def _path(seat: Seat, text: str) -> Path:
    return seat.writer.grammar.language.exact(text.removeprefix(OPENING).encode())


def _value_questions(seat: Seat, function: Function) -> list[list[Path]]:
    """Each closed set is asked as if it were the first argument, so that none waits for another."""

    def options(group: ClosedSet) -> list[Path]:
        return [
            _path(seat, f"{seat.writer.grammar.header(function.name)}{{{spell(group.name)}: {spell(v)},")
            for v in group.values
        ]

    return [options(group) for group in closed_sets(function)]


def _complete(pipeline: Pipeline, seat: Seat, function: Function, evidence: Evidence) -> Work[dict[str, Any]]:
    """Decode the free values, and put in the likeliest value of each closed set."""
    automaton, weights = seat.task.automaton, pipeline.calibration.closed_value
    best = {name: values[int(np.argmax(table @ weights))] for name, (values, table) in evidence.closed.items()}
    required = required_of(function)

    def accepted(arguments: dict[str, Any]) -> bytes | None:
        text = spell({"name": function.name, automaton._key: arguments})
        return text.encode() if automaton.accepts(text) else None

    is_settled = best and list(best) == list(function.parameters.get("properties", ())) and set(best) <= set(required)
    text, truncated = accepted(best) if is_settled else None, False
    if not text:
        written = yield from seat.writer.call(
            seat.writer.grammar.through(seat.writer.grammar.header(function.name)), seat.budget()
        )
        text, truncated = pipeline.tidy(seat, written), written.last is None
        decoded = json.loads(text)[automaton._key]
        text = accepted({name: best.get(name, value) for name, value in decoded.items()}) or text
        evidence.closed = {name: scored for name, scored in evidence.closed.items() if name in decoded}
        for argument in arguments_of(written, seat.request):
            if argument.name in decoded and argument.name not in best:
                evidence.free[argument.name] = FreeValue(
                    argument.probability, argument.is_given, argument.name in required
                )
    evidence.call = to_call(automaton, text, truncated, seat.task.functions.by_name)
    return dict(json.loads(text)[automaton._key])


def _is_certain(chances: Table, thresholds: Thresholds) -> bool:
    top, second = np.sort(np.append(chances, 0))[:-3:-1]
    return bool(top >= thresholds.choice and top - second >= thresholds.margin)


def _status(is_command: float, chances: Table, thresholds: Thresholds) -> Status:
    if is_command < thresholds.reject:
        return "not_a_command"
    if _is_certain(chances, thresholds):
        return "call"
    return "clarify" if is_command >= thresholds.accept else "show_help"


def weigh(evidence: Evidence, calibration: Calibration, thresholds: Thresholds) -> Decision:
    """`confidence` is the probability that the likeliest call is the right answer."""
    is_command, chances = evidence.is_command(calibration), evidence.chances(calibration)
    ranked = dict(sorted(zip(evidence.names, chances.tolist(), strict=True), key=lambda entry: -entry[1]))
    status = _status(is_command, chances, thresholds)
    functions = ranked | {name: 0.0 for name in evidence.offered if name not in ranked}
    decision = Decision(status, is_command, is_command * float(chances.max()), functions)
    if status != "call" or evidence.call is None:
        return replace(decision, options={"clarify": list(ranked)[:2], "show_help": evidence.offered}.get(status, []))

    arguments, unsure, confidence = {}, [], decision.confidence
    for name, value in evidence.call.parameters.items():
        if name in evidence.closed:
            values, table = evidence.closed[name]
            shares = softmax(table @ calibration.closed_value)
            arguments[name] = {
                v if isinstance(v, str) else spell(v): float(p) for v, p in zip(values, shares, strict=True)
            }
            share = float(shares[values.index(value)]) if value in values else 0.0
            is_sure = share >= thresholds.choice and _is_certain(shares, thresholds)
        else:
            free = evidence.free.get(name, FreeValue(0.0, False, True))
            share = sigmoid(free.features @ calibration.free_value)
            is_sure = free.probability >= _GUESSED and (free.is_given or not free.is_required)
        confidence *= share
        unsure += [] if is_sure and not evidence.call.truncated else [name]
    status = "clarify_arguments" if unsure else "call"
    return replace(
        decision, status=status, confidence=confidence, arguments=arguments, call=evidence.call, unsure=unsure
    )
