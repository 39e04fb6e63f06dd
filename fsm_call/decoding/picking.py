"""Pick a token at a choice."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from fsm_call.decoding.constraint import Choice
from fsm_call.decoding.dfa_constraint import DfaChoice
from fsm_call.decoding.scoring import probabilities
from fsm_call.models.protocol import Scores


class Pick(NamedTuple):
    token: int
    probability: float  # among the best few that are allowed
    overruled: float = 0.0  # the model's probability for values that the mask forbids


class Picker(Protocol):
    def pick(self, choice: Choice, scores: Scores, written: bytes) -> Pick: ...


class Penalty(Protocol):
    def cost(self, written: bytes, added: bytes) -> float:
        """In logits, and never negative."""

    def copies_literally(self, written: bytes, added: bytes) -> bool:
        """Whether this goes on copying the request with a character that an escape might stand for."""

    def heaviest(self, written: bytes) -> float:
        """No cost after this text is higher, so a token that leads by more needs no look."""


class Argmax:
    """The allowed token with the largest logit, less its penalty."""

    def __init__(self, tokens: list[bytes], penalty: Penalty | None = None) -> None:
        self._tokens = tokens
        self._penalty = penalty

    def pick(self, choice: Choice, scores: Scores, written: bytes) -> Pick:
        ranked = choice.candidates(scores)
        (cost, token), least = ranked[0], math.inf
        escape = choice.escape if isinstance(choice, DfaChoice) else b""
        if self._penalty and len(ranked) > 1 and (escape or ranked[1][0] - cost <= self._penalty.heaviest(written)):
            for own, candidate in ranked:
                if own >= least:
                    break
                if (total := own + self._penalty.cost(written, escape + self._tokens[candidate])) < least:
                    cost, token, least = own, candidate, total
        if self._penalty and not escape and self._tokens[token].startswith(b"\\u"):  # small models stumble over those
            literal = (own for own in ranked if self._penalty.copies_literally(written, self._tokens[own[1]]))
            token = next(literal, (cost, token))[1]
        lowest = ranked[0][0]
        return Pick(token, math.exp(lowest - cost) / sum([math.exp(lowest - own) for own, _ in ranked]))


class Watchful:
    """Picks as another picker does, and notes how much probability the mask removed. It needs every logit."""

    def __init__(self, picker: Picker, tokens: list[bytes]) -> None:
        self._picker = picker
        self._tokens = tokens

    def pick(self, choice: Choice, scores: Scores, written: bytes) -> Pick:
        assert isinstance(choice, DfaChoice)
        shares = probabilities(scores[1])[: len(self._tokens)]
        # Punctuation is about a value's type or what follows it, and not about the value.
        likely = [int(t) for t in np.flatnonzero(shares > 0.02) if self._tokens[t].lstrip()[:1] not in b',{}[]"']
        removed = sum(shares[token] for token in likely if not choice.allows(token))
        return self._picker.pick(choice, scores, written)._replace(overruled=float(removed))
