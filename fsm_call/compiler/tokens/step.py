"""The kernels of a decoding step. Where one finds no room on the cursor's stack, it sets FULL and takes no token."""

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.dfa.machine import HIGH, LOW, NEXT, RESUME, Ints
from fsm_call.compiler.dfa.walk import follow
from fsm_call.compiler.tokens.replay import (
    BASE,
    CHARACTERS,
    DEPTH,
    ENDING,
    FRAME,
    FULL,
    ITEM,
    ITEMS,
    Step,
    allows,
    commit,
    is_like_an_item,
    replay,
    rewind,
)
from fsm_call.compiler.tokens.tables import (
    DISTANCE,
    FARTHEST,
    LIMIT,
    LIST,
    MASK,
    TRUST,
    TRUST_ALL,
    TRUST_NONE,
    TRUST_PLAIN,
)
from fsm_call.compiler.tokens.vocabulary import Bytes
from fsm_call.jit import inline, inline_array, kernel, view
from fsm_call.limits import VALUE_NESTING

Floats = NDArray[np.float32]
_BLOCK = 256  # logits between two looks at the best so far


@kernel
def advance(step: Step, cursor: Ints, token: int) -> bool:
    if not (0 <= token < len(step.offsets) - 1 and allows(step, cursor, token)):
        return False
    commit(cursor)
    return True


@kernel
def advance_text(step: Step, cursor: Ints, text: Bytes) -> bool:
    if len(text) and replay(step, cursor, text, 0, len(text)):
        commit(cursor)
        return True
    return len(text) == 0


@inline
def _length_mask(step: Step, cursor: Ints) -> int:
    """The row of `fits` for the room left in the open string, or -1 if that rules nothing out."""
    room = step.states[cursor[0, 0], LIMIT] - cursor[0, 1]
    return int(room) if 0 <= room < len(step.fits) else -1


@inline
def _exceeds(logits: Floats, begin: int, bar: np.float32) -> bool:
    """The loop that vectorises: a fixed length, no branch, and false for NaN."""
    found = False
    for offset in range(_BLOCK):
        found |= logits[np.uint64(begin + offset)] > bar
    return found


@inline
def _best(step: Step, cursor: Ints, logits: Floats, counted: bool) -> int:
    """The allowed token with the largest logit, the lowest of equals; -1 if none is allowed.

    NaN counts as -inf. If `counted`, a token that would take the lead is checked against the counters.
    """
    states, masks, fits, list_ids = step.states, step.masks, step.fits, step.list_ids
    state = cursor[0, 0]
    winner, top = -1, np.float32(-np.inf)
    mask, short = states[state, MASK], _length_mask(step, cursor)
    for begin in range(0, 32 * masks.shape[1] if mask >= 0 else 0, _BLOCK):
        words = range(begin >> 5, min((begin + _BLOCK) >> 5, masks.shape[1]))
        if winner >= 0 and begin + _BLOCK <= len(logits) and not _exceeds(logits, begin, top):
            continue
        for word in words:
            bits = masks[mask, word] & (fits[short, word] if short >= 0 else -1) & 0xFFFFFFFF
            token = word << 5
            while bits:
                if bits & 1 and (logits[token] > top or winner < 0) and (not counted or allows(step, cursor, token)):
                    winner, top = token, logits[token] if logits[token] > top else top
                bits, token = bits >> 1, token + 1
    for place in range(step.list_first[states[state, LIST]], step.list_first[states[state, LIST] + 1]):
        token = list_ids[place]
        logit = logits[token] if logits[token] == logits[token] else np.float32(-np.inf)
        leads = winner < 0 or logit > top or (logit == top and token < winner)
        if leads and (not counted or allows(step, cursor, token)):
            winner, top = token, logit
    return int(winner)


def locate(step: Step) -> NDArray[np.int64]:
    """[arrays, 3] the address, rows and columns of each. It is valid while `step` is alive."""
    assert all(array.flags.c_contiguous for array in step)
    return np.array([(array.ctypes.data, len(array), array.shape[-1]) for array in step], np.int64)


@inline_array
def _vector(places: NDArray[np.int64], index: int) -> Ints:
    return view(places[index, 0], places[index, 1], np.int32)


@inline_array
def _matrix(places: NDArray[np.int64], index: int) -> Ints:
    return view(places[index, 0], (places[index, 1], places[index, 2]), np.int32)


@kernel
def select(places: NDArray[np.int64], cursor: Ints, logits: Floats) -> int:
    """The masked argmax, then `advance`. Returns -2 if the logits don't cover the vocabulary.

    It takes `locate(step)`: passing eleven arrays from Python would take longer than a narrow step.
    """
    step = Step(
        _vector(places, 0),
        _matrix(places, 1),
        _matrix(places, 2),
        _matrix(places, 3),
        _matrix(places, 4),
        _vector(places, 5),
        _vector(places, 6),
        _matrix(places, 7),
        view(places[8, 0], places[8, 1], np.uint8),
        _vector(places, 9),
        _matrix(places, 10),
    )
    if len(logits) < len(step.offsets) - 1:
        return -2
    for attempt in range(2):  # the winner nearly always suits the counters, so the first try skips them
        token = _best(step, cursor, logits, attempt > 0)
        if token >= 0 and allows(step, cursor, token) and not cursor[1, FULL]:
            commit(cursor)
            return token
    return -1


