"""From the scores of spans to the likeliest readings of a request."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_CANDIDATES, _BEAM = 40, 24


class Span(NamedTuple):
    first: int  # word
    last: int
    slot: int


class Reading(NamedTuple):
    score: float
    spans: tuple[Span, ...]  # in the request's order


def best_readings(scores: NDArray[np.float64], may_repeat: Sequence[bool]) -> list[Reading]:
    """Best first. No two spans overlap, and only a list's slot has several. `scores` is [first, last, slot]."""
    beam = [Reading(0.0, ())]
    for span in sorted(_likely_spans(scores)):
        longer = [
            Reading(score + float(scores[span]), (*spans, span))
            for score, spans in beam
            if (not spans or spans[-1].last < span.first)
            and (may_repeat[span.slot] or all(other.slot != span.slot for other in spans))
        ]
        # Readings that end early still have room for later spans, so they get places of their own.
        every = sorted(beam + longer, reverse=True)
        free = [reading for reading in every if not reading.spans or reading.spans[-1].last < span.first]
        beam = list(dict.fromkeys([*every[:_BEAM], *free[:_BEAM]]))
    return sorted(beam, reverse=True)[:_BEAM]


def _likely_spans(scores: NDArray[np.float64]) -> list[Span]:
    """By their marginal probability, from the weight of all readings before and after each."""
    words, either = len(scores), np.logaddexp.reduce(scores, -1)
    before, after = np.zeros((2, words + 1))
    for count in range(1, words + 1):
        before[count] = np.logaddexp.reduce(before[:count] + either[:count, count - 1], initial=before[count - 1])
        first = words - count
        after[first] = np.logaddexp.reduce(after[first + 1 :] + either[first, first:], initial=after[first + 1])
    marginals = before[:-1, None, None] + scores + after[None, 1:, None] - before[-1]
    best = np.argsort(-marginals, None)[:_CANDIDATES]
    return [Span(*map(int, np.unravel_index(place, scores.shape))) for place in best if marginals.flat[place] > -20]
