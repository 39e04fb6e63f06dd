"""Walk the vocabulary's trie from every DFA state.

Nearly all the work is in string interiors, which allow most tokens. Copies of one fragment share
it: the trie is walked once for each origin, and each copy only tries the tokens that leave it.
"""

from typing import NamedTuple

import numpy as np

from fsm_call.compiler.dfa.machine import ACCEPTS, HIGH, LOW, TARGET, Ints, Machine
from fsm_call.compiler.dfa.walk import follow
from fsm_call.compiler.tokens.tables import (
    DISTANCE,
    LIST,
    MASK,
    TRUST,
    TRUST_NONE,
    TRUST_PLAIN,
)
from fsm_call.compiler.tokens.vocabulary import (
    BEGIN,
    CHILDREN,
    END,
    LABEL,
    OWN_END,
    VocabularyArrays,
)
from fsm_call.jit import array_helper, helper, inline, kernel

LONGEST_LIST = 1024  # past this, scanning a bitmask is as quick as gathering
_MASK, _TRUST, MEMO, _FOUND, LEFT = range(5)
_QUOTE = ord('"')


class Walks(NamedTuple):
    """What is known of each origin."""

    shared: Ints  # [origins, 5] its mask, its trust, and where `memos` has its found and its leaving tokens; or -1
    memos: Ints
    masks: Ints  # flat


def indexed(
    dfa: Machine, vocabulary: VocabularyArrays, origins: Ints, known: Walks, states: Ints, steps: int
) -> tuple[int, Walks, Ints, Ints]:
    """Fill in `states`. Returns the state at which the steps ran out (or -1), the walks, and the lists."""
    shared = np.full((max(origins.max() + 1, len(known.shared), 1), 5), -1, np.int32)
    shared[: len(known.shared)] = known.shared
    starts = np.zeros((2, len(states) + len(known.shared) + 1), np.int32)
    slots = np.zeros((2, 1 + (2 << starts.shape[1].bit_length())), np.int32)
    scratch = _Scratch(*np.empty((2, len(vocabulary.trie)), np.int32), *np.empty((2, len(vocabulary.order)), np.int32))
    walks, plain = known._replace(shared=shared), int(np.bitwise_count(vocabulary.plain.view(np.uint32)).sum())
    stopped_at, memos, masks, lists = _index(
        dfa, vocabulary, origins, states, steps, walks, starts, slots, scratch, plain
    )
    list_first = starts[1, : slots[1, -1] + 1]
    return stopped_at, Walks(shared, memos, masks[: starts[0, slots[0, -1]]]), list_first, lists[: list_first[-1]]


@array_helper
def _with_room(pool: Ints, size: int) -> Ints:
    grown = np.empty(2 * size, np.int32)
    for index in range(len(pool)):
        grown[index] = pool[index]
    return grown


@helper
def intern(pool: Ints, starts: Ints, slots: Ints, length: int) -> int:
    """Number the `length` values just past the end of the pool, keeping them only if they are new.

    The last slot counts the entries.
    """
    count = slots[-1]
    begin = starts[count]
    digest = length
    for index in range(begin, begin + length):
        digest = (digest ^ (digest >> 32)) * 0x2545F4914F6CDD1D + pool[index]
    slot = (digest * 0x2545F4914F6CDD1D >> 24) & (len(slots) - 2)
    while slots[slot]:
        other = starts[slots[slot] - 1]
        same = starts[slots[slot]] - other == length
        for offset in range(length if same else 0):
            same &= pool[other + offset] == pool[begin + offset]
        if same:
            return int(slots[slot] - 1)
        slot = (slot + 1) & (len(slots) - 2)
    slots[slot] = slots[-1] = count + 1
    starts[count + 1] = begin + length
    return int(count)


class _Scratch(NamedTuple):
    """Room for one walk of the trie."""

    nodes: Ints  # [trie nodes] the queue
    arrivals: Ints  # [trie nodes] the DFA state at each
    found: Ints  # [tokens] those that are allowed, and stay inside the state's fragment
    leaving: Ints  # [tokens] those that leave it, which each copy must try for itself


@inline
def _first_child_from(trie: Ints, child: int, last: int, byte: int) -> int:
    while child < last:
        middle = (child + last) // 2
        if trie[middle, LABEL] < byte:
            child = middle + 1
        else:
            last = middle
    return child


