"""Run as a program, this builds the step's kernels into numba's cache, on the smallest tables there are."""

import gc

import numpy as np

from fsm_call.compiler.dfa.machine import NO_RETURNS, NO_RULE, UNBOUNDED, Ints
from fsm_call.compiler.tokens.matcher import start_of
from fsm_call.compiler.tokens.tables import Tables
from fsm_call.compiler.tokens.vocabulary import prepare


def _ints(*values: object) -> Ints:
    return np.array(values, np.int32)


def main() -> None:
    gc.disable()  # numba's many objects make collections slow, and this process is soon over
    states = _ints([1, -1, 0, UNBOUNDED, 0, 0], [0, -1, 0, UNBOUNDED, 0, 0])
    edges, rules, masks = _ints([0, 0, 1, NO_RULE]), np.empty((0, 4), np.int32), np.empty((0, 1), np.int32)
    cursor = start_of(
        Tables(_ints(0, 1, 1), edges, rules, states, masks, _ints(0, 1), _ints(0), NO_RETURNS), prepare([b"\0"])
    )
    cursor.copy().select(np.zeros(1, np.float32))
    cursor.forced()
    cursor.allowed()
    cursor.bitmask()
    cursor.copy().advance(0)
    cursor.advance_text(b"\0")


if __name__ == "__main__":
    main()
