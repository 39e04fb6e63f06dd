"""What the decoder needs of a model, and the plain way to get it from any model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fsm_call.dfa.machine import Ints

Floats = NDArray[np.float32]
Scores = tuple[Ints | None, Floats]  # token ids and their logits; None stands for every id


class Ask(NamedTuple):
    """A request for the logits that follow one token of a feed."""

    place: int
    ids: Ints
    wide: bool  # every logit is wanted, and not only those of `ids`
    bitmask: Ints | None = None  # lets a device return only `ids` and the best of these


class Feed(NamedTuple):
    """A tree of tokens to hang from the end of a branch."""

    branch: Any
    tokens: list[int]
    parents: list[int]  # each token's parent in this list, or -1
    asks: list[Ask]


class Engine(Protocol):
    packs: bool  # more tokens in a pass cost little
    on_device: bool

    def prefill(self, tokens: list[int], known: Any = None, common: int = 0) -> Any: ...
    def open(self, prefix: Any) -> Any: ...
    def run(self, feeds: Sequence[Any]) -> list[list[Scores]]: ...
    def keep(self, branch: Any, path: Sequence[int]) -> None: ...
    def close(self, branch: Any) -> None: ...


@dataclass
class _Tokens:
    shared: int
    tokens: list[int]
    tentative: list[int] = field(default_factory=list)


class PlainEngine:
    """One call of `logits(tokens, length of the shared prefix)` for each ask."""

    packs = False
    on_device = False

    def __init__(self, logits: Callable[[list[int], int], ArrayLike]) -> None:
        self._logits = logits

    def prefill(self, tokens: list[int], known: Any = None, common: int = 0) -> list[int]:
        return tokens

    def open(self, prefix: list[int] | None) -> _Tokens:
        return _Tokens(len(prefix or ()), list(prefix or ()))

    def run(self, feeds: Sequence[Feed]) -> list[list[Scores]]:
        for feed in feeds:
            feed.branch.tentative = feed.tokens
        return [[self._answer(feed, ask) for ask in feed.asks] for feed in feeds]

    def keep(self, branch: _Tokens, path: Sequence[int]) -> None:
        branch.tokens += [branch.tentative[place] for place in path]

    def close(self, branch: _Tokens) -> None:
        branch.tokens = []

    def _answer(self, feed: Feed, ask: Ask) -> Scores:
        path, place = [], ask.place
        while place >= 0:
            path.append(feed.tokens[place])
            place = feed.parents[place]
        logits = np.array(self._logits(feed.branch.tokens + path[::-1], feed.branch.shared), np.float32).reshape(-1)
        return (None, logits) if ask.wide else (ask.ids, logits[ask.ids])
