"""The subset construction, which also serves for intersection and difference.

A counter's value follows from the text alone (characters so far, items so far), so all the
branches in a subset agree on it. They may disagree on its bounds: the edge is then split by value.

So does the stack, since all branches open and close their brackets together. A call enters the union of their nested
parts, and the state in which that ends tells which branches go on.
"""

from typing import NamedTuple

import numpy as np

from fsm_call.compiler.dfa.machine import (
    ACCEPTS,
    CALL,
    CALL_MIXED,
    CALLER,
    CEILING,
    COUNTER,
    EFFECT,
    EPSILON,
    EXIT,
    HIGH,
    LEAST,
    LOW,
    MOST,
    NEXT,
    NO_RULE,
    ORIGIN,
    PLAIN_ORIGINS,
    RESUME,
    RETURN,
    RETURNS,
    RULE,
    SOURCE,
    TARGET,
    UNBOUNDED,
    VETO,
    Ints,
    Machine,
    TooManyStates,
)
from fsm_call.jit import helper, inline, kernel

_FULL, _EMPTY = -1, -2  # in place of a state
_EDGES_PER_STATE = 8
_MEMBERS = 30_000_000  # over all subsets; it bounds the time as well as the memory


class _Subsets(NamedTuple):
    members: Ints  # DFA state i stands for the NFA states members[starts[i]:starts[i + 1]]
    starts: Ints
    slots: Ints  # a hash table of DFA states, each plus one
    known: Ints  # [NFA states] the DFA state that this one alone leads to, or -1
    seen: Ints  # [NFA states] the last closure that held it
    stack: Ints
    tally: Ints  # so far: DFA states, closures, returns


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
            np.empty((capacity if len(nfa.rules) else 0, 4), np.int32),
        )
        members = np.empty((_MEMBERS if capacity == limit else min(32 * capacity, _MEMBERS)) + len(nfa.marks), np.int32)
        slots = np.zeros(2 << capacity.bit_length(), np.int32)
        starts, known = np.zeros(capacity + 2, np.int32), np.full(len(nfa.marks), -1, np.int32)
        stack, seen = np.empty(len(nfa.edges) + len(nfa.marks) + 1, np.int32), np.zeros(len(nfa.marks), np.int32)
        subsets = _Subsets(members, starts, slots, known, seen, stack, np.zeros(3, np.int32))
        edges, rules = _crawl(
            nfa, dfa, subsets, np.empty((6, len(nfa.edges) + 1), np.int32), np.zeros((3, capacity), np.int32)
        )
        states, _, returns = subsets.tally
        if edges >= 0:
            parts = dfa.edges[:edges], dfa.rules[:rules].copy(), dfa.marks[:states], dfa.returns[:returns].copy()
            return Machine(dfa.first[: states + 1], *parts)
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
    """The state for the closure of stack[:seeds]."""
    first, edges, marks = nfa.first, nfa.edges, nfa.marks
    members, starts, slots, known, seen, stack, tally = subsets
    alone = stack[0] if seeds == 1 else -1
    states = int(tally[0])
    begin = end = starts[states]
    if states == len(out_marks) or begin + len(marks) > len(members):
        return _FULL
    tally[1] += 1
    for index in range(seeds):
        edge = first[stack[index]]
        if edge < first[stack[index] + 1] and edges[edge, LOW] == VETO:
            seen[edges[edge, TARGET]] = tally[1]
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
            elif edges[edge, LOW] != VETO:
                matters = True
        if matters:
            members[end] = member
            end += 1
            mixed = (member + 1) * 0x2545F4914F6CDD1D
            digest += (mixed ^ (mixed >> 29)) * 0x1B03738712FAD5C9 >> 24
    if states and end == begin:
        return _EMPTY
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
        accepts, origin, ceiling, plain, plain_ceiling = 0, marks[source, ORIGIN], 0, -1, -1
        for index in range(begin, end):
            member = members[index]
            accepts, ceiling = accepts | marks[member, ACCEPTS], max(ceiling, marks[member, CEILING])
            origin = origin if origin == marks[member, ORIGIN] else -1
            if 0 <= marks[member, ORIGIN] < PLAIN_ORIGINS:
                plain, plain_ceiling = marks[member, ORIGIN], max(plain_ceiling, marks[member, CEILING])
        origin = plain if plain_ceiling == ceiling else origin  # a string of any text allows all that the others do
        out_marks[states, ACCEPTS], out_marks[states, ORIGIN] = accepts, origin
        out_marks[states, CEILING], out_marks[states, SOURCE] = ceiling, source
    if alone >= 0:
        known[alone] = slots[slot] - 1
    return int(slots[slot] - 1)


