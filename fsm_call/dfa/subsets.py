"""The subset construction, which also serves for intersection and difference.

A counter's value follows from the text alone (characters so far, items so far), so all the
branches in a subset agree on it. They may disagree on its bounds: the edge is then split by value.
"""

from typing import NamedTuple

import numpy as np

from fsm_call.dfa.machine import (
    ACCEPTS,
    CEILING,
    COUNTER,
    EFFECT,
    EPSILON,
    HIGH,
    LEAST,
    LOW,
    MOST,
    NO_RULE,
    ORIGIN,
    RULE,
    SOURCE,
    TARGET,
    UNBOUNDED,
    Ints,
    Machine,
    TooManyStates,
)
from fsm_call.jit import helper, inline, kernel

_EDGES_PER_STATE = 8
_MEMBERS = 30_000_000  # over all subsets; it bounds the time as well as the memory


class _Subsets(NamedTuple):
    members: Ints  # DFA state i stands for the NFA states members[starts[i]:starts[i + 1]]
    starts: Ints
    slots: Ints  # a hash table of DFA states, each plus one
    known: Ints  # [NFA states] the DFA state that this one alone leads to, or -1
    seen: Ints  # [NFA states] the last closure that held it
    stack: Ints
    tally: Ints  # DFA states so far, closures so far


def determinise(nfa: Machine, limit: int) -> Machine:
    capacity = 2 * len(nfa.marks) + 256
    while True:
        capacity = min(capacity, limit)
        room = capacity * _EDGES_PER_STATE + len(nfa.edges)
        dfa = Machine(
            np.empty(capacity + 1, np.int32),
            np.empty((room, 4), np.int32),
            np.empty((room if len(nfa.rules) else 0, 4), np.int32),
            np.empty((capacity, 4), np.int32),
        )
        members = np.empty((_MEMBERS if capacity == limit else min(32 * capacity, _MEMBERS)) + len(nfa.marks), np.int32)
        slots = np.zeros(2 << capacity.bit_length(), np.int32)
        states, edges, rules = _crawl(nfa, dfa, members, slots)
        if edges >= 0:
            return Machine(dfa.first[: states + 1], dfa.edges[:edges], dfa.rules[:rules].copy(), dfa.marks[:states])
        if capacity == limit:
            raise TooManyStates(limit, int(dfa.marks[states - 1, SOURCE]))
        capacity *= 8


@inline
def _next_cut(lows: Ints, highs: Ints, count: int, at: int) -> int:
    """The first value after `at` where one of the inclusive ranges starts or stops."""
    cut = UNBOUNDED + 1
    for index in range(count):
        if lows[index] > at:
            cut = min(cut, lows[index])
        elif highs[index] >= at:
            cut = min(cut, highs[index] + 1)
    return cut


@helper
def _intern(nfa: Machine, out_marks: Ints, subsets: _Subsets, seeds: int) -> int:
    """The state for the closure of stack[:seeds], or -1 if there is no room for it."""
    first, edges, _, marks = nfa
    members, starts, slots, known, seen, stack, tally = subsets
    alone = stack[0] if seeds == 1 else -1
    states = int(tally[0])
    begin = end = starts[states]
    if states == len(out_marks) or begin + len(marks) > len(members):
        return -1
    tally[1] += 1
    digest = 0
    while seeds:
        seeds -= 1
        member = stack[seeds]
        if seen[member] == tally[1]:
            continue
        seen[member] = tally[1]
        matters = marks[member, ACCEPTS] != 0
        for edge in range(first[member], first[member + 1]):
            if edges[edge, LOW] == EPSILON:
                stack[seeds] = edges[edge, TARGET]
                seeds += 1
            else:
                matters = True
        if matters:
            members[end] = member
            end += 1
            mixed = (member + 1) * 0x2545F4914F6CDD1D
            digest += (mixed ^ (mixed >> 29)) * 0x1B03738712FAD5C9 >> 24
    slot = digest & (len(slots) - 1)
    while slots[slot]:
        other = slots[slot] - 1
        same = starts[other + 1] - starts[other] == end - begin
        for index in range(starts[other], starts[other + 1] if same else 0):
            same &= seen[members[index]] == tally[1]
        if same:
            break
        slot = (slot + 1) & (len(slots) - 1)
    if not slots[slot]:
        slots[slot] = tally[0] = states + 1
        starts[states + 1] = end
        source = members[begin] if end > begin else 0
        accepts, origin, ceiling = 0, marks[source, ORIGIN], 0
        for index in range(begin, end):
            accepts |= marks[members[index], ACCEPTS]
            origin = origin if origin == marks[members[index], ORIGIN] else -1
            ceiling = max(ceiling, marks[members[index], CEILING])
        out_marks[states, ACCEPTS], out_marks[states, ORIGIN] = accepts, origin
        out_marks[states, CEILING], out_marks[states, SOURCE] = ceiling, source
    if alone >= 0:
        known[alone] = slots[slot] - 1
    return int(slots[slot] - 1)


