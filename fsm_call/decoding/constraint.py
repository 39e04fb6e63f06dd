"""What the decode loop walks: from one choice to the next, with forced runs in between."""

from typing import NamedTuple, Protocol

import numpy as np

from fsm_call.models.protocol import Floats, Ids, Scores
from fsm_call.models.runtime.tree import Question

HUGE = 1e30


def finite(logits: Floats) -> Floats:
    """NaN counts as -inf, and infinities as very large numbers, so that differences stay defined."""
    return np.minimum(np.fmax(logits, -HUGE), HUGE)


def favourite(scores: Scores) -> int | None:
    """The token with the largest logit, or None if two share it."""
    ids, logits = scores
    best = int(logits.argmax())
    if np.count_nonzero(logits == logits[best]) != 1:
        return None
    return best if ids is None else int(ids[best])


class Move(NamedTuple):
    tokens: tuple[int, ...]  # to feed
    text: bytes  # what it adds to the output
    choice: "Choice | None"  # None when the output is complete
    unfed: bytes = b""  # the end of a complete output, which the model need not see


class Choice(Question, Protocol):
    """A place where the model must pick a token."""

    def candidates(self, scores: Scores) -> list[tuple[float, int]]:
        """The best few allowed tokens, best first, each after its cost: its logit, made `finite` and negated."""

    def allowed(self, scores: Scores) -> tuple[Ids, Floats]:
        """Every allowed token, in order, and a copy of their logits."""

    def forbidden_favourite(self, scores: Scores) -> int | None:
        """The token that the model wants most, if the scores show it and it isn't allowed."""

    def move(self, token: int) -> Move:
        """An allowed token, and the forced run after it."""

    def may_close(self, written: bytes) -> bool:
        """Whether a budget that has run out may end the output from here."""

    def closing(self, longest: int | None = None) -> bytes | None:
        """The shortest valid ending, or None if it has more bytes than `longest`."""
