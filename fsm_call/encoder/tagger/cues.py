"""What a linear model sees of a span: its words, its neighbours and their shapes. It votes on a tagger's texts."""

from collections.abc import Sequence

import numpy as np

from fsm_call.encoder.sentences import Encoder
from fsm_call.encoder.tagger.words import casing, key_of
from fsm_call.models.protocol import Floats

_LENGTHS, _SUFFIX = 6, 3  # words, and letters
_VECTOR_LENGTH = 3.0  # so that a span's meaning weighs as much as several cues


class Cues:
    """The cues of each span of one text."""

    def __init__(self, words: Sequence[str], encoder: Encoder) -> None:
        self._words = ["", "", *(word.lower() for word in words), "", ""]
        self._casings = [-1, -1, *map(casing, words), -1, -1]
        # The encoder's input embeddings know that Ohio is like Oregon, and cost no pass.
        pieces = [encoder.tokenizer.encode(word, add_special_tokens=False).ids or [0] for word in words]
        self._vectors = np.array([np.mean(encoder.tokens.words[own], 0, np.float32) for own in pieces])

    def keys(self, first: int, last: int) -> list[int]:
        words, casings, start, end = self._words, self._casings, first + 2, last + 3
        cues = [
            f"length {min(end - start, _LENGTHS)}",
            *(f"before {' '.join(words[start - count : start])}" for count in (1, 2)),
            *(f"after {' '.join(words[end : end + count])}" for count in (1, 2)),
            f"is {' '.join(words[start:end])}",
            f"starts {words[start]}",
            f"ends {words[end - 1]}",
            f"suffix {words[end - 1][-_SUFFIX:]}",
            *(f"has {word}" for word in words[start:end]),
            *(f"case {own}" for own in casings[start:end]),
            f"case at start {casings[start - 1 : start + 1]}",
            f"case at end {casings[end - 1 : end + 1]}",
        ]
        return list(map(key_of, ["span", *cues]))

    def vector(self, first: int, last: int) -> Floats:
        total: Floats = self._vectors[first : last + 1].sum(0)
        return _VECTOR_LENGTH * total / max(float(np.linalg.norm(total)), 1e-6)
