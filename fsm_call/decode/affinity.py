"""How well each function explains a request, in the model's own token embeddings. It costs no pass.

Each token of the request is matched with the nearest token of the function's text. Small models
pick a name largely by its place in the list, and this corrects them.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fsm_call.decode.language import Language
from fsm_call.decode.profiles import profile, spaced
from fsm_call.functions.model import Function

Embed = Callable[[list[int]], Any]  # unit vectors, as a tensor


class Affinity:
    def __init__(self, language: Language, embed: Embed | None, functions: Sequence[Function]) -> None:
        self._language = language
        self._embed = embed if len(functions) > 1 else None
        self._names = [function.name for function in functions]
        if self._embed:
            texts = [text for own in map(profile, functions) for text in (own.summaries[0], own.details)]
            tokens = [self._tokens(text) for text in texts]
            distinct, self._places = np.unique(np.concatenate(tokens), return_inverse=True)
            self._starts = np.cumsum([0, *map(len, tokens[:-1])])
            self._vectors = self._embed(distinct.tolist())

    def of(self, request: str) -> dict[str, float]:
        """Roughly, the number of the request's words that each function accounts for."""
        if not self._embed:
            return dict.fromkeys(self._names, 0.0)
        cosines = (self._embed(self._tokens(request)) @ self._vectors.T).cpu().numpy()
        nearest = np.maximum.reduceat(cosines[:, self._places], self._starts, axis=1).clip(0, 1)
        return dict(zip(self._names, np.nan_to_num(nearest**2).sum(0).reshape(-1, 2).mean(1).tolist(), strict=True))

    def _tokens(self, text: str) -> list[int]:
        words = re.findall(r"[^\W\d_]+", spaced(text[:4000]).lower())
        return sorted(set(self._language.encode(" " + " ".join(words)))) or [0]
