"""Weigh a reviewed call into a `Decision`, by the same rules whoever proposed it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.decision import Decision, Thresholds
from fsm_call.calling.review import GUESS, Review
from fsm_call.compiler.functions.call import Call
from fsm_call.encoder.similarity import Table
from fsm_call.probability import LOWEST, sigmoid
from fsm_call.proposal import Proposal

_DOUBTED = 0.3  # the most that a value in `unsure` counts for
_GUESSED_RIGHTLY = 0.15  # a language model's guess at a value that nobody stated is seldom wanted


class Intent(NamedTuple):
    """What a request seems to ask for."""

    is_command: float
    functions: dict[str, float]  # the probability of each that is on offer, if it is one
    second: str | None = None  # the function of a second request in the same prompt
    is_destructive: bool = False
    corrects_itself: bool = False  # so that none of its values can be trusted


class Reviewed(NamedTuple):
    proposal: Proposal
    call: Call
    stated: set[str]  # the arguments that the conversation has some of

    @classmethod
    def by(cls, review: Review, proposal: Proposal) -> "Reviewed":
        return cls(
            proposal, review.call(proposal), {key for key in proposal.arguments if review.is_stated(proposal, key)}
        )

    def log_probability(self, key: str) -> float:
        return max(math.log(max(self.proposal.arguments[key].probability, 1e-300)), LOWEST)

    def features(self, key: str) -> Table:
        """Of a language model's value, for `Calibration.value`."""
        return np.array([1.0, self.log_probability(key), key in self.stated])

    def _likelihood(self, key: str) -> float:
        """Of a value that review removed. A filler that the model was sure of was no doubt of the model's."""
        argument = self.proposal.arguments[key]
        chance = argument.probability * argument.presence
        if chance >= GUESS[argument.source]:
            return 0.0
        return chance * _GUESSED_RIGHTLY if argument.source == "language model" else chance

    def chances(self, calibration: Calibration) -> dict[str, float]:
        """That each parameter is right. The tagger's probabilities were calibrated when it was trained."""
        chances = self.proposal.absences | {key: 1 - self._likelihood(key) for key in self.call.left_out}
        for key in self.call.parameters.keys() - self.call.left_out:
            argument = self.proposal.arguments[key]
            is_calibrated = argument.source != "language model"
            chances[key] = argument.probability if is_calibrated else sigmoid(self.features(key) @ calibration.value)
        return {key: min(chance, _DOUBTED) if key in self.call.unsure else chance for key, chance in chances.items()}


def without_a_call(intent: Intent, thresholds: Thresholds) -> Decision:
    """The decision as far as the intent settles it. If its status is "call", the arguments are still to be weighed."""
    ranked = dict(sorted(intent.functions.items(), key=lambda entry: -entry[1]))
    top, second, *_ = *ranked.values(), 0.0
    decision = Decision("call", intent.is_command, intent.is_command * top, ranked)
    if intent.is_command < thresholds.reject:
        return replace(decision, status="not_a_command")
    if top >= thresholds.choice and top - second >= thresholds.margin and not intent.second:
        return decision
    # Two requests dilute each other, so together they look less like a command than they are.
    if intent.is_command >= thresholds.accept or intent.second:
        return replace(decision, status="clarify", options=list(ranked)[:2])
    return replace(decision, status="show_help", options=list(intent.functions))


def has_a_favourite(intent: Intent, thresholds: Thresholds) -> bool:
    """Whether one function is likely enough to ask for its missing values, in a question that names it."""
    top, second, *_ = *sorted(intent.functions.values(), reverse=True), 0.0
    is_ahead = top >= 0.5 and top - second >= thresholds.margin
    return is_ahead and intent.is_command >= thresholds.accept and not intent.second


def weigh(intent: Intent, calls: Sequence[Reviewed], calibration: Calibration, thresholds: Thresholds) -> Decision:
    """If the intent points to another function than the call's, or to two, the user is asked which."""
    functions, names = intent.functions, [reviewed.call.name for reviewed in calls]
    if len(names) > 1:  # several were asked for, so their functions aren't rivals
        together = sum(functions[name] for name in set(names))
        functions = functions | dict.fromkeys(names, 0.0) | {names[0]: together}
    if names and (intent.second or functions[names[0]] < max(functions.values())):
        votes = [names[0], *filter(None, [intent.second])]
        functions = {name: (chance + votes.count(name)) / (1 + len(votes)) for name, chance in functions.items()}
    decision = without_a_call(intent := intent._replace(functions=functions), thresholds)
    must_ask_anyway = bool(calls) and calls[0].call.missing and names[0] == next(iter(decision.functions))
    if decision.status != "call" and not (must_ask_anyway and has_a_favourite(intent, thresholds)):
        return decision
    if intent.corrects_itself:
        calls = [entry._replace(call=replace(entry.call, unsure=list(entry.call.parameters))) for entry in calls]
    return _with_arguments(replace(decision, is_destructive=intent.is_destructive), calls, calibration, thresholds)


def _with_arguments(
    decision: Decision, calls: Sequence[Reviewed], calibration: Calibration, thresholds: Thresholds
) -> Decision:
    chances = [entry for reviewed in calls for entry in reviewed.chances(calibration).items()]
    confidence = decision.confidence * math.prod(chance for _, chance in chances)
    first, *further = (_without_missing(reviewed.call) for reviewed in calls)
    unsure = list(dict.fromkeys(key for call in (first, *further) for key in call.unsure))
    is_complete, is_cut = (
        not any(call.missing for call in (first, *further)),
        any(call.truncated for call in (first, *further)),
    )
    least = thresholds.confidence_to_destroy if decision.is_destructive else thresholds.confidence
    if is_complete and not unsure and (is_cut or confidence < least):
        if not chances or decision.confidence < least:  # it may be no such command
            return replace(decision, status="clarify", confidence=confidence, options=list(decision.functions)[:2])
        unsure = [min(chances, key=lambda entry: entry[1])[0]]
    proposed = {key: calls[0].proposal.arguments[key] for key in first.parameters}
    return replace(
        decision,
        status="call" if is_complete and not unsure else "clarify_arguments",
        confidence=confidence if is_complete else min(confidence, _DOUBTED),
        arguments={key: dict(argument.options) for key, argument in proposed.items() if argument.options},
        call=first,
        unsure=unsure,
        further=further,
        spans={key: argument.span for key, argument in proposed.items() if argument.span},
        proposal=calls[0].proposal,
    )


def _without_missing(call: Call) -> Call:
    """A decision can ask for a value, so it has no need of one that was made up."""
    parameters = {key: value for key, value in call.parameters.items() if key not in call.missing}
    return replace(call, parameters=parameters, unsure=[key for key in call.unsure if key not in call.missing])