@kernel
def _crawl(nfa: Machine, dfa: Machine, members: Ints, slots: Ints) -> tuple[int, int, int]:
    """Fill `dfa`, and return its counts of states, edges (-1 if it ran out of room) and rules."""
    first, edges, rules, marks = nfa
    out_first, out_edges, out_rules, out_marks = dfa
    starts, known = np.zeros(len(out_marks) + 2, np.int32), np.full(len(marks), -1, np.int32)
    stack, tally = np.empty(len(edges) + len(marks) + 1, np.int32), np.zeros(2, np.int32)
    subsets = _Subsets(members, starts, slots, known, np.zeros(len(marks), np.int32), stack, tally)
    # The byte edges of the current subset, then those among them that cover the current byte.
    lows, highs, numbers = np.empty((3, len(edges) + 1), np.int32)
    leasts, mosts, targets = np.empty((3, len(edges) + 1), np.int32)

    stack[0] = 0
    _intern(nfa, out_marks, subsets, 1)
    state = edge_count = rule_count = 0
    while state < tally[0]:
        out_first[state] = edge_count
        count = 0
        for index in range(starts[state], starts[state + 1]):
            for edge in range(first[members[index]], first[members[index] + 1]):
                if edges[edge, LOW] != EPSILON:
                    lows[count], highs[count], numbers[count] = edges[edge, LOW], edges[edge, HIGH], edge
                    count += 1
        byte = _next_cut(lows, highs, count, -1)
        while byte < 256:
            next_byte = _next_cut(lows, highs, count, byte)
            active, counter, effect, uniform = 0, -1, 0, True
            for index in range(count):
                if lows[index] <= byte <= highs[index]:
                    rule = edges[numbers[index], RULE]
                    targets[active], leasts[active], mosts[active] = edges[numbers[index], TARGET], 0, UNBOUNDED
                    if rule != NO_RULE:
                        counter, effect = rules[rule, COUNTER], max(effect, rules[rule, EFFECT])
                        leasts[active], mosts[active] = rules[rule, LEAST], rules[rule, MOST]
                    uniform &= leasts[active] == leasts[0] and mosts[active] == mosts[0]
                    active += 1
            value = -1  # stands for the first edge, which leads to every target
            while active and value <= UNBOUNDED:
                next_value = UNBOUNDED + 1 if uniform else _next_cut(leasts, mosts, active, value)
                seeds = 0
                for index in range(active):
                    if value < 0 or leasts[index] <= value <= mosts[index]:
                        stack[seeds] = targets[index]
                        seeds += 1
                if seeds:
                    target = known[stack[0]] if seeds == 1 else -1
                    if target < 0:
                        target = _intern(nfa, out_marks, subsets, seeds)
                    if target < 0 or edge_count == len(out_edges):
                        return int(tally[0]), -1, 0
                    out_edges[edge_count, LOW], out_edges[edge_count, HIGH] = byte, next_byte - 1
                    out_edges[edge_count, TARGET], out_edges[edge_count, RULE] = target, NO_RULE
                    if counter >= 0:
                        out_rules[rule_count, COUNTER], out_rules[rule_count, EFFECT] = counter, effect
                        out_rules[rule_count, LEAST] = leasts[0] if uniform else max(value, 0)
                        out_rules[rule_count, MOST] = mosts[0] if uniform else -1 if value < 0 else next_value - 1
                        out_edges[edge_count, RULE] = rule_count
                        rule_count += 1
                    edge_count += 1
                value = next_value
            byte = next_byte
        state += 1
    out_first[state] = edge_count
    return state, edge_count, rule_count