@helper
def _link(nfa: Machine, dfa: Machine, subsets: _Subsets, state: int, edge: int, ending: int) -> bool:
    """Give the call on this edge its return from one ending, unless it has it. False if there is no room."""
    members, starts, tally, call = subsets.members, subsets.starts, subsets.tally, dfa.edges[edge, RULE]
    row, seeds = dfa.rules[call, LEAST], 0
    while row >= 0:
        if dfa.returns[row, EXIT] == ending:
            return True
        row = dfa.returns[row, NEXT]
    for index in range(starts[state], starts[state + 1]):
        for own in range(nfa.first[members[index]], nfa.first[members[index] + 1]):
            rule = nfa.edges[own, RULE]
            if nfa.edges[own, LOW] == dfa.edges[edge, LOW] and rule != NO_RULE:
                for last in range(starts[ending], starts[ending + 1]):
                    if members[last] == nfa.rules[rule, MOST]:
                        subsets.stack[seeds] = nfa.rules[rule, LEAST]
                        seeds += 1
    resume, row = _intern(nfa, dfa.marks, subsets, seeds), tally[2]
    if resume < 0 or row == len(dfa.returns):
        return False
    dfa.returns[row, EXIT], dfa.returns[row, RESUME], dfa.returns[row, CALLER] = ending, resume, edge
    dfa.returns[row, NEXT], dfa.rules[call, LEAST], tally[2] = dfa.rules[call, LEAST], row, row + 1
    return True


@helper
def _link_all(nfa: Machine, dfa: Machine, subsets: _Subsets, call: int, crawled: int, search: Ints, stamp: int) -> bool:
    """For a call into several parts at once: from each ending that its entry is known to lead to."""
    edge, caller = search[0, call], dfa.rules[dfa.edges[search[0, call], RULE], MOST]
    search[1, 0], pending = dfa.edges[edge, TARGET], 1
    search[2, search[1, 0]] = stamp
    while pending:
        pending -= 1
        state = search[1, pending]
        if dfa.marks[state, ACCEPTS]:
            if not _link(nfa, dfa, subsets, caller, edge, state):
                return False
        elif state < crawled:
            for own in range(dfa.first[state], dfa.first[state + 1]):
                rule = dfa.edges[own, RULE]
                is_call = rule != NO_RULE and dfa.rules[rule, EFFECT] >= CALL
                row = dfa.rules[rule, LEAST] if is_call else 0
                while row >= 0:
                    target = dfa.returns[row, RESUME] if is_call else dfa.edges[own, TARGET]
                    row = dfa.returns[row, NEXT] if is_call else -1
                    if search[2, target] != stamp:
                        search[2, target], search[1, pending] = stamp, target
                        pending += 1
    return True


