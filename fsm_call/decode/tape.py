"""One sequence's tokens, and the trees of guesses that ride along with them in a pass."""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from fsm_call.decode.engine import Ask, Engine, Feed, Scores

CHUNK = 512  # a longer run of tokens is fed in pieces, which bounds a pass's memory


class Question(Protocol):
    def ask(self, place: int, on_device: bool) -> Ask: ...


class Tree:
    """The tokens that are certain, and guesses that branch off from the last of them."""

    def __init__(self, trunk: list[int]) -> None:
        self.tokens = list(trunk)
        self.parents = list(range(-1, len(trunk) - 1))
        self.root = len(trunk) - 1
        self.children: dict[tuple[int, int], int] = {}
        self.questions: dict[tuple[int, Question], None] = {}

    @property
    def guesses(self) -> int:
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


class Turn(NamedTuple):
    """A sequence's share of the next pass."""

    size: int  # tokens that it must feed
    feed: Callable[[int], Feed] | None  # given the room for guesses; None sits this pass out


Result = TypeVar("Result")
Work = Generator[Turn, list[Scores], Result]


class Tape:
    def __init__(self, engine: Engine, prefix: Any, shared: int, prompt: Sequence[int] = ()) -> None:
        self._engine = engine
        self._branch = engine.open(prefix)
        self.prefix = prefix
        self.shared = shared  # the length of the prefix
        self.length = 0  # without the prefix
        self.passes = 0
        self._pending: list[int] = []
        self._tree = Tree([])
        self._path: list[int] = []  # the places in the last tree that came true
        self._answers: dict[tuple[int, Question], Scores] = {}
        self.given = len(prompt)
        self.push(prompt)

    @property
    def fed(self) -> int:
        return self.length - len(self._pending)

    def push(self, tokens: Sequence[int]) -> None:
        self.length += len(tokens)
        for token in tokens:
            if not self._pending and self._path and (place := self._tree.children.get((self._path[-1], token))):
                self._path.append(place)
            else:
                self._pending.append(token)

    def answer(self, question: Question, guess: Callable[[Tree, int], None] | None = None) -> Work[Scores]:
        """The logits after the tokens so far: from the last pass if a guess came true, or else from a new one."""
        if self._pending or (self._path[-1], question) not in self._answers:

            def plant(tree: Tree, room: int) -> None:
                tree.grow(tree.root, (), question)
                if guess and room > 0:
                    guess(tree, room)

            yield from self.explore(plant)
        return self._answers[self._path[-1], question]

    def explore(self, plant: Callable[[Tree, int], None], size: int = 0) -> Work[dict[tuple[int, Question], Scores]]:
        """Run a pass over the pending tokens and a tree of `size` more, and return its answers by place."""
        if not self._pending:  # the last token went in without this question
            self._pending = [self._tree.tokens[self._path.pop()]]
        while len(self._pending) > CHUNK:
            yield from self._pass(self._pending[:CHUNK], lambda tree, room: None, 0)
        yield from self._pass(self._pending, plant, size)
        return self._answers

    def _pass(self, trunk: list[int], plant: Callable[[Tree, int], None], size: int) -> Work[None]:
        self._engine.keep(self._branch, self._path)
        tree = Tree(trunk)
        self._tree, self._path, self._answers = tree, list(range(len(trunk))), {}
        self._pending = self._pending[len(trunk) :]

        def feed(room: int) -> Feed:
            plant(tree, room)
            asks = [question.ask(place, self._engine.on_device) for place, question in tree.questions]
            return Feed(self._branch, tree.tokens, tree.parents, asks)

        scores = yield Turn(len(trunk) + size, feed)
        self._answers = dict(zip(tree.questions, scores, strict=True))
        self.passes += 1

    def close(self) -> None:
        self._engine.close(self._branch)
