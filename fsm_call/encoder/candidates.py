"""Find the few functions of a very long list that are worth a sentence vector, by single words. It takes no pass."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.functions.model import Function
from fsm_call.values.identifiers import spaced

_UNRELATED = 0.25  # a cosine between two words' vectors
_READ = 48  # tokens of a request


class WordIndex:
    def __init__(self, functions: Sequence[Function], ids: Callable[[str], list[int]], words: NDArray[Any]) -> None:
        """`words` are the encoder's input embeddings."""
        self._ids, self._words = ids, words
        listed = [sorted(set(ids(_text_of(function)))) for function in functions]
        distinct, self._places = np.unique(np.concatenate(listed), return_inverse=True)
        self._starts = np.cumsum([0, *map(len, listed[:-1])])
        self._centre = words[distinct].mean(0, np.float32)
        self._vectors = self._units(distinct)

    def _units(self, tokens: Any) -> NDArray[np.float32]:
        rows = self._words[tokens] - self._centre
        units: NDArray[np.float32] = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
        return units

    def nearest(self, request: str, count: int) -> NDArray[np.intp]:
        """Each word counts for its nearest in a function's text, and for more if few functions have such a word."""
        cosines = np.einsum("id,jd->ij", self._units(list(dict.fromkeys(self._ids(request)))[:_READ]), self._vectors)
        matches = np.maximum.reduceat(np.maximum(cosines - _UNRELATED, 0)[:, self._places], self._starts, axis=1)
        rarity = np.log(len(self._starts) / (1 + (matches > 0.3).sum(1)))
        return np.sort(np.argsort(-np.einsum("i,ij", np.maximum(rarity, 0), matches), kind="stable")[:count])


def _text_of(function: Function) -> str:
    keys = function.parameters.get("properties")
    return " ".join(
        [spaced(function.name), function.description[:300], *map(spaced, keys if isinstance(keys, dict) else ())]
    )
