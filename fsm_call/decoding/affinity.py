"""How well each function explains a request, in the model's own token embeddings. It costs no pass.

Each token of the request is matched with the nearest token of the function's text. Small models
pick a name largely by its place in the list, and this corrects them.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from fsm_call.models.protocol import Embed
from fsm_call.values.identifiers import spaced


class Affinity:
    def __init__(
        self, encode: Callable[[str], list[int]], embed: Embed | None, texts: Mapping[str, tuple[str, str]]
    ) -> None:
        """`texts` has each function's summary and its details."""
        self._encode = encode
        self._embed = embed if len(texts) > 1 else None
        self._names = list(texts)
        if self._embed:
            tokens = [self._tokens(text) for pair in texts.values() for text in pair]
            distinct, self._places = np.unique(np.concatenate(tokens), return_inverse=True)
            self._starts = np.cumsum([0, *map(len, tokens[:-1])])
            self._vectors = self._embed(distinct.tolist())
            self._known = lru_cache(maxsize=4096)(self._of_token)

    def of(self, request: str) -> dict[str, float]:
        """Roughly, the number of the request's words that each function accounts for."""
        if not self._embed:
            return dict.fromkeys(self._names, 0.0)
        total = reduce(np.add, map(self._known, self._tokens(request)))
        return dict(zip(self._names, total.tolist(), strict=True))

    def _of_token(self, token: int) -> Any:
        assert self._embed
        cosines = np.einsum("ij,j", self._vectors, self._embed([token])[0])  # BLAS's threads would fight torch's
        nearest = np.square(np.fmax(np.maximum.reduceat(cosines[self._places], self._starts), 0))
        return (nearest[::2] + nearest[1::2]) / 2

    def _tokens(self, text: str) -> list[int]:
        words = re.findall(r"[^\W\d_]+", spaced(text[:4000]).lower())
        return sorted(set(self._encode(" " + " ".join(words)))) or [0]
