"""The three heads on a trained encoder: the function, the spans of each slot, and each slot's option.

`training/network.py` trains them, with the same sums in torch.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.encoder.tagger.slots import Slot, choice_words

NEVER = -1e4
LENGTHS = 8  # spans longer than this share a bias
SPAN_BIAS = -3.0  # so that training starts with no spans
Table = NDArray[np.float64]


class Rows(NamedTuple):
    """Where each function's slots and options are in the weights, padded with -1.

    The two classes after the last function are "no command" and "several".
    """

    own: NDArray[np.int64]  # [classes, slots]
    shared: NDArray[np.int64]  # parameters of one name share weights, so that each learns from the others' examples
    options: NDArray[np.int64]  # [classes, slots, options]

    @classmethod
    def of(cls, slots: Mapping[str, Sequence[Slot]]) -> "Rows":
        every = [slot for listed in slots.values() for slot in listed]
        paths = {path: index for index, path in enumerate(dict.fromkeys(slot.path for slot in every))}
        size = len(slots) + 2, max(map(len, slots.values())) or 1, max((slot.options for slot in every), default=2)
        rows, row, option_row = cls(np.full(size[:2], -1), np.full(size[:2], -1), np.full(size, -1)), 0, 0
        for function, listed in enumerate(slots.values()):
            for place, slot in enumerate(listed):
                rows.own[function, place], rows.shared[function, place] = row, paths[slot.path]
                rows.options[function, place, : slot.options] = range(option_row, option_row + slot.options)
                row, option_row = row + 1, option_row + slot.options
        return rows


class Heads:
    def __init__(self, weights: Mapping[str, NDArray[Any]], slots: Mapping[str, Sequence[Slot]]) -> None:
        """Raises ValueError if the weights are for other slots."""
        self._weights = {name: weight.astype(np.float64) for name, weight in weights.items() if "encoder." not in name}
        self._slots, self._rows = list(slots.values()), Rows.of(slots)
        sizes = [len(weights[name]) for name in ("own_spans", "shared_spans", "options", "functions.bias")]
        if sizes != [*(rows.max() + 2 for rows in self._rows), len(slots) + 2]:
            raise ValueError("the weights are for other slots")

    def functions(self, sentence: NDArray[Any]) -> Table:
        scores: Table = self._weights["functions.weight"] @ sentence + self._weights["functions.bias"]
        return scores

    def spans(self, words: NDArray[Any], function: int) -> Table:
        """[first word, last word, slot], against zero for words that are in no span."""
        own, shared = (rows[function, : len(self._slots[function])] for rows in self._rows[:2])
        weights = self._weights["own_spans"][own] + self._weights["shared_spans"][shared]
        start, inside, end = _scores(words, weights).transpose(1, 2, 0)
        through, length = inside.cumsum(0), np.arange(len(words)) - np.arange(len(words))[:, None]
        by_length = self._weights["lengths"][shared].T[length.clip(0, LENGTHS - 1)]
        scores = (start + inside - through)[:, None] + (through + end) + by_length + SPAN_BIAS
        return np.where((length >= 0)[..., None], scores, NEVER)

    def options(self, words: NDArray[Any], function: int, texts: Sequence[str]) -> Table:
        """[slot, option]. One word is often the whole reason for an option, so the strongest ones count."""
        scores = _scores(words, self._weights["options"][rows := self._rows.options[function]])
        for place in literal_choices(self._slots[function], texts):
            scores[place] += self._weights["literal"].item()
        return np.where(rows < 0, NEVER, np.logaddexp.reduce(scores, -1))


def _scores(words: NDArray[Any], weights: Table) -> Table:
    """The weights' last column is a bias. It avoids BLAS, whose threads would fight the kernels'."""
    scores: Table = np.einsum("abd,wd->abw", weights[..., :-1], words.astype(np.float64)) + weights[..., -1:]
    return scores


def literal_choices(slots: Sequence[Slot], texts: Sequence[str]) -> list[tuple[int, int, int]]:
    """The slot, the option and the first word of each choice that the request spells out."""
    words = [word.lower() for word in texts]
    return [
        (place, slot.constant_option(index), first)
        for place, slot in enumerate(slots)
        for index, choice in enumerate(slot.constants if slot.kind == "choice" else ())
        if (spelling := choice_words(choice))
        for first in range(len(words))
        if words[first : first + len(spelling)] == spelling
    ]
