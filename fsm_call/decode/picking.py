"""Pick a token at a choice: the masked argmax, with penalties for invented or dropped values and for loops."""

import math
import re
from typing import NamedTuple

import numpy as np

from fsm_call.decode.engine import Floats, Scores
from fsm_call.decode.grammar import Choice
from fsm_call.decode.mentions import Mentions
from fsm_call.decode.tuning import Tuning
from fsm_call.decode.values import NAMED, Request, Scalar, Scanner, spelled

_CONTENDERS = 6
_MARGIN = 12.0  # logits; a token this far behind is too unlikely to matter
_HUGE = 1e30
_LOOP = re.compile(rb"(.{1,40}?)\1{3,}", re.DOTALL)
_LOOP_BYTES = 32  # shorter repeats are common in real values


class Pick(NamedTuple):
    token: int
    probability: float  # among the best few that are allowed


def finite(logits: Floats) -> Floats:
    """NaN counts as -inf, and infinities as very large numbers, so that differences stay defined."""
    return np.minimum(np.fmax(logits, -_HUGE), _HUGE)


def contenders(choice: Choice, scores: Scores, count: int | None) -> list[tuple[float, int]]:
    """The best allowed tokens, best first, each after its cost: its logit, made `finite` and negated.

    They are few, and numpy's calls would cost more than their work.
    """
    listed, logits = scores
    if listed is None:
        ids = choice.ids.tolist() + (choice.matcher._best_few(logits, _CONTENDERS, _MARGIN) if choice.wide else [])
        values = list(map(logits.item, ids))
    else:
        ids, values = listed.tolist(), logits.tolist()
    costs = [-value if -_HUGE < value < _HUGE else -_HUGE if value > 0 else _HUGE for value in values]
    return sorted(zip(costs, ids, strict=True))[:count]


class Picker:
    def __init__(
        self, tokens: list[bytes], request: Request, affinity: dict[str, float], mentions: Mentions, tuning: Tuning
    ) -> None:
        self._tokens = tokens
        self._request = request
        self._mentions = mentions
        self._tuning = tuning
        self._scanner = Scanner()
        self._heaviest = max(tuning.repeat_penalty, tuning.copy_bias + tuning.mention_bias)  # of a value's penalties
        top = max(affinity.values())
        shortfalls = {
            b'{"name": "%b"' % spelled(name): tuning.name_bias * (top - score) for name, score in affinity.items()
        }
        self._names = sorted(shortfalls.items(), key=lambda entry: entry[1])

    def pick(self, choice: Choice, scores: Scores, written: bytes) -> Pick:
        is_named = NAMED.match(written)
        ranked = contenders(choice, scores, _CONTENDERS if choice.wide and is_named else None)
        (cost, token), least = ranked[0], math.inf
        if len(ranked) > 1 and not (is_named and ranked[1][0] - cost > self._heaviest):
            penalty = self._penalty if is_named else self._name_penalty
            for own, contender in ranked:
                if own >= least:
                    break
                if (total := own + penalty(written, self._tokens[contender])) < least:
                    cost, token, least = own, contender, total
        lowest = ranked[0][0]
        return Pick(token, math.exp(lowest - cost) / sum([math.exp(lowest - own) for own, _ in ranked]))

    def _name_penalty(self, written: bytes, added: bytes) -> float:
        text = written + added
        return next(cost for header, cost in self._names if header.startswith(text[: len(header)]))

    def _penalty(self, written: bytes, added: bytes) -> float:
        text = written + added
        if self._tuning.repeat_penalty and self._loops(text):
            return self._tuning.repeat_penalty
        values = self._scanner.scalars(text)
        departs, defies = self._departs(written, values), self._mentions.is_defied(text, len(written), values)
        return self._tuning.copy_bias * departs + self._tuning.mention_bias * defies

    def _departs(self, written: bytes, values: list[Scalar]) -> bool:
        """Whether a value stops being a piece of the request with this very token."""
        for value in reversed(values):
            if value.end < len(written) + (value.kind == "string"):
                break
            if value.kind in ("string", "number") and len(value.path) > 1 and not self._request.holds(value):
                before = written[value.start + (value.kind == "string") :]
                if not before or self._request.holds(value._replace(text=before, closed=False)):
                    return True
        return False

    def _loops(self, text: bytes) -> bool:
        found = _LOOP.match(text[:-200:-1])
        return bool(found and len(found[0]) >= _LOOP_BYTES and found[0][::-1] not in self._request.text)
