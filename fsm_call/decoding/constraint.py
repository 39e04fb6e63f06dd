"""What the decode loop walks: from one choice to the next, with forced runs in between."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from fsm_call.models.protocol import Floats, Ids, Scores
from fsm_call.models.runtime.tree import Question

if TYPE_CHECKING:  # it imports numba
    from fsm_call.compiler.tokens.matcher import Cursor

HUGE = 1e30
CANDIDATES = 6  # where many tokens are allowed
REMEMBERED = 20_000  # choices and moves of one constraint


@dataclass(frozen=True)
class Shortcuts:
    forced_runs: bool = True  # text that leaves no choice takes no pass
    sparse_head: bool = True  # a name or a key only needs its own rows of the head, and a device only returns the best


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
    text: bytes  # what it adds to the output, which for a call is JSON in any syntax
    choice: Choice | None  # None when the output is complete
    unfed: bytes = b""  # the end of a complete output, which the model need not see


class Choice(Question, Protocol):
    """A place where the model must pick a token."""

    def candidates(self, scores: Scores) -> list[tuple[float, int]]:
        """The best few allowed tokens, best first, each after its cost: its logit, made `finite` and negated."""

    def allowed(self, scores: Scores) -> tuple[Ids, Floats]:
        """Every allowed token, in order, and a copy of their logits."""

    def forbidden_favourite(self, scores: Scores) -> int | None:
        """The token that the model wants most, if the scores show it and it isn't allowed."""

    def says(self, token: int) -> bytes:
        """What a token stands for in the output, whether it is allowed or not."""

    def move(self, token: int) -> Move:
        """An allowed token, and the forced run after it."""

    def may_close(self, written: bytes) -> bool:
        """Whether a budget that has run out may end the output from here."""

    def closing(self, longest: int | None = None) -> bytes | None:
        """The shortest valid ending, or None if it has more bytes than `longest`."""


class Spot(Protocol):
    """A place in a call, which knows how the model would write the JSON that may follow."""

    def tokens_for(self, text: bytes) -> tuple[int, ...] | None:
        """None if the model has already begun something else."""

    def resume(self, added: bytes, text: bytes) -> Start:
        """The model is to see `added`, and the automaton goes on from the end of `text`."""


class Start(NamedTuple):
    tokens: tuple[int, ...]  # to feed first
    spot: Spot  # after those
    move: Move


class CallChoice(Choice, Spot):
    cursor: Cursor  # at the end of the output so far
    escape: bytes = b""  # the start of one, which the model has written and the cursor has not seen

    @abstractmethod
    def allows(self, token: int) -> bool: ...


class CallConstraint(Protocol):
    """The one seam between a model's syntax for calls and the JSON that everything else sees."""

    @property
    def opened(self) -> Start:
        """After the lead of the model's `CallFormat`."""

    def ending(self, last: Move, tail: str) -> list[int]:
        """A call's last move and the format's text after the arguments. They start with its tokens, if those fit."""
