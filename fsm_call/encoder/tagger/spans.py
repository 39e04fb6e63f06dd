"""From the scores of spans to the likeliest readings of a request."""

import re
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
    # Each has its score, its spans, its last word, and a bit for each slot that is used up.
    beam: list[tuple[float, tuple[Span, ...], int, int]] = [(0.0, (), -1, 0)]
    for span in sorted(_likely_spans(scores)):
        (first, last, slot), gain = span, float(scores[span])
        bit = 0 if may_repeat[slot] else 1 << slot
        beam += [
            (own + gain, (*spans, span), last, used | bit)
            for own, spans, end, used in beam
            if end < first and not used & bit
        ]
        beam.sort(reverse=True)
        # Readings that end early still have room for later spans, so they get places of their own.
        room = _BEAM - len([reading for reading in beam[:_BEAM] if reading[2] < first])
        beam[_BEAM:] = [reading for reading in beam[_BEAM:] if reading[2] < first][:room]
    return [Reading(score, spans) for score, spans, _, _ in beam[:_BEAM]]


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
    return list(
        map(Span._make, np.transpose(np.unravel_index(best[marginals.flat[best] > -20], scores.shape)).tolist())
    )


def is_inside_a_word(text: str, edge: int) -> bool:
    """Whether a place cuts a word in two. In the Latin script only, since others may not space their words."""
    return bool(edge and re.match(r"[A-Za-z0-9_]{2}", text[edge - 1 : edge + 1]))
