import numpy as np

from fsm_call.compiler.dfa.machine import ACCEPTS, HIGH, LOW, RULE, TARGET, Machine
from fsm_call.compiler.dfa.reduce import minimise, sources, trim


def from_table(table, accepts):
    states, labels = np.nonzero(table >= 0)
    edges, marks = np.zeros((len(states), 4), np.int32), np.zeros((len(table), 3), np.int32)
    edges[:, LOW], edges[:, HIGH], edges[:, TARGET], edges[:, RULE] = labels, labels, table[states, labels], -1
    marks[:, ACCEPTS] = accepts
    first = np.searchsorted(states, np.arange(len(table) + 1)).astype(np.int32)
    return trim(Machine(first, edges, np.zeros((0, 4), np.int32), marks))


def languages(machine, longest):
    """Each state's accepted texts up to a length, by brute force."""
    found = [{b""} if accepts else set() for accepts in machine.marks[:, ACCEPTS]]
    for _ in range(longest):
        shorter = [set(texts) for texts in found]
        for state, edge in zip(sources(machine), machine.edges, strict=True):
            labels = range(edge[LOW], edge[HIGH] + 1)
            found[state] |= {bytes([label]) + text for label in labels for text in shorter[edge[TARGET]]}
    return list(map(frozenset, found))


def test_one_state_is_left_for_each_language():
    rng = np.random.default_rng(0)
    for _ in range(300):
        states = rng.integers(1, 8)
        machine = from_table(rng.integers(-1, states, (states, 2)), rng.random(states) < 0.7)
        assert languages(minimise(machine), states) == list(dict.fromkeys(languages(machine, states)))


def test_a_long_chain_of_accepting_states_stays_whole():
    states = 100_000
    chain = from_table(np.append(np.arange(1, states), -1)[:, None], 1)
    assert len(minimise(chain).marks) == states
