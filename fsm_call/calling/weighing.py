"""Weigh a reviewed call into a `Decision`, by the same rules whoever proposed it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.decision import Decision, Status, Thresholds
from fsm_call.calling.review import Review
from fsm_call.compiler.functions.call import Call
from fsm_call.encoder.similarity import Table
from fsm_call.probability import LOWEST, sigmoid
from fsm_call.proposal import Proposal

_DOUBTED = 0.3  # the most that a value in `unsure` counts for


class Intent(NamedTuple):
    """What a request seems to ask for."""

    is_command: float
    functions: dict[str, float]  # the probability of each that is on offer, if it is one
    second: str | None = None  # the function of a second request in the same prompt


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
        return chance if (chance := argument.probability * argument.presence) < 0.8 else 0.0

    def chances(self, calibration: Calibration) -> dict[str, float]:
        """That each parameter is right. The tagger's probabilities were calibrated when it was trained."""
        chances = self.proposal.absences | {key: 1 - self._likelihood(key) for key in self.call.left_out}
        for key in self.call.parameters.keys() - self.call.left_out:
            argument = self.proposal.arguments[key]
            is_calibrated = argument.source == "tagger"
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


def weigh(intent: Intent, calls: Sequence[Reviewed], calibration: Calibration, thresholds: Thresholds) -> Decision:
    """If the intent points to another function than the call's, or to two, the user is asked which."""
    functions, names = intent.functions, [reviewed.call.name for reviewed in calls]
    if len(names) > 1:  # several were asked for, so their functions aren't rivals
        together = sum(functions[name] for name in set(names))
        functions = functions | dict.fromkeys(names, 0.0) | {names[0]: together}
    if names and (intent.second or functions[names[0]] < max(functions.values())):
        votes = [names[0], *filter(None, [intent.second])]
        functions = {name: (chance + votes.count(name)) / (1 + len(votes)) for name, chance in functions.items()}
    decision = without_a_call(intent._replace(functions=functions), thresholds)
    return _with_arguments(decision, calls, calibration, thresholds) if decision.status == "call" else decision


def _with_arguments(
    decision: Decision, calls: Sequence[Reviewed], calibration: Calibration, thresholds: Thresholds
) -> Decision:
    chances = [entry for reviewed in calls for entry in reviewed.chances(calibration).items()]
    confidence = decision.confidence * math.prod(chance for _, chance in chances)
    unsure = list(dict.fromkeys(key for reviewed in calls for key in reviewed.call.unsure))
    first, *further = (reviewed.call for reviewed in calls)
    is_cut = any(call.truncated for call in (first, *further))
    if not unsure and (is_cut or confidence < thresholds.confidence):
        if not chances or decision.confidence < thresholds.confidence:  # it may be no such command
            return replace(decision, status="clarify", confidence=confidence, options=list(decision.functions)[:2])
        unsure = [min(chances, key=lambda entry: entry[1])[0]]
    proposed = calls[0].proposal.arguments
    arguments = {key: dict(proposed[key].options) for key in first.parameters if proposed[key].options}
    status: Status = "clarify_arguments" if unsure else "call"
    return replace(
        decision, status=status, confidence=confidence, arguments=arguments, call=first, unsure=unsure, further=further
    )
