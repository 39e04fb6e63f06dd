"""The layout of a byte automaton."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]

# An edge is a row of these. A byte takes the first edge that covers it and whose rule holds.
LOW, HIGH, TARGET, RULE = range(4)
EPSILON = -1  # as LOW, in an NFA
VETO = -2  # as LOW, in an NFA: a subset that has this edge's source doesn't get its target
NO_RULE = -1

# A rule holds while LEAST <= counters[COUNTER] <= MOST, and then has its EFFECT on that counter.
COUNTER, LEAST, MOST, EFFECT = range(4)
KEEP, INCREMENT, RESET, RETURN, CALL, CALL_DISTINCT, CALL_MIXED = range(7)
# A call always holds. It pushes a frame with a counter 1 of its own, and its edge leads into the nested part.
# In an NFA, its LEAST is the state to go on from, and its MOST the part's last state.
# In a DFA, its LEAST is the first of a chain of returns: one for each state in which the part can end.
# The edge of a RETURN leads to such a state, and the frame that it pops says where to go on from there.
EXIT, RESUME, NEXT, CALLER = range(4)  # a return: that state, where to go on, the chain's next or -1, the call's edge
NO_RETURNS = np.empty((0, 4), np.int32)
UNBOUNDED = 2**31 - 2

# What is known of a state.
ACCEPTS = 0  # non-zero if the text may end here; one bit for each operand of an intersection
RETURNS = 4  # the bit for the end of a nested part, and for what the tables take to follow it
ORIGIN = 1  # states with the same origin behave alike until they leave their fragment; or -1
CEILING = 2  # the most that counter 0 may reach, in a state between two counted units; or UNBOUNDED
SOURCE = 3  # one of the NFA states that it stands for
PLAIN_ORIGINS = 32  # origins below this are those of a string that may hold any text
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
    returns: Ints = NO_RETURNS  # [returns, 4]


class MixedLists(Exception):
    """Two lists start at one place, and only one of them must have distinct items."""


class TooManyStates(Exception):
    def __init__(self, limit: int, state: int = 0) -> None:
        self.limit = limit
        self.state = state  # of the NFA, near where it happened
        self.place = ""