@inline
def _walk(
    dfa: Machine, vocabulary: VocabularyArrays, origins: Ints, states: Ints, state: int, scratch: _Scratch
) -> tuple[int, int, int, int]:
    """Fill `scratch`. Returns the counts of found and leaving tokens, of plain ones that loop, and of nodes seen."""
    first, edges, trie, order, plain = dfa.first, dfa.edges, vocabulary.trie, vocabulary.order, vocabulary.plain
    nodes, arrivals, found, leaving = scratch.nodes, scratch.arrivals, scratch.found, scratch.leaving
    nodes[0], arrivals[0] = 0, state
    count, left, looping, done, pending = 0, 0, 0, 0, 1
    while done < pending:
        node, at = nodes[done], arrivals[done]
        done += 1
        child, last, edge = trie[node, CHILDREN], trie[node + 1, CHILDREN], first[at]
        while child < last and edge < first[at + 1]:  # merge the children with the edges
            if trie[child, LABEL] > edges[edge, HIGH]:
                edge += 1
            elif trie[child, LABEL] < edges[edge, LOW]:
                child = _first_child_from(trie, child, last, edges[edge, LOW])
            else:
                target, begin = edges[edge, TARGET], trie[child, BEGIN]
                if origins[state] >= 0 and origins[target] < 0:
                    for place in range(begin, min(trie[child, END], begin + len(order) - left)):
                        leaving[left] = order[place]
                        left += 1
                else:
                    for place in range(begin, trie[child, OWN_END]):
                        if states[target, DISTANCE] >= 0 and count < len(order):
                            found[count] = token = order[place]
                            count += 1
                            looping += (target == state) & (plain[token >> 5] >> (token & 31))
                    if trie[child, CHILDREN] < trie[child + 1, CHILDREN]:
                        nodes[pending], arrivals[pending] = child, target
                        pending += 1
                child += 1
    return count, left, looping, pending


@inline
def _copy(source: Ints, start: int, target: Ints, begin: int, count: int) -> None:
    for index in range(count):
        target[begin + index] = source[start + index]


@inline
def _append_surviving(
    dfa: Machine, vocabulary: VocabularyArrays, states: Ints, state: int, tokens: Ints, out: Ints, end: int
) -> int:
    """Write those tokens that lead on from the state to `out[end:]`, and return the new end."""
    first, edges, data, offsets = dfa.first, dfa.edges, vocabulary.data, vocabulary.offsets
    for token in tokens:
        at = state
        for place in range(offsets[token], offsets[token + 1]):
            at = follow(first, edges, at, data[place])
            if at < 0:
                break
        if at >= 0 and states[at, DISTANCE] >= 0:
            out[end] = token
            end += 1
    return end


@kernel
def _index(
    dfa: Machine,
    vocabulary: VocabularyArrays,
    origins: Ints,
    states: Ints,
    steps: int,
    known: Walks,
    starts: Ints,
    slots: Ints,
    scratch: _Scratch,
    plain_count: int,
) -> tuple[int, Ints, Ints, Ints]:
    """`starts` and `slots` intern the masks in row 0, and the lists in row 1. Returns the three pools too."""
    words, shared, memo_end, found, leaving = (
        len(vocabulary.plain),
        known.shared,
        len(known.memos),
        scratch.found,
        scratch.leaving,
    )
    mask_first, list_first, mask_slots, list_slots = starts[0], starts[1], slots[0], slots[1]
    masks, memos = _with_room(known.masks, len(known.masks)), _with_room(known.memos, memo_end)
    lists = np.empty(4096, np.int32)
    for _ in range(len(known.masks) // words):
        intern(masks, mask_first, mask_slots, words)
    for state in range(len(states)):
        is_walked = states[state, DISTANCE] > 0 and dfa.marks[state, ACCEPTS] == 0
        origin = origins[state] if is_walked else -1
        count, left, mask, trust = 0, 0, -1, TRUST_NONE
        if origin >= 0 and shared[origin, MEMO] >= 0:
            mask, trust, begin = shared[origin, _MASK], shared[origin, _TRUST], shared[origin, MEMO]
            count, left = shared[origin, _FOUND], shared[origin, LEFT]
            _copy(memos, begin, found, 0, count)
            _copy(memos, begin + count, leaving, 0, left)
        elif is_walked:
            count, left, looping, seen = _walk(dfa, vocabulary, origins, states, state, scratch)
            steps -= seen + count
            if steps < 0:
                return state, memos, masks, lists
            if count > LONGEST_LIST:
                begin = mask_first[mask_slots[-1]]
                if begin + words > len(masks):
                    masks = _with_room(masks, begin + words)
                for word in range(words):
                    masks[begin + word] = 0
                for index in range(count):
                    masks[begin + (found[index] >> 5)] |= 1 << (found[index] & 31)
                mask, count = intern(masks, mask_first, mask_slots, words), 0
            if origin >= 0:
                if looping == plain_count and follow(dfa.first, dfa.edges, state, _QUOTE) >= 0:
                    trust = TRUST_PLAIN
                if memo_end + count + left > len(memos):
                    memos = _with_room(memos, memo_end + count + left)
                shared[origin, _MASK], shared[origin, _TRUST], shared[origin, MEMO] = mask, trust, memo_end
                shared[origin, _FOUND], shared[origin, LEFT] = count, left
                _copy(found, 0, memos, memo_end, count)
                _copy(leaving, 0, memos, memo_end + count, left)
                memo_end += count + left
        begin = list_first[list_slots[-1]]
        if begin + count + left > len(lists):
            lists = _with_room(lists, begin + count + left)
        _copy(found, 0, lists, begin, count)
        end = _append_surviving(dfa, vocabulary, states, state, leaving[:left], lists, begin + count)
        states[state, MASK], states[state, TRUST] = mask, trust
        states[state, LIST] = intern(lists, list_first, list_slots, end - begin)
    return -1, memos[:memo_end], masks, lists
