"""One sequence of tokens, and what its owner yields to the scheduler."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fsm_call.models.protocol import Extension, Runtime, Scores
from fsm_call.models.runtime.tree import Question, TokenTree

CHUNK = 128  # a longer run of tokens is fed in pieces, which bounds a pass's memory and time
_TAIL = 24  # tokens at least in the last piece, since a question may look back at them


class Room(NamedTuple):
    """What a pass has to spare for one sequence's drafts."""

    tokens: int
    cost: float  # of one, as a share of what a saved pass is worth to that sequence


Draft = Callable[[TokenTree, Room], None]  # adds tokens to a tree


class Open(NamedTuple):
    """Asks for a `TokenSequence`."""

    prefix: tuple[int, ...]  # other sequences may share it
    rest: list[int]
    is_recurring: bool = False  # later commands are likely to want the prefix too, so it goes to disk
    listing: tuple[int, ...] = ()  # one of many that take turns, which the prefix starts like


class Step(NamedTuple):
    """Asks for a share of the next pass, and gets its scores."""

    size: int  # tokens that it must feed
    extensions: Callable[[Room], list[Extension]]


class Pause:
    """Gives the other jobs a turn, in the middle of slow work that is no pass."""


Result = TypeVar("Result")
Work = Generator[Open | Step | Pause, Any, Result]


def side_by_side(*works: Work[Any]) -> Work[list[Any]]:
    """Their results. They share their passes, and each may have one sequence in a pass."""
    results: dict[int, Any] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(works)))
    while True:
        steps: dict[int, Step] = {}
        for number, answer in answers.items():
            try:
                while not isinstance(need := works[number].send(answer), Step):
                    answer = yield need
                steps[number] = need
            except StopIteration as stop:
                results[number] = stop.value
        if not steps:
            return [results[number] for number in range(len(works))]
        scores = yield Step(sum(step.size for step in steps.values()), partial(_joined, list(steps.values())))
        answers = {number: [found] for number, found in zip(steps, scores, strict=True)}


def _joined(steps: list[Step], room: Room) -> list[Extension]:
    return [extension for step in steps for extension in step.extensions(room)]


class TokenSequence:
    def __init__(self, runtime: Runtime, prefix: Any, shared: int, prompt: Sequence[int]) -> None:
        self._runtime = runtime
        self._handle = runtime.open(prefix)
        self.prefix = prefix
        self.shared = shared  # the length of the prefix
        self.length = 0  # without the prefix
        self.given = len(prompt)
        self._tokens: list[int] = []
        self._pending: list[int] = []
        self._tree = TokenTree([])
        self._path: list[int] = []  # the places in the last tree that came true
        self._answers: dict[tuple[int, Question], Scores] = {}
        self.push(prompt)

    @property
    def fed(self) -> int:
        return self.length - len(self._pending)

    @property
    def generated(self) -> int:
        return self.length - self.given

    @property
    def written(self) -> list[int]:
        """The tokens after the prompt."""
        return self._tokens[self.given :]

    @property
    def room(self) -> int:
        """What is left of the model's context."""
        return self._runtime.context - self.shared - self.length

    def push(self, tokens: Sequence[int]) -> None:
        self.length += len(tokens)
        self._tokens += tokens
        for token in tokens:
            if not self._pending and self._path and (place := self._tree.children.get((self._path[-1], token))):
                self._path.append(place)
            else:
                self._pending.append(token)

    def answer(self, question: Question, draft: Draft | None = None) -> Work[Scores]:
        """The logits after the tokens so far: from the last pass if a draft came true, or else from a new one."""
        if not self._pending and (known := self._known(question)):
            return known

        def plant(tree: TokenTree, room: Room) -> None:
            tree.grow(tree.root, (), question)
            if draft and room.tokens > 0:
                draft(tree, room)

        return (yield from self.explore(plant))[self._path[-1], question]

    def seen_after(self, tokens: Sequence[int]) -> Scores | None:
        """Scores that have the model's favourite after these further tokens, if the last pass drafted them."""
        place = None if self._pending or not self._path else self._path[-1]
        for token in tokens:
            place = None if place is None else self._tree.children.get((place, token))
        asked = (question for at, question in self._answers if at == place)
        return next((self._answers[place, q] for q in asked if place is not None and q.query(place, False).wide), None)

    def _known(self, question: Question) -> Scores | None:
        """Its own answer from the last pass, or a part of the answer to a question with more tokens."""
        place = self._path[-1]
        if (place, question) in self._answers:
            return self._answers[place, question]
        for (other, _), (ids, logits) in self._answers.items():
            if other != place or ids is None or (query := question.query(place, False)).wide:
                continue
            if np.count_nonzero(is_asked := np.isin(ids, query.ids)) == len(query.ids):
                return ids[is_asked], logits[is_asked]
        return None

    def explore(self, plant: Draft, size: int = 0) -> Work[dict[tuple[int, Question], Scores]]:
        """Run a pass over the pending tokens and a tree of `size` more, and return its answers by place."""
        if not self._pending:  # the last token went in without this question
            self._pending = [self._tree.tokens[self._path.pop()]]
        while len(self._pending) > CHUNK + _TAIL:
            yield from self._step(self._pending[:CHUNK], lambda tree, room: None, 0)
        yield from self._step(self._pending, plant, size)
        return self._answers

    def _step(self, trunk: list[int], plant: Draft, size: int) -> Work[None]:
        self._runtime.keep(self._handle, self._path)
        tree = TokenTree(trunk)
        self._tree, self._path, self._answers = tree, list(range(len(trunk))), {}
        self._pending = self._pending[len(trunk) :]

        def extensions(room: Room) -> list[Extension]:
            plant(tree, room)
            queries = [question.query(place, self._runtime.on_device) for place, question in tree.questions]
            return [Extension(self._handle, tree.tokens, tree.parents, queries)]

        (scores,) = yield Step(len(trunk) + size, extensions)
        self._answers = dict(zip(tree.questions, scores, strict=True))

    def close(self) -> None:
        self._runtime.close(self._handle)
