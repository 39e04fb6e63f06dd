"""What every back end needs to know of a tree of tokens."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def visibility(parents: Sequence[int]) -> NDArray[np.bool_]:
    """[tokens, tokens] each token sees itself and its ancestors."""
    sees = np.eye(len(parents), dtype=bool)
    for place, parent in enumerate(parents):
        if parent >= 0:
            sees[place] |= sees[parent]
    return sees


def chain(length: int) -> list[int]:
    """The parents of tokens that follow one another."""
    return list(range(-1, length - 1))