@kernel
def _crawl(nfa: Machine, dfa: Machine, subsets: _Subsets, scratch: Ints, search: Ints) -> tuple[int, int]:
    """Fill `dfa`, and return its counts of edges (-1 if it ran out of room) and of rules.

    The rows of `search` are the edges of the calls into several parts, a stack of states, and a stamp for each state.
    """
    first, edges, rules = nfa.first, nfa.edges, nfa.rules
    out_first, out_edges, out_rules, out_marks = dfa.first, dfa.edges, dfa.rules, dfa.marks
    members, starts, known, stack, tally = subsets.members, subsets.starts, subsets.known, subsets.stack, subsets.tally
    # The byte edges of the current subset, then those among them that cover the current byte.
    lows, highs, numbers, leasts, mosts, targets = (
        scratch[0],
        scratch[1],
        scratch[2],
        scratch[3],
        scratch[4],
        scratch[5],
    )
    stack[0] = 0
    _intern(nfa, out_marks, subsets, 1)
    state = edge_count = rule_count = shared_calls = stamp = 0
    while state < tally[0]:
        out_first[state] = edge_count
        count = 0
        for index in range(starts[state], starts[state + 1]):
            for edge in range(first[members[index]], first[members[index] + 1]):
                if edges[edge, LOW] >= 0:
                    lows[count], highs[count], numbers[count] = edges[edge, LOW], edges[edge, HIGH], edge
                    count += 1
        byte = _next_cut(lows, highs, count, -1)
        while byte < 256:
            next_byte = _next_cut(lows, highs, count, byte)
            active, counter, effect, uniform, ending = 0, -1, 0, True, -1
            for index in range(count):
                if lows[index] <= byte <= highs[index]:
                    rule = edges[numbers[index], RULE]
                    targets[active], leasts[active], mosts[active] = edges[numbers[index], TARGET], 0, UNBOUNDED
                    if rule != NO_RULE and rules[rule, EFFECT] >= CALL:
                        ending = rules[rule, MOST] if not active or ending == rules[rule, MOST] else -1
                        is_alike = not active or effect == rules[rule, EFFECT]
                        counter, effect = 1, rules[rule, EFFECT] if is_alike else CALL_MIXED
                    elif rule != NO_RULE:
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
                target = known[stack[0]] if seeds == 1 else _FULL if seeds else _EMPTY
                if target == _FULL:
                    target = _intern(nfa, out_marks, subsets, seeds)
                if target == _FULL or edge_count == len(out_edges) or shared_calls == search.shape[1]:
                    return -1, 0
                if target != _EMPTY:
                    if out_marks[target, ACCEPTS] & ~out_marks[state, ACCEPTS] & RETURNS:
                        counter, effect = 1, RETURN
                    out_edges[edge_count, LOW], out_edges[edge_count, HIGH] = byte, next_byte - 1
                    out_edges[edge_count, TARGET], out_edges[edge_count, RULE] = target, NO_RULE
                    if counter >= 0:
                        out_rules[rule_count, COUNTER], out_rules[rule_count, EFFECT] = counter, effect
                        out_rules[rule_count, LEAST] = leasts[0] if uniform else max(value, 0)
                        out_rules[rule_count, MOST] = mosts[0] if uniform else -1 if value < 0 else next_value - 1
                        out_edges[edge_count, RULE] = rule_count
                        rule_count += 1
                    if effect >= CALL:
                        out_rules[rule_count - 1, LEAST], out_rules[rule_count - 1, MOST] = -1, state
                        search[0, shared_calls], stack[0] = edge_count, ending
                        shared_calls += ending < 0
                        if ending >= 0:  # one part has one ending, which needs no search
                            ending = _intern(nfa, out_marks, subsets, 1)
                            if ending < 0 or not _link(nfa, dfa, subsets, state, edge_count, ending):
                                return -1, 0
                    edge_count += 1
                value = next_value
            byte = next_byte
        state += 1
        out_first[state], linked = edge_count, -1
        while state == tally[0] and linked != tally[2]:  # a new return may open the way to another ending
            linked = tally[2]
            for call in range(shared_calls):
                stamp += 1
                if not _link_all(nfa, dfa, subsets, call, state, search, stamp):
                    return -1, 0
    return edge_count, rule_count
