"""A runtime for any model that gives the logits after a list of tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fsm_call.models.checkpoint.files import UNLIMITED
from fsm_call.models.protocol import Extension, LogitsQuery, Scores


@dataclass
class _Tokens:
    shared: int
    tokens: list[int]
    tentative: list[int] = field(default_factory=list)


class StepwiseRuntime:
    """One call of `logits(tokens, length of the shared prefix)` for each query."""

    batches = False
    on_device = False

    def __init__(self, logits: Callable[[list[int], int], ArrayLike], context: int = UNLIMITED) -> None:
        self.context = context
        self._logits = logits

    def prefill(self, tokens: list[int], known: Any = None, common: int = 0) -> list[int]:
        return tokens

    def open(self, prefix: list[int] | None) -> _Tokens:
        return _Tokens(len(prefix or ()), list(prefix or ()))

    def run(self, extensions: Sequence[Extension]) -> list[list[Scores]]:
        for extension in extensions:
            extension.sequence.tentative = extension.tokens
        return [[self._answer(extension, query) for query in extension.queries] for extension in extensions]

    def keep(self, sequence: _Tokens, path: Sequence[int]) -> None:
        sequence.tokens += [sequence.tentative[place] for place in path]

    def close(self, sequence: _Tokens) -> None:
        sequence.tokens = []

    def _answer(self, extension: Extension, query: LogitsQuery) -> Scores:
        path, place, sequence = [], query.place, extension.sequence
        while place >= 0:
            path.append(extension.tokens[place])
            place = extension.parents[place]
        logits = np.array(self._logits(sequence.tokens + path[::-1], sequence.shared), np.float32).reshape(-1)
        return (None, logits) if query.wide else (query.ids, logits[query.ids])
