"""Distances in an automaton, and two ways to make it smaller."""

import numpy as np

from fsm_call.compiler.dfa.machine import ACCEPTS, CALL, EFFECT, HIGH, KEEP, LEAST, LOW, RULE, TARGET, Ints, Machine
from fsm_call.jit import array_helper, kernel


def sources(machine: Machine) -> Ints:
    """[edges] the state that each edge leaves."""
    return np.repeat(np.arange(len(machine.marks), dtype=np.int32), np.diff(machine.first))


def distances(machine: Machine, costs: Ints | None = None) -> Ints:
    """[states] the least cost of reaching an accepting state, or -1. It takes no calls. An edge costs 1 by default."""
    costs = np.ones(len(machine.edges), np.int32) if costs is None else costs
    heads = machine.edges[:, TARGET].copy()
    return cheapest(sources(machine), heads, heads[:0], costs, goals(machine), False)


def goals(machine: Machine) -> Ints:
    """[states] 0 where the text or a nested part may end, and -1 elsewhere."""
    return (machine.marks[:, ACCEPTS] > 0).astype(np.int32) - 1


def effects(machine: Machine) -> Ints:
    """[edges]"""
    found: Ints = np.append(machine.rules[:, EFFECT], np.int32(KEEP))[machine.edges[:, RULE]]
    return found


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
def cheapest(tails: Ints, heads: Ints, entries: Ints, costs: Ints, start: Ints, is_depth: bool) -> Ints:
    """Search backwards from the states whose `start` isn't -1, over the moves tails[i] -> heads[i].

    The last moves are calls, which also take the way from their `entries`. That adds to their cost; or if `is_depth`,
    the cost is the most calls that are open at once.
    """
    plain, keys = len(heads) - len(entries), np.empty(len(heads) + len(entries), np.int32)
    for move in range(len(keys)):
        keys[move] = heads[move] if move < len(heads) else entries[move - len(heads)]
    first, order = group(keys, len(start))
    queue, is_queued, found = np.empty((3, len(start)), np.int32)
    taken = waiting = 0
    for state in range(len(start)):
        found[state], is_queued[state], queue[waiting] = start[state], start[state] >= 0, state
        waiting += is_queued[state]
    while waiting:
        state, taken, waiting = queue[taken], 0 if taken + 1 == len(queue) else taken + 1, waiting - 1
        is_queued[state] = 0
        for place in range(first[state], first[state + 1]):
            move = order[place] if order[place] < len(heads) else order[place] - len(entries)
            after, inside, tail = found[heads[move]], found[entries[move - plain]] if move >= plain else 0, tails[move]
            cost = max(after, inside + costs[move]) if is_depth else min(after + inside + costs[move], 1 << 30)
            if after >= 0 and inside >= 0 and not 0 <= found[tail] <= cost:
                found[tail] = cost
                if not is_queued[tail]:
                    end = taken + waiting
                    is_queued[tail], queue[end if end < len(queue) else end - len(queue)] = 1, tail
                    waiting += 1
    return found


def without_dead_ends(nfa: Machine) -> Machine:
    """Drop the edges after which no text is accepted, so that no subset is a dead end either."""
    calls, tails, heads = np.flatnonzero(effects(nfa) >= CALL), sources(nfa), nfa.edges[:, TARGET].copy()
    entries, resumes = heads[calls], nfa.rules[nfa.edges[calls, RULE], LEAST]
    heads[calls] = tails[calls]  # as plain moves, they lead nowhere
    moves = np.concatenate([tails, tails[calls]]), np.concatenate([heads, resumes]), entries
    live = cheapest(*moves, np.zeros(len(moves[0]), np.int32), goals(nfa), False) >= 0
    if live.all():
        return nfa
    kept = live[nfa.edges[:, TARGET]]
    kept[calls] &= live[resumes]
    return nfa._replace(first=np.append(0, np.cumsum(kept)).astype(np.int32)[nfa.first], edges=nfa.edges[kept])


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
        ranked = np.lexsort(rules.view(np.int64).T)  # `np.unique` is far slower on rows
        is_new = np.append(True, np.diff(rules[ranked], axis=0).any(1))
        rules, numbers = rules[ranked[is_new]], np.empty_like(ranked)
        numbers[ranked] = np.cumsum(is_new) - 1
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
    states, fresh = len(blocks), 0
    for block in blocks:
        fresh = max(fresh, block + 1)
    out_first, out_edges = np.zeros(states + 1, np.int32), np.empty_like(edges)
    leaders, classes, following, renamed = np.empty((4, states), np.int32)
    sizes, heirs = np.zeros(fresh + states, np.int32), np.empty(fresh + states, np.int32)
    for block in range(len(heirs)):
        heirs[block] = -1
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


@array_helper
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
