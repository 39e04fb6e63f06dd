"""What every back end needs to know of a tree of tokens."""

from collections.abc import Iterator, Sequence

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


def depth_first(parents: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Each token, the cell that has its parent's state, and the cell for its own. -1 is the sequence's, or none.

    The largest branch comes last and takes over its parent's cell, so the cells grow with the logarithm of the tokens.
    """
    sizes, children = [1] * (len(parents) + 1), [list[int]() for _ in range(len(parents) + 1)]
    for place in reversed(range(len(parents))):
        sizes[parents[place]] += sizes[place]
        children[parents[place]].append(place)
    waiting = [(place, -1, 0) for place in children[-1]]
    while waiting:
        place, before, cell = waiting.pop()
        yield place, before, cell if children[place] else -1
        largest_first = sorted(children[place], key=sizes.__getitem__, reverse=True)
        waiting += [(child, cell, cell + (rank > 0)) for rank, child in enumerate(largest_first)]
