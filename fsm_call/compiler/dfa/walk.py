"""Follow bytes through a DFA, with no counters and no stack."""

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.dfa.machine import HIGH, LOW, TARGET, Ints
from fsm_call.jit import inline, kernel


@inline
def follow(first: Ints, edges: Ints, state: int, byte: int) -> int:
    """The next state, or -1."""
    target = -1
    for edge in range(first[state], first[state + 1]):
        if byte <= edges[edge, HIGH]:
            target = edges[edge, TARGET] if byte >= edges[edge, LOW] else -1
            break
    return target


@kernel
def follow_text(first: Ints, edges: Ints, state: int, text: NDArray[np.uint8]) -> int:
    for byte in text:
        state = follow(first, edges, state, byte) if state >= 0 else -1
    return state


@kernel
def follow_each(first: Ints, edges: Ints, state: int, data: NDArray[np.uint8], offsets: Ints, texts: Ints) -> Ints:
    """Text t is data[offsets[t]:offsets[t + 1]]."""
    ends = np.empty(len(texts), np.int32)
    for index, text in enumerate(texts):
        ends[index] = follow_text(first, edges, state, data[offsets[text] : offsets[text + 1]])
    return ends
