"""The tokens of one sequence in one pass: those that are certain, and drafts that branch off from the last."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from fsm_call.models.protocol import LogitsQuery


class Question(Protocol):
    """Something that needs the logits after a token."""

    def query(self, place: int, on_device: bool) -> LogitsQuery: ...


class TokenTree:
    def __init__(self, trunk: list[int]) -> None:
        self.tokens = list(trunk)
        self.parents = list(range(-1, len(trunk) - 1))
        self.root = len(trunk) - 1
        self.children: dict[tuple[int, int], int] = {}
        self.questions: dict[tuple[int, Question], None] = {}

    @property
    def drafted(self) -> int:
        return len(self.tokens) - self.root - 1

    def missing(self, place: int, tokens: Sequence[int]) -> int:
        """How many of these tokens `grow` would add."""
        for index, token in enumerate(tokens):
            if (place := self.children.get((place, token), -1)) < 0:
                return len(tokens) - index
        return 0

    def grow(self, place: int, tokens: Iterable[int], question: Question | None = None) -> int:
        for token in tokens:
            if (place, token) not in self.children:
                self.children[place, token] = len(self.tokens)
                self.tokens.append(token)
                self.parents.append(place)
            place = self.children[place, token]
        if question:
            self.questions[place, question] = None
        return place
