"""Trees of tokens in llama.cpp, where each leaf is a sequence that shares the cells of its ancestors.

Sequences and cells are limited there. So every line of tokens here can be fed again, if it has lost its place.
"""

import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.models.protocol import Extension, Floats, Scores
from llm_sdk.gguf_backend.context import Context, Full, Token
from llm_sdk.trees import visibility

_FIRST_CELLS, _HEADROOM = 4096, 1024


@dataclass(eq=False)
class Line:
    """A prefix, a sequence, or a sequence with one path of its tree."""

    tokens: list[int]
    source: "Line | None" = None  # has the same first `common` tokens
    common: int = 0
    state: NDArray[np.uint8] | None = None  # its cells, from disk
    tree: list[int] = field(default_factory=list)
    leaves: "list[_Leaf]" = field(default_factory=list)


class _Leaf(NamedTuple):
    number: int  # of its extension
    trunk: Line
    path: list[int]
    line: Line


class GgufRuntime:
    """It is also its prefixes' storage."""

    batches = True
    on_device = False

    def __init__(self, cache: Context, context: int, identity: str) -> None:
        self.context, self.identity, self.token_bytes = context, identity, cache.token_bytes
        self.state_bytes = 0
        self._cache = cache
        self._holders: dict[int, weakref.ref[Line]] = {}  # of llama.cpp's sequences, least recently used first

    def open(self, prefix: Line | None) -> Line:
        return Line(list(prefix.tokens), prefix, len(prefix.tokens)) if prefix else Line([])

    def prefill(self, tokens: list[int], known: Line | None = None, common: int = 0) -> Line:
        line = Line(tokens, known, common)
        self._retrying(len(tokens), lambda: self._resident(line))
        line.source = None
        return line

    def keep(self, sequence: Line, path: Sequence[int]) -> None:
        sequence.tokens += [sequence.tree[place] for place in path]
        if path:
            leaf = next(leaf for leaf in sequence.leaves if leaf.path[: len(path)] == list(path))
            self._release(sequence)
            if (number := self._number(leaf.line)) is not None:
                self._cache.cut(number, len(sequence.tokens))
                self._holders[number] = weakref.ref(sequence)
        for leaf in sequence.leaves:
            self._release(leaf.line)
        sequence.leaves = []

    def close(self, sequence: Line) -> None:
        self.keep(sequence, [])
        self._release(sequence)

    def run(self, extensions: Sequence[Extension]) -> list[list[Scores]]:
        leaves = []
        for number, (trunk, tokens, parents, _) in enumerate(extensions):
            sees, ends = visibility(parents), sorted(set(range(len(tokens))).difference(parents))
            trunk.tree = tokens
            trunk.leaves = [_Leaf(number, trunk, np.flatnonzero(sees[end]).tolist(), Line([])) for end in ends]
            leaves += trunk.leaves
        found: dict[tuple[int, int], Floats] = {}
        longest = max(len(own.sequence.tokens) + len(own.tokens) for own in extensions)
        step = self._cache.sequences // 3  # a leaf, its trunk and its prefix must not push each other out
        for start in range(0, len(leaves), step):
            found |= self._retrying(longest, self._pass, extensions, leaves[start : start + step])
        return [
            [(None, found[n, q.place]) if q.wide else (q.ids, found[n, q.place][q.ids]) for q in own.queries]
            for n, own in enumerate(extensions)
        ]

    def _pass(self, extensions: Sequence[Extension], leaves: list[_Leaf]) -> dict[tuple[int, int], Floats]:
        owners: dict[tuple[int, int], Token] = {}
        wanted = {(number, query.place) for number, own in enumerate(extensions) for query in own.queries}
        for number, trunk, path, line in leaves:
            self._cache.share(self._resident(trunk), own := self._claim(line))
            for position, place in enumerate(path, len(trunk.tokens)):
                others = owners[number, place].sequences if (number, place) in owners else ()
                owners[number, place] = Token(trunk.tree[place], position, (*others, own), (number, place) in wanted)
        places = sorted(owners)
        return {places[n]: logits for n, logits in self._cache.feed([owners[place] for place in places]).items()}

    def _retrying(self, longest: int, action: Any, *arguments: Any) -> Any:
        cells = self._cache.cells or _FIRST_CELLS
        while True:
            while cells < longest + _HEADROOM:
                cells *= 2
            if cells != self._cache.cells:
                self._holders.clear()
                self._cache.renew(cells)
            for number in [number for number, holder in self._holders.items() if holder() is None]:
                self._evict(number)
            try:
                return action(*arguments)
            except Full:
                cells *= 2

    def _resident(self, line: Line) -> int:
        """Its sequence in llama.cpp, which is filled if need be."""
        if (number := self._number(line)) is not None:
            self._holders[number] = self._holders.pop(number)
            return number
        source = self._resident(line.source) if line.source else None
        number, known = self._claim(line), 0 if source is None else line.common
        try:
            if line.state is not None and self._cache.restore(number, line.state):
                return number
            if source is not None:
                self._cache.share(source, number, known)
            self._cache.feed([Token(line.tokens[place], place, [number]) for place in range(known, len(line.tokens))])
        except BaseException:
            self._evict(number)
            raise
        return number

    def _number(self, line: Line) -> int | None:
        return next((number for number, holder in self._holders.items() if holder() is line), None)

    def _claim(self, line: Line) -> int:
        if len(self._holders) == self._cache.sequences:
            self._evict(next(iter(self._holders)))
        number = next(number for number in range(self._cache.sequences) if number not in self._holders)
        self._holders[number] = weakref.ref(line)
        return number

    def _release(self, line: Line) -> None:
        if (number := self._number(line)) is not None:
            self._evict(number)

    def _evict(self, number: int) -> None:
        self._cache.cut(number)
        del self._holders[number]

    def to_arrays(self, prefix: Line) -> list[tuple[str, NDArray[Any]]]:
        return [("tokens", np.array(prefix.tokens)), ("state", self._cache.saved(self._resident(prefix)))]

    def from_arrays(self, arrays: Mapping[str, NDArray[Any]], tokens: int) -> Line:
        return Line(arrays["tokens"].tolist(), state=arrays["state"])
