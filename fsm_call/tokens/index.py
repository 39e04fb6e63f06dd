"""Build the token tables: walk the vocabulary's trie from every DFA state.

Nearly all the work is in string interiors, which allow most tokens. Copies of one fragment share
it: the trie is walked once for each origin, and each copy only tries the tokens that leave it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from fsm_call import limits
from fsm_call.dfa.machine import ACCEPTS, CEILING, HIGH, LOW, ORIGIN, TARGET, Ints, Machine
from fsm_call.dfa.reduce import cheapest, sources
from fsm_call.jit import helper, inline, kernel
from fsm_call.tokens.tables import (
    DISTANCE,
    LIMIT,
    LIST,
    MASK,
    TRUST,
    TRUST_ALL,
    TRUST_NONE,
    TRUST_PLAIN,
    Tables,
)
from fsm_call.tokens.vocabulary import (
    BEGIN,
    CHILDREN,
    END,
    LABEL,
    OWN_END,
    Bytes,
    Vocabulary,
    VocabularyArrays,
)

_LONGEST_LIST = 1024  # past this, scanning a bitmask is as quick as gathering
_THINNING = 8
_QUOTE = ord('"')


class TooManyWideStates(Exception):
    def __init__(self, state: int) -> None:
        self.state = state


def build_tables(dfa: Machine, vocabulary: Vocabulary) -> Tables:
    states = np.empty((len(dfa.marks), 5), np.int32)
    states[:, DISTANCE] = _distances(dfa, vocabulary.arrays)
    states[:, LIMIT] = dfa.marks[:, CEILING]
    origins = dfa.marks[:, ORIGIN].copy()
    narrow = 50 * len(states)  # a narrow state takes a few dozen steps
    walk = partial(_index, dfa, vocabulary.arrays, origins)
    stopped_at, masks, list_first, list_ids = walk(states, limits.TRIE_STEPS // 32 + narrow)
    if stopped_at >= 0:  # a long walk is tried on a sample first, so that a refusal comes quickly
        stopped_at = walk(_sampled(states, origins), (limits.TRIE_STEPS + narrow) // _THINNING)[0]
        if stopped_at < 0:
            stopped_at, masks, list_first, list_ids = walk(states, 2 * limits.TRIE_STEPS + narrow)
    if stopped_at >= 0:
        raise TooManyWideStates(stopped_at)
    masks = masks.reshape(-1, len(vocabulary.arrays.plain))
    return Tables(
        dfa.first.copy(), dfa.edges.copy(), dfa.rules, states, masks.copy(), list_first.copy(), list_ids.copy()
    )


def _sampled(states: Ints, origins: Ints) -> Ints:
    """One in `_THINNING` of the states, or of their origins. The others look finished, so no walk starts there."""
    draws = np.random.default_rng(0).integers(_THINNING, size=len(states) + max(origins.max(), 0) + 1)
    is_skipped = draws[np.where(origins < 0, np.arange(len(states)), len(states) + origins)] > 0
    sample = states.copy()
    sample[is_skipped & (states[:, DISTANCE] > 0), DISTANCE] = 0
    return sample


def _distances(dfa: Machine, vocabulary: VocabularyArrays) -> Ints:
    """Counted in atoms, so that a vocabulary which lacks some bytes never leads into a dead end."""
    data, offsets, atoms = vocabulary.data, vocabulary.offsets, vocabulary.atoms
    single = offsets[atoms + 1] - offsets[atoms] == 1
    below = np.cumsum(np.bincount(data[offsets[atoms[single]]].astype(np.intp) + 1, minlength=257))
    usable = below[dfa.edges[:, HIGH] + 1] > below[dfa.edges[:, LOW]]
    all_tails = sources(dfa)
    tails, heads = [all_tails[usable]], [dfa.edges[usable, TARGET]]
    if not single.all():
        for state in np.unique(all_tails[dfa.edges[:, HIGH] > 0x7F]):
            heads.append(np.unique(_ends(dfa.first, dfa.edges, data, offsets, int(state), atoms[~single])))
            heads[-1] = heads[-1][heads[-1] >= 0]
            tails.append(np.full(len(heads[-1]), state, np.int32))
    moves = np.concatenate(tails)
    return cheapest(moves, np.concatenate(heads), np.ones(len(moves), np.int32), dfa.marks[:, ACCEPTS].copy())


@inline
def follow(first: Ints, edges: Ints, state: int, byte: int) -> int:
    """The next state if the counters are ignored, or -1."""
    target = -1
    for edge in range(first[state], first[state + 1]):
        if byte <= edges[edge, HIGH]:
            target = edges[edge, TARGET] if byte >= edges[edge, LOW] else -1
            break
    return target


@kernel
def follow_text(first: Ints, edges: Ints, state: int, text: Bytes) -> int:
    for byte in text:
        state = follow(first, edges, state, byte) if state >= 0 else -1
    return state


@kernel
def _ends(first: Ints, edges: Ints, data: Bytes, offsets: Ints, state: int, tokens: Ints) -> Ints:
    ends = np.empty(len(tokens), np.int32)
    for index, token in enumerate(tokens):
        ends[index] = follow_text(first, edges, state, data[offsets[token] : offsets[token + 1]])
    return ends


@helper
def _with_room(pool: Ints, size: int) -> Ints:
    grown = np.empty(2 * size, np.int32)
    for index in range(len(pool)):
        grown[index] = pool[index]
    return grown


@helper
def _intern(pool: Ints, starts: Ints, slots: Ints, length: int) -> int:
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
def _bit_count(mask: Ints) -> int:
    count = 0
    for word in mask:
        bits = word & 0xFFFFFFFF
        while bits:
            bits, count = bits & (bits - 1), count + 1
    return count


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
    dfa: Machine, vocabulary: VocabularyArrays, origins: Ints, states: Ints, steps: int
) -> tuple[int, Ints, Ints, Ints]:
    """Fill in `states`. Returns the state at which the steps ran out (or -1), the masks and the lists."""
    words, plain_count, size = len(vocabulary.plain), _bit_count(vocabulary.plain), 4
    while size < 2 * len(states):
        size *= 2
    masks, lists, memos = np.empty(4 * words, np.int32), np.empty(4096, np.int32), np.empty(4096, np.int32)
    mask_first, list_first = np.zeros((2, len(states) + 1), np.int32)
    mask_slots, list_slots = np.zeros((2, size + 1), np.int32)
    # For each origin: its first copy, and where `memos` has its found and its leaving tokens.
    shared, memo_end = np.full((max(origins.max(), 0) + 1, 4), -1, np.int32), 0
    found, leaving = np.empty(len(vocabulary.order), np.int32), np.empty(len(vocabulary.order), np.int32)
    scratch = _Scratch(
        np.empty(len(vocabulary.trie), np.int32), np.empty(len(vocabulary.trie), np.int32), found, leaving
    )

    for state in range(len(states)):
        origin = origins[state] if states[state, DISTANCE] > 0 else -1
        count, left, mask, trust = 0, 0, -1, TRUST_ALL if len(dfa.rules) == 0 else TRUST_NONE
        if origin >= 0 and shared[origin, 0] >= 0:
            model, begin, count, left = shared[origin]
            mask, trust = states[model, MASK], states[model, TRUST]
            _copy(memos, begin, found, 0, count)
            _copy(memos, begin + count, leaving, 0, left)
        elif states[state, DISTANCE] > 0:
            count, left, looping, seen = _walk(dfa, vocabulary, origins, states, state, scratch)
            steps -= seen + count
            if steps < 0:
                return state, masks, list_first, lists
            if count > _LONGEST_LIST:
                begin = mask_first[mask_slots[-1]]
                if begin + words > len(masks):
                    masks = _with_room(masks, begin + words)
                masks[begin : begin + words] = 0
                for token in found[:count]:
                    masks[begin + (token >> 5)] |= 1 << (token & 31)
                mask, count = _intern(masks, mask_first, mask_slots, words), 0
            if origin >= 0:
                if trust == TRUST_NONE and looping == plain_count and follow(dfa.first, dfa.edges, state, _QUOTE) >= 0:
                    trust = TRUST_PLAIN
                if memo_end + count + left > len(memos):
                    memos = _with_room(memos, memo_end + count + left)
                shared[origin, 0], shared[origin, 1] = state, memo_end
                shared[origin, 2], shared[origin, 3] = count, left
                _copy(found, 0, memos, memo_end, count)
                _copy(leaving, 0, memos, memo_end + count, left)
                memo_end += count + left

        begin = list_first[list_slots[-1]]
        if begin + count + left > len(lists):
            lists = _with_room(lists, begin + count + left)
        _copy(found, 0, lists, begin, count)
        end = _append_surviving(dfa, vocabulary, states, state, leaving[:left], lists, begin + count)
        states[state, MASK], states[state, TRUST] = mask, trust
        states[state, LIST] = _intern(lists, list_first, list_slots, end - begin)
    count = list_slots[-1]
    return -1, masks[: mask_first[mask_slots[-1]]], list_first[: count + 1], lists[: list_first[count]]
