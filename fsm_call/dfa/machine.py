"""The layout of a byte automaton."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]

# An edge is a row of these. A byte takes the first edge that covers it and whose rule holds.
LOW, HIGH, TARGET, RULE = range(4)
EPSILON = -1  # as LOW, in an NFA
NO_RULE = -1

# A rule holds while LEAST <= counters[COUNTER] <= MOST, and then has its EFFECT on that counter.
COUNTER, LEAST, MOST, EFFECT = range(4)
KEEP, INCREMENT, RESET = range(3)
UNBOUNDED = 2**31 - 2

# What is known of a state.
ACCEPTS = 0  # non-zero if the text may end here; one bit for each operand of an intersection
ORIGIN = 1  # states with the same origin behave alike until they leave their fragment; or -1
CEILING = 2  # the most that counter 0 may reach, in a state between two counted units; or UNBOUNDED
SOURCE = 3  # one of the NFA states that it stands for
PLAIN_MARKS = (0, -1, UNBOUNDED, 0)


class Machine(NamedTuple):
    """An automaton that starts in state 0.

    Where the edges for one byte depend on a counter, the first of them leads to what any of the
    others could. Its rule never holds: it serves walks that ignore the counters.
    """

    first: Ints  # [states + 1] where each state's edges start; a DFA's are in byte order
    edges: Ints  # [edges, 4]
    rules: Ints  # [rules, 4]
    marks: Ints  # [states, 4]


class TooManyStates(Exception):
    def __init__(self, limit: int, state: int = 0) -> None:
        self.limit = limit
        self.state = state  # of the NFA, near where it happened
        self.place = ""
