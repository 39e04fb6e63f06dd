"""Walk the trie once for all the wide states of a pattern, such as the 250 that count a host name's letters.

Tokens that do the same from each of those states are of one kind. A pattern tells few classes of bytes apart, so there
are only hundreds of kinds, and only they are followed from each state.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.dfa.machine import HIGH, LOW, PLAIN_ORIGINS, TARGET, Ints, Machine
from fsm_call.compiler.tokens.tables import DISTANCE, TRUST_NONE, TRUST_PLAIN
from fsm_call.compiler.tokens.trie_walk import LONGEST_LIST, MEMO, Walks, intern
from fsm_call.compiler.tokens.vocabulary import BEGIN, CHILDREN, LABEL, OWN_END, VocabularyArrays, members
from fsm_call.jit import kernel

_FEWEST_WIDE = 4  # fewer are as quickly walked one by one
_MOST_ORIGINS, _MOST_CELLS = 4096, 2**22  # past these, the walks one by one take less memory
_MOST_KINDS = 2**14
_LEFT, _DEAD = -2, -1  # as indices, the last two rows of a table of moves
Indices = NDArray[Any]


def with_patterns(dfa: Machine, vocabulary: VocabularyArrays, origins: Ints, states: Ints, known: Walks) -> Walks:
    """`known`, and what the wide origins of patterns allow. Whatever this leaves out is walked state by state."""
    inside = np.flatnonzero(origins >= PLAIN_ORIGINS)
    own, places = np.unique(origins[inside], return_index=True)
    if not _FEWEST_WIDE <= len(own) <= _MOST_ORIGINS or (states[inside, DISTANCE] <= 0).any():
        return known
    moves = _moves(dfa, origins, own, inside[places])
    letters = moves[:, ord("a") : ord("z") + 1]
    is_wide = (letters >= 0).sum(1) > 20
    for _ in range(2):  # a token goes on past an escape such as %2f
        is_wide |= (is_wide[letters] & (letters >= 0)).sum(1) > 5
    shared = np.pad(known.shared, ((0, own[-1] + 1 - len(known.shared)), (0, 0)), constant_values=-1)
    masks = {mask.tobytes(): row for row, mask in enumerate(known.masks.reshape(-1, len(vocabulary.plain)))}
    # A pattern's string is also a plain one, so no other tokens can end it.
    plain = known.shared[known.shared[:, MEMO] >= 0, MEMO:]
    may_leave = np.unique(np.concatenate([known.memos[begin + count :][:left] for begin, count, left in plain]))
    memos, end = [known.memos], len(known.memos)
    for begin, stop in _fragments(moves):
        if len(wide := np.flatnonzero(is_wide[begin:stop])) < _FEWEST_WIDE:
            continue
        table = np.where(moves[begin:stop] >= 0, moves[begin:stop] - begin, moves[begin:stop])
        walks = _walks(vocabulary, table, wide, may_leave)
        for origin, (mask, trust, found, leaving) in zip(own[begin + wide], walks, strict=False):
            shared[origin] = masks.setdefault(mask, len(masks)) if mask else -1, trust, end, len(found), len(leaving)
            memos += [found, leaving]
            end += len(found) + len(leaving)
    return Walks(shared, np.concatenate(memos, dtype=np.int32), np.frombuffer(b"".join(masks), np.int32).copy())


def _ranges(begins: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """The members of all these ranges, and the number of the range that each is from."""
    counts = ends - begins
    numbers = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(numbers)) + (ends - np.cumsum(counts))[numbers], numbers


def _moves(dfa: Machine, origins: Ints, own: Ints, states: Indices) -> Indices:
    """[origins, 256] where each byte leads, as a place in `own`. `states` has one state of each."""
    rows, tails = _ranges(dfa.first[states], dfa.first[states + 1])
    edges = dfa.edges[rows]
    labels, numbers = _ranges(edges[:, LOW], edges[:, HIGH] + 1)
    heads = origins[edges[:, TARGET]]
    moves = np.full((len(own), 256), _DEAD, np.int16)
    # Backwards, since a byte takes the first edge that covers it.
    moves[tails[numbers][::-1], labels[::-1]] = np.where(heads < 0, _LEFT, np.searchsorted(own, heads))[numbers][::-1]
    return moves


def _fragments(moves: Indices) -> Iterator[tuple[int, int]]:
    """The runs of origins that no move leads into or out of."""
    places = np.arange(len(moves))
    highest = np.maximum.accumulate(moves.max(1))
    lowest = np.minimum.accumulate(np.where(moves < 0, len(moves), moves).min(1)[::-1])[::-1]
    cuts = [0, *places[1:][(highest[:-1] < places[1:]) & (lowest[1:] >= places[1:])], len(moves)]
    return zip(cuts, cuts[1:], strict=False)


@kernel
def _sort_into_kinds(
    trie: Ints, order: Ints, classes: Ints, moves: Ints, arrivals: Ints, longer: Ints, of_tokens: Ints
) -> int:
    """The number of kinds, or -1 if `longer` has no room for them. `longer` [kinds, classes] remembers, plus one, the
    kind that a further byte makes. `arrivals` is [kinds, starts], flat; kind 0 is allowed nowhere, and 1 is no text."""
    width, of_nodes = len(arrivals) // len(longer), np.zeros(len(trie), np.int32)
    first, slots = np.zeros(len(longer) + 1, np.int32), np.zeros(1 + 2 * _MOST_KINDS, np.int32)
    for _ in range(2):
        of_nodes[0] = intern(arrivals, first, slots, width)
    for node in range(len(trie) - 1):
        kind = of_nodes[node]
        if not kind:
            continue
        for place in range(trie[node, BEGIN], trie[node, OWN_END]):
            of_tokens[order[place]] = kind
        for child in range(trie[node, CHILDREN], trie[node + 1, CHILDREN]):
            byte = trie[child, LABEL]
            if not longer[kind, classes[byte]]:
                if slots[-1] == len(longer):
                    return -1
                for start in range(width):
                    arrivals[slots[-1] * width + start] = moves[arrivals[kind * width + start], byte]
                longer[kind, classes[byte]] = 1 + intern(arrivals, first, slots, width)
            of_nodes[child] = longer[kind, classes[byte]] - 1
    return int(slots[-1])


@kernel
def _fill_masks(stays: NDArray[np.bool_], first: Indices, tokens: Indices, masks: Ints) -> None:
    """Each from the one before, which differs in few kinds. Kind k has tokens[first[k]:first[k + 1]]."""
    for row in range(1, len(masks)):
        for word in range(masks.shape[1]):
            masks[row, word] = masks[row - 1, word]
        for kind in range(stays.shape[1]):
            if stays[row, kind] != stays[row - 1, kind]:
                for place in range(first[kind], first[kind + 1]):
                    masks[row, tokens[place] >> 5] ^= 1 << (tokens[place] & 31)


def _kinds(vocabulary: VocabularyArrays, moves: Indices, starts: Indices) -> tuple[Ints, Ints] | None:
    """Each token's kind, and [starts, kinds] where it leads."""
    numbered: dict[bytes, int] = {}
    classes = np.array([numbered.setdefault(column.tobytes(), len(numbered)) for column in moves.T], np.int32)
    table = np.concatenate([moves, np.full((2, 256), [[_LEFT], [_DEAD]])], dtype=np.int32)
    room = min(_MOST_CELLS // max(len(starts), len(numbered)), _MOST_KINDS)
    arrivals, longer = np.empty((room, len(starts)), np.int32), np.zeros((room, len(numbered)), np.int32)
    arrivals[0], arrivals[1], of_tokens = _DEAD, starts, np.zeros(len(vocabulary.offsets) - 1, np.int32)
    count = _sort_into_kinds(vocabulary.trie, vocabulary.order, classes, table, arrivals.ravel(), longer, of_tokens)
    return (of_tokens, arrivals[:count].T) if count >= 0 else None


def _walks(
    vocabulary: VocabularyArrays, moves: Indices, starts: Indices, may_leave: Ints
) -> Iterator[tuple[bytes, int, Indices, Ints]]:
    """For each start: its mask or else its list, its trust, and its leaving tokens. Nothing for too many kinds."""
    if not (walked := _kinds(vocabulary, moves, starts)):
        return
    kinds, arrivals = walked
    tokens = np.flatnonzero(kinds > 0)
    tokens = tokens[np.argsort(kinds[tokens].astype(np.uint16), kind="stable")]
    sizes = np.bincount(kinds[tokens], minlength=arrivals.shape[1])
    rows = [own.tobytes() for own in arrivals >= 0]
    distinct = sorted({bytes(len(sizes)), *rows})  # so that neighbours are alike
    stays = np.frombuffer(b"".join(distinct), bool).reshape(len(distinct), -1)
    masks = np.zeros((len(stays), len(vocabulary.plain)), np.int32)
    _fill_masks(stays, np.cumsum(np.append(0, sizes)), tokens, masks)
    allowed = {
        row: (mask.tobytes(), tokens[:0]) if count > LONGEST_LIST else (b"", members(mask))
        for row, mask, count in zip(distinct, masks, np.einsum("ij,j", stays, sizes), strict=True)
    }
    is_plain = (moves[starts, ord(" ")] == starts) & (moves[starts, ord('"')] != _DEAD)
    if is_plain.any():
        is_plain &= (arrivals[:, np.unique(kinds[members(vocabulary.plain)])] == starts[:, None]).all(1)
    for row, trust, leaves in zip(rows, is_plain, arrivals[:, kinds[may_leave]] == _LEFT, strict=True):
        yield allowed[row][0], TRUST_PLAIN if trust else TRUST_NONE, allowed[row][1], may_leave[leaves]
