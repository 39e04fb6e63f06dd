"""Pick a token at a choice: the masked argmax, with penalties for invented or dropped values and for loops."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fsm_call.decode.engine import Floats, Scores
from fsm_call.decode.grammar import Choice
from fsm_call.decode.mentions import Mentions
from fsm_call.decode.tuning import Tuning
from fsm_call.decode.values import NAMED, Request, Scalar, scalars
from fsm_call.schema.calls import call_header

_CONTENDERS = 6
_LOOP = re.compile(rb"(.{1,40}?)\1{3,}", re.DOTALL)
_LOOP_BYTES = 32  # shorter repeats are common in real values


class Pick(NamedTuple):
    token: int
    probability: float  # among the best few that are allowed


def finite(logits: Floats) -> Floats:
    """NaN counts as -inf, and infinities as very large numbers, so that differences stay defined."""
    return np.minimum(np.fmax(logits, -1e30), 1e30)


def contenders(choice: Choice, scores: Scores, count: int | None) -> tuple[list[int], list[float]]:
    """The best allowed tokens, best first, and their logits. Of equals, the lowest id comes first."""
    ids, logits = scores
    if ids is None:
        ids = np.sort(np.array([*choice.ids, *(_best_few(choice, logits) if choice.wide else ())], np.int32))
        logits = logits[ids]
    logits = finite(logits)
    order = np.argsort(-logits, kind="stable")[:count]
    return ids[order].tolist(), logits[order].tolist()


def _best_few(choice: Choice, logits: Floats) -> Iterator[int]:
    taken: dict[int, np.float32] = {}
    while len(taken) < _CONTENDERS and (token := choice.matcher._best(logits)) not in taken:
        taken[token], logits[token] = logits[token], -np.inf
        if not taken[token] > next(iter(taken.values())) - 12:  # too unlikely to matter
            break
    logits[list(taken)] = list(taken.values())
    return iter(taken)


class Picker:
    def __init__(
        self, tokens: list[bytes], request: Request, affinity: dict[str, float], mentions: Mentions, tuning: Tuning
    ) -> None:
        self._tokens = tokens
        self._request = request
        self._mentions = mentions
        self._tuning = tuning
        self._heaviest = max(tuning.repeat_penalty, tuning.copy_bias + tuning.mention_bias)  # of a value's penalties
        top = max(affinity.values())
        shortfalls = {call_header(name).encode(): tuning.name_bias * (top - score) for name, score in affinity.items()}
        self._names = sorted(shortfalls.items(), key=lambda entry: entry[1])

    def pick(self, choice: Choice, scores: Scores, written: bytes) -> Pick:
        is_named = NAMED.match(written)
        ids, logits = contenders(choice, scores, _CONTENDERS if choice.wide and is_named else None)
        is_settled = len(ids) == 1 or (is_named and logits[0] - logits[1] > self._heaviest)
        winner, top = 0, -np.inf
        for index, (token, logit) in enumerate(zip(ids, logits, strict=True)):
            if is_settled or logit <= top:
                break
            if (score := logit - self._penalty(written, self._tokens[token])) > top:
                winner, top = index, score
        weights = np.exp(np.array(logits) - logits[0])
        return Pick(ids[winner], float(weights[winner] / weights.sum()))

    def _penalty(self, written: bytes, added: bytes) -> float:
        text = written + added
        if not NAMED.match(written):
            return next(cost for header, cost in self._names if header.startswith(text[: len(header)]))
        if self._tuning.repeat_penalty and self._loops(text):
            return self._tuning.repeat_penalty
        values = scalars(text)
        departs, defies = self._departs(written, values), self._mentions.is_defied(text, len(written), values)
        return self._tuning.copy_bias * departs + self._tuning.mention_bias * defies

    def _departs(self, written: bytes, values: list[Scalar]) -> bool:
        """Whether a value stops being a piece of the request with this very token."""
        for value in values:
            touched = value.end >= len(written) + (value.kind == "string") and value.path[:1] == (b"arguments",)
            if touched and value.kind in ("string", "number") and not self._request.holds(value):
                before = written[value.start + (value.kind == "string") :]
                if not before or self._request.holds(value._replace(text=before, closed=False)):
                    return True
        return False

    def _loops(self, text: bytes) -> bool:
        found = _LOOP.match(text[:-200:-1])
        return bool(found and len(found[0]) >= _LOOP_BYTES and found[0][::-1] not in self._request.text)