@kernel
def fill_bitmask(step: Step, plain: Ints, cursor: Ints, row: Ints) -> None:
    state = cursor[0, 0]
    mask, trust, short = step.states[state, MASK], step.states[state, TRUST], _length_mask(step, cursor)
    rewind(cursor)
    if cursor[0, DEPTH] > VALUE_NESTING // 2 or (cursor[0, ITEM] and is_like_an_item(cursor)):
        trust = TRUST_NONE
    for word in range(len(row)):
        row[word] = 0
    for word in range(len(plain) if mask >= 0 else 0):
        bits = step.masks[mask, word] & (step.fits[short, word] if short >= 0 else -1)
        doubted = 0 if trust == TRUST_ALL else bits & ~plain[word] if trust == TRUST_PLAIN else bits
        for bit in range(32 if doubted else 0):
            if doubted >> bit & 1 and not allows(step, cursor, 32 * word + bit):
                bits ^= 1 << bit
        row[word] = bits
    for token in listed(step, cursor):
        row[token >> 5] |= 1 << (token & 31)


@kernel
def listed(step: Step, cursor: Ints) -> Ints:
    """The allowed tokens that are in no mask."""
    number = step.states[cursor[0, 0], LIST]
    tokens, count = np.empty(step.list_first[number + 1] - step.list_first[number], np.int32), 0
    for place in range(step.list_first[number], step.list_first[number + 1]):
        tokens[count] = step.list_ids[place]
        count += len(step.rules) == 0 or allows(step, cursor, tokens[count])
    return tokens[:count]


@kernel
def forced(step: Step, cursor: Ints, out: Bytes) -> int:
    """Advance over the bytes that leave no choice, write them to `out`, and return their number."""
    for length in range(len(out)):
        state, choices, only = cursor[0, 0], 0, -1
        for edge in range(step.first[state], step.first[state + 1]):
            for byte in range(max(step.edges[edge, LOW], only + 1), step.edges[edge, HIGH] + 1):
                out[length] = byte
                if choices < 2 and replay(step, cursor, out, length, length + 1):
                    choices, only = choices + 1, byte
                if choices > 1 or not cursor[0, ITEM] and byte > step.edges[edge, LOW]:
                    break
        if choices != 1 or cursor[1, FULL]:
            return length
        out[length] = only
        replay(step, cursor, out, length, length + 1)
        commit(cursor)
    return len(out)


@inline
def _distance_after(step: Step, cursor: Ints) -> int:
    """From the atom that was just replayed to the end of the part that it started in."""
    if cursor[1, DEPTH] < cursor[0, DEPTH]:
        return int(step.states[cursor[1, ENDING], DISTANCE])
    row, rest = -1, 0
    if cursor[1, DEPTH] > cursor[0, DEPTH]:
        row, rest = cursor[1, cursor[1, BASE] - FRAME], FARTHEST
    while row >= 0:
        row, rest = step.returns[row, NEXT], min(rest, step.states[step.returns[row, RESUME], DISTANCE])
    return int(step.states[cursor[1, 0], DISTANCE] + rest)


@kernel
def closing(step: Step, atoms: Ints, cursor: Ints, out: Ints) -> int:
    """Advance by the shortest way to the end, and count the tokens in `out`; -1 at a dead end, -2 if they don't fit.

    Each goes downhill, or else feeds a minimum.
    """
    candidates, listed, listed_for = np.empty(len(atoms), np.int32), 0, -1
    for length in range(len(out) + 1):
        state = cursor[0, 0]
        here, winner, lowest = step.states[state, DISTANCE], -1, 1 << 62
        if here == 0 or length == len(out):
            return length if here == 0 else -2
        if (
            state != listed_for or cursor[0, ITEM]
        ):  # one byte stands for all of its edge, so a long minimum is met quickly
            listed, listed_for, taken = 0, state, np.zeros(step.first[state + 1] - step.first[state], np.bool_)
            for atom in atoms:
                byte, is_long = step.data[step.offsets[atom]], step.offsets[atom + 1] - step.offsets[atom] > 1
                for edge in range(step.first[state], step.first[state + 1]):
                    if step.edges[edge, LOW] <= byte <= step.edges[edge, HIGH]:
                        if is_long or cursor[0, ITEM] or not taken[edge - step.first[state]]:
                            taken[edge - step.first[state]], candidates[listed] = not is_long, atom
                            listed += 1
                        break
        for atom in candidates[:listed]:
            if cursor[0, ITEM]:  # there a replay reads every item, so it is spared where it can't win
                ahead = follow(step.first, step.edges, state, step.data[step.offsets[atom]])
                if step.states[ahead, DISTANCE] >= here and lowest <= step.states[ahead, DISTANCE] + (1 << 32):
                    continue
            if allows(step, cursor, atom):
                rank = _distance_after(step, cursor)
                if rank >= here:
                    counts = cursor[1, CHARACTERS] + cursor[1, ITEMS], cursor[0, CHARACTERS] + cursor[0, ITEMS]
                    rank += 1 << 32 if counts[0] > counts[1] or cursor[1, ITEM] else 1 << 33
                    rank += 1 << 31 if cursor[1, ITEM] and is_like_an_item(cursor) else 0
                if rank < lowest:
                    winner, lowest = atom, rank
        if winner < 0 or cursor[1, FULL] or not advance(step, cursor, winner):
            return -1
        out[length] = winner
    return -2
