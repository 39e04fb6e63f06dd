"""Distances in an automaton, and two ways to make it smaller."""

import numpy as np

from fsm_call.dfa.machine import ACCEPTS, HIGH, LOW, RULE, TARGET, Ints, Machine
from fsm_call.jit import helper, kernel


def sources(machine: Machine) -> Ints:
    """[edges] the state that each edge leaves."""
    return np.repeat(np.arange(len(machine.marks), dtype=np.int32), np.diff(machine.first))


def distances(machine: Machine, costs: Ints | None = None) -> Ints:
    """[states] the least cost of reaching an accepting state, or -1. An edge costs 1 by default."""
    costs = np.ones(len(machine.edges), np.int32) if costs is None else costs
    return cheapest(sources(machine), machine.edges[:, TARGET].copy(), costs, machine.marks[:, ACCEPTS].copy())


@kernel
def group(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """A counting sort: order[first[k]:first[k + 1]] are the places where `keys` is k."""
    first = np.zeros(count + 2, np.int32)
    for key in keys:
        first[key + 2] += 1
    for key in range(count):
        first[key + 2] += first[key + 1]
    order = np.empty(len(keys), np.int32)
    for place in range(len(keys)):
        order[first[keys[place] + 1]] = place
        first[keys[place] + 1] += 1
    return first[:-1], order


@kernel
def cheapest(tails: Ints, heads: Ints, costs: Ints, goals: Ints) -> Ints:
    """Search backwards from the goals over the moves tails[i] -> heads[i], which cost 0 or 1."""
    first, order = group(heads, len(goals))
    distance = np.full(len(goals), -1, np.int32)
    current, following = np.empty((2, len(goals) + len(heads)), np.int32)
    pending = level = 0
    for state in range(len(goals)):
        if goals[state]:
            current[pending] = state
            pending += 1
    while pending:
        waiting = 0
        while pending:
            pending -= 1
            state = current[pending]
            if distance[state] >= 0:
                continue
            distance[state] = level
            for place in range(first[state], first[state + 1]):
                if costs[order[place]]:
                    following[waiting] = tails[order[place]]
                    waiting += 1
                else:
                    current[pending] = tails[order[place]]
                    pending += 1
        for place in range(waiting):
            current[place] = following[place]
        pending, level = waiting, level + 1
    return distance


def trim(machine: Machine) -> Machine:
    """Drop the states from which no text is accepted. The start stays."""
    live = distances(machine) >= 0
    if live.all():
        return machine
    kept = live[machine.edges[:, TARGET]]
    live[0] = True
    edges = machine.edges[kept]
    edges[:, TARGET] = (np.cumsum(live) - 1)[edges[:, TARGET]]
    first = np.concatenate([[0], np.cumsum(kept)])[machine.first[np.append(live, True)]]
    return Machine(first.astype(np.int32), edges, machine.rules, machine.marks[live])


def minimise(machine: Machine) -> Machine:
    """Merge the equivalent states of a trimmed DFA whose edges don't depend on a counter."""
    rules, edges = machine.rules, machine.edges
    if len(rules):
        rules, numbers = np.unique(rules, axis=0, return_inverse=True)
        edges = edges.copy()
        edges[:, RULE] = np.append(numbers, -1)[edges[:, RULE]]
    blocks = distances(machine) + 1
    into_first, order = group(edges[:, TARGET].copy(), len(blocks))
    first, edges, leaders = _refine(machine.first, edges, blocks, into_first, sources(machine)[order])
    return Machine(first, edges, rules, machine.marks[leaders])


@kernel
def _refine(first: Ints, edges: Ints, blocks: Ints, into_first: Ints, into: Ints) -> tuple[Ints, Ints, Ints]:
    """Split blocks of states by where their edges lead, until none splits. `into` lists each state's predecessors.

    A round only looks at the predecessors of states that have just moved, or a long chain would be quadratic.
    """
    states, fresh = len(blocks), blocks.max() + 1
    out_first, out_edges = np.zeros(states + 1, np.int32), np.empty_like(edges)
    leaders, classes, following, renamed = np.empty((4, states), np.int32)
    sizes, heirs = np.zeros(fresh + states, np.int32), np.full(fresh + states, -1, np.int32)
    every, queued, rounds = np.empty(states, np.int32), np.zeros(states, np.int32), 0
    for place in range(states):
        sizes[blocks[place]] += 1
        every[place] = place
    pending = every
    while len(pending):
        count = _classify(first, edges, blocks, pending, classes, leaders, out_first, out_edges)
        members, waiting, rounds = np.zeros(count, np.int32), 0, rounds + 1
        for state in pending:
            members[classes[state]] += 1
            sizes[blocks[state]] -= 1
        # A block's number stays with the states that weren't looked at, or else with its largest class.
        for number in range(count):
            block = blocks[leaders[number]]
            if sizes[block] == 0 and (heirs[block] < 0 or members[number] > members[heirs[block]]):
                heirs[block] = number
        for number in range(count):
            block = blocks[leaders[number]]
            if heirs[block] != number:
                block, fresh = fresh, fresh + 1
            renamed[number], heirs[block] = block, -1
            sizes[block] += members[number]
        for state in pending:
            if blocks[state] != renamed[classes[state]]:
                blocks[state] = renamed[classes[state]]
                for before in into[into_first[state] : into_first[state + 1]]:
                    if queued[before] != rounds:
                        queued[before], following[waiting] = rounds, before
                        waiting += 1
        pending = following[:waiting].copy()
    # Number the blocks in the order of their first states, and then write the edges in those numbers.
    _classify(first, edges, blocks, every, classes, leaders, out_first, out_edges)
    count = _classify(first, edges, classes.copy(), every, classes, leaders, out_first, out_edges)
    return out_first[: count + 1], out_edges[: out_first[count]], leaders[:count]


@helper
def _classify(
    first: Ints, edges: Ints, blocks: Ints, states: Ints, classes: Ints, leaders: Ints, out_first: Ints, out_edges: Ints
) -> int:
    """Count the classes of `states` that agree in their block and their edges, and fill in the last four arrays."""
    size = 4
    while size < 2 * len(states):
        size *= 2
    slots, count = np.zeros(size, np.int32), 0
    for state in states:
        # Write the state's edges in terms of blocks, joining neighbours that act alike.
        begin = end = out_first[count]
        for edge in range(first[state], first[state + 1]):
            target, rule = blocks[edges[edge, TARGET]], edges[edge, RULE]
            joins = end > begin and out_edges[end - 1, HIGH] + 1 == edges[edge, LOW]
            if not (joins and out_edges[end - 1, TARGET] == target and out_edges[end - 1, RULE] == rule):
                out_edges[end, LOW], out_edges[end, TARGET], out_edges[end, RULE] = edges[edge, LOW], target, rule
                end += 1
            out_edges[end - 1, HIGH] = edges[edge, HIGH]
        digest = blocks[state] * 0x9E3779B1
        for edge in range(begin, end):
            for column in range(4):
                digest = (digest + out_edges[edge, column]) * 0x2545F4914F6CDD1D
                digest ^= digest >> 31
        slot = digest & (size - 1)
        while slots[slot]:
            other = slots[slot] - 1
            same = blocks[leaders[other]] == blocks[state] and out_first[other + 1] - out_first[other] == end - begin
            for offset in range(end - begin if same else 0):
                for column in range(4):
                    same &= out_edges[begin + offset, column] == out_edges[out_first[other] + offset, column]
            if same:
                break
            slot = (slot + 1) & (size - 1)
        if not slots[slot]:
            leaders[count] = state
            count += 1
            slots[slot], out_first[count] = count, end
        classes[state] = slots[slot] - 1
    return count
