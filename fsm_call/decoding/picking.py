"""Pick a token at a choice."""

import math
from typing import NamedTuple, Protocol

from fsm_call.decoding.constraint import Choice
from fsm_call.decoding.dfa_constraint import DfaChoice
from fsm_call.decoding.steering import Steering
from fsm_call.models.protocol import Scores

_RIVALS = 32


class Pick(NamedTuple):
    token: int
    shares: dict[int, float]  # its probability and its nearest rivals', among the allowed tokens and before penalties


class Picker(Protocol):
    def pick(self, choice: Choice, scores: Scores, written: bytes) -> Pick: ...


class Penalty(Protocol):
    def most(self, written: bytes) -> float:
        """No token costs more logits, so one that leads by more is picked without a look."""

    def cost(self, written: bytes, added: bytes) -> float: ...


def shares_of(ranked: list[tuple[float, int]], picked: int) -> dict[int, float]:
    """The softmax of a choice's candidates."""
    weights = {token: math.exp(ranked[0][0] - cost) for cost, token in ranked[:_RIVALS]}
    total = sum(weights.values())
    return {picked: 0.0} | {token: weight / total for token, weight in weights.items()}


class Argmax:
    """The allowed token with the largest logit, less its penalty."""

    def __init__(self, penalty: Penalty | None = None, steering: Steering | None = None) -> None:
        self._steering = steering
        self._penalty = penalty

    def pick(self, choice: Choice, scores: Scores, written: bytes) -> Pick:
        ranked = choice.candidates(scores)
        escape = choice.escape if isinstance(choice, DfaChoice) else b""
        if isinstance(choice, DfaChoice) and not escape and choice.says(ranked[0][1]).startswith(b"\\u"):
            # The model wants a character such as ü. Small models misremember its number, so a literal one goes first.
            ranked = [entry for entry in ranked if not choice.says(entry[1])[:1].isascii()] or ranked
        if self._steering and not escape and (value := self._steering.at(written)):
            ranked = sorted((cost + value.cost_of(choice.says(token)), token) for cost, token in ranked)
        (lowest, token), least = ranked[0], math.inf
        if self._penalty and len(ranked) > 1 and ranked[1][0] - lowest < self._penalty.most(written):
            for cost, candidate in ranked:
                if cost >= least:
                    break
                if (total := cost + self._penalty.cost(written, choice.says(candidate))) < least:
                    token, least = candidate, total
        return Pick(token, shares_of(ranked, token))
