"""An NFA under construction. Python records whole texts and copies; kernels spell them out."""

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.dfa.machine import (
    ACCEPTS,
    EPSILON,
    HIGH,
    LOW,
    NO_RULE,
    PLAIN_MARKS,
    RULE,
    TARGET,
    Ints,
    Machine,
    TooManyStates,
)
from fsm_call.compiler.dfa.reduce import group, sources
from fsm_call.jit import inline, kernel


class Nfa:
    def __init__(self, limit: int) -> None:
        self.size = 1
        self.limit = limit
        self.allowance = limit  # the size at which to give up
        self._edges: list[int] = []  # rows of LOW, HIGH, TARGET, RULE and the source
        self._rules: list[int] = []
        self._texts: list[int] = []  # rows of source, target, first inner state, length, rule
        self._bytes: list[bytes] = []
        self._copies: dict[int, tuple[Machine, list[int]]] = {}  # rows of source, target, first state

    def states(self, count: int = 1) -> int:
        """Add states, and return the first."""
        self.size += count
        if self.size > self.allowance:
            raise TooManyStates(self.limit, self.size - count)
        return self.size - count

    def rule(self, counter: int, least: int, most: int, effect: int) -> int:
        self._rules += (counter, least, most, effect)
        return len(self._rules) // 4 - 1

    def edge(self, source: int, target: int, low: int = EPSILON, high: int = EPSILON, rule: int = NO_RULE) -> None:
        self._edges += (low, high, target, rule, source)

    def text(self, source: int, target: int, text: str, rule: int = NO_RULE) -> None:
        """The rule applies to the first byte."""
        if encoded := text.encode():
            self._texts += (source, target, self.states(len(encoded) - 1), len(encoded), rule)
            self._bytes.append(encoded)
        else:
            self.edge(source, target)

    def copy(self, source: int, target: int, fragment: Machine) -> int:
        """Returns the copy's first state."""
        places = self._copies.setdefault(id(fragment), (fragment, []))[1]
        places += (source, target, self.states(len(fragment.marks)))
        return places[-1]

    def finish(self, accepting: dict[int, int]) -> Machine:
        """`accepting` gives the ACCEPTS bits of the final states."""
        marks = np.empty((self.size, 4), np.int32)
        marks[:] = PLAIN_MARKS
        rules = [_rows(self._rules, 4)]
        spelled = _spell(_rows(self._texts, 5), np.frombuffer(b"".join(self._bytes), np.uint8))
        blocks = [_rows(self._edges, 5), spelled]
        rule_count = len(rules[0])
        for fragment, places in self._copies.values():
            blocks.append(_stamp(fragment, sources(fragment), _rows(places, 3), rule_count, marks))
            rules.append(fragment.rules)
            rule_count += len(fragment.rules)
        for state, bits in accepting.items():
            marks[state, ACCEPTS] = bits
        edges = np.concatenate(blocks)
        first, order = group(edges[:, 4].copy(), self.size)
        return Machine(first, edges[:, :4].take(order, axis=0), np.concatenate(rules), marks)


def _rows(values: list[int], width: int) -> Ints:
    return np.array(values, np.int32).reshape(-1, width)


@kernel
def _spell(texts: Ints, data: NDArray[np.uint8]) -> Ints:
    edges = np.empty((len(data), 5), np.int32)
    at = 0
    for source, target, inner, length, rule in texts:
        for offset in range(length):
            edges[at, LOW] = edges[at, HIGH] = data[at]
            edges[at, TARGET] = target if offset == length - 1 else inner + offset
            edges[at, RULE] = NO_RULE if offset else rule
            edges[at, 4] = inner + offset - 1 if offset else source
            at += 1
    return edges


@inline
def _put(edges: Ints, at: int, low: int, high: int, target: int, rule: int, source: int) -> int:
    edges[at, LOW], edges[at, HIGH], edges[at, TARGET], edges[at, RULE], edges[at, 4] = low, high, target, rule, source
    return at + 1


@kernel
def _stamp(fragment: Machine, tails: Ints, places: Ints, first_rule: int, marks: Ints) -> Ints:
    """The edges of every copy of a fragment, with empty ones in and out. Also copies its marks."""
    pattern, own_marks = fragment.edges, fragment.marks
    edges = np.empty((len(places) * (len(pattern) + len(own_marks) + 1), 5), np.int32)
    at = 0
    for source, target, base in places:
        at = _put(edges, at, EPSILON, EPSILON, base, NO_RULE, source)
        for edge in range(len(pattern)):
            rule = NO_RULE if pattern[edge, RULE] == NO_RULE else first_rule + pattern[edge, RULE]
            at = _put(
                edges,
                at,
                pattern[edge, LOW],
                pattern[edge, HIGH],
                base + pattern[edge, TARGET],
                rule,
                base + tails[edge],
            )
        for state in range(len(own_marks)):
            for column in range(ACCEPTS + 1, 4):
                marks[base + state, column] = own_marks[state, column]
            if own_marks[state, ACCEPTS]:
                at = _put(edges, at, EPSILON, EPSILON, target, NO_RULE, base + state)
    return edges[:at]
