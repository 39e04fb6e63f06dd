"""Run bytes over the DFA, with its counters and its stack.

A cursor is int32[2, registers + room]. Row 0 holds the place; a replay writes to row 1, and `commit` keeps that.
After the registers comes the stack. A frame is a chain of returns, and the counter and the base of the frame before.
A list of distinct items keeps its text there too, a byte a word, with each item between a space and `_END`.
"""

from typing import NamedTuple

from fsm_call.compiler.dfa.machine import (
    CALL,
    CALL_DISTINCT,
    COUNTER,
    EFFECT,
    EXIT,
    HIGH,
    INCREMENT,
    LEAST,
    LOW,
    MOST,
    NEXT,
    NO_RULE,
    RESET,
    RESUME,
    RETURN,
    RULE,
    TARGET,
    Ints,
)
from fsm_call.compiler.tokens.tables import DISTANCE, HEIGHT
from fsm_call.compiler.tokens.vocabulary import Bytes
from fsm_call.jit import helper, inline
from fsm_call.limits import VALUE_NESTING

STATE, CHARACTERS, ITEMS, DEPTH = range(4)  # the second and third are counters 0 and 1
TOP, BASE = 4, 5  # where the stack ends, and where the words of its last frame do
ITEM = 6  # where the open item starts, in a list of distinct ones; or 0
# These are only in row 1.
KEPT = 7  # the stack below this is that of row 0
ENDING = 8  # the state in which the last nested part ended
FULL = 9  # set when a replay found no room, so that the caller makes some and tries again
REGISTERS = 10
FRAME = 3
_END, _SPACE = -1, ord(" ")


class Step(NamedTuple):
    """The fields of `Tables`, and those of the vocabulary that a step reads."""

    first: Ints
    edges: Ints
    rules: Ints
    states: Ints
    masks: Ints
    list_first: Ints
    list_ids: Ints
    returns: Ints
    data: Bytes
    offsets: Ints
    fits: Ints


@inline
def _word(cursor: Ints, place: int) -> int:
    return int(cursor[0 if place < cursor[1, KEPT] else 1, place])


@inline
def _push(cursor: Ints, word: int) -> None:
    cursor[1, cursor[1, TOP]] = word
    cursor[1, TOP] += 1


@inline
def _holds(rules: Ints, rule: int, characters: int, items: int) -> bool:
    if rule == NO_RULE or rules[rule, EFFECT] >= CALL:
        return True
    return bool(rules[rule, LEAST] <= (items if rules[rule, COUNTER] else characters) <= rules[rule, MOST])


@inline
def _ends_item(rules: Ints, rule: int) -> bool:
    return bool(rule != NO_RULE and rules[rule, COUNTER] == 1)


@helper
def _item_with(cursor: Ints, start: int, model: int, length: int) -> int:
    """The first finished item from `start` on that begins with the `length` words at `model`, or -1."""
    while start < cursor[1, ITEM]:
        same = 0
        while same < length and _word(cursor, start + same) == _word(cursor, model + same):
            same += 1
        if same == length:
            return start
        start = _after(cursor, start)
    return -1


@helper
def _is_new(cursor: Ints, model: int, length: int, word: int) -> bool:
    """Whether no finished item begins with the `length` words at `model`, and then this one."""
    start = _item_with(cursor, cursor[1, BASE], model, length)
    while start >= 0 and _word(cursor, start + length) != word:
        start = _item_with(cursor, _after(cursor, start), model, length)
    return start < 0


@inline
def _after(cursor: Ints, start: int) -> int:
    while _word(cursor, start) != _END:
        start += 1
    return start + 1


@helper
def _may_be_new(first: Ints, edges: Ints, rules: Ints, cursor: Ints) -> bool:
    """Whether the open item can still differ from all others: some way leaves one of those that start with it."""
    item, written = cursor[1, ITEM], cursor[1, TOP] - cursor[1, ITEM]
    start = _item_with(cursor, cursor[1, BASE], item, written)
    if start < 0:
        return True
    while start >= 0:
        state, characters, length = cursor[1, STATE], cursor[1, CHARACTERS], written
        while state >= 0:
            word, begin, end, before = _word(cursor, start + length), first[state], first[state + 1], characters
            state = -1
            for edge in range(begin, end):
                rule = edges[edge, RULE]
                for byte in range(
                    edges[edge, LOW], edges[edge, HIGH] + 1 if _holds(rules, rule, before, cursor[1, ITEMS]) else 0
                ):
                    if _is_new(cursor, start, length, _END if _ends_item(rules, rule) else byte):
                        return True
                    if byte == word and not _ends_item(rules, rule):
                        state, effect = edges[edge, TARGET], 0 if rule == NO_RULE else rules[rule, EFFECT]
                        characters = 0 if effect == RESET else before + (effect == INCREMENT)
            length += 1
        start = _item_with(cursor, _after(cursor, start), item, written)
    return False


@helper
def _use_stack(rules: Ints, returns: Ints, states: Ints, cursor: Ints, rule: int, byte: int, state: int) -> int:
    """For a byte that calls or returns, or is in a list of distinct items. Gives the next state, or -1."""
    effect, item = 0 if rule == NO_RULE else rules[rule, EFFECT], cursor[1, ITEM]
    if cursor[1, TOP] + FRAME + 1 > cursor.shape[1]:
        cursor[1, FULL] = 1
        return -1
    if item and _ends_item(rules, rule):
        if not _is_new(cursor, item, cursor[1, TOP] - item, _END):
            return -1
        _push(cursor, _END)
        cursor[1, ITEM] = cursor[1, TOP]
    elif item:
        _push(cursor, byte)
    if effect >= CALL:
        _push(cursor, rules[rule, LEAST])
        _push(cursor, cursor[1, ITEMS])
        _push(cursor, cursor[1, BASE])
        cursor[1, BASE], cursor[1, ITEMS], cursor[1, ITEM] = cursor[1, TOP], 0, 0
        cursor[1, DEPTH] += 1
        if effect == CALL_DISTINCT:  # later items have the separator's space
            cursor[1, ITEM] = cursor[1, TOP]
            _push(cursor, _SPACE)
        return state if cursor[1, DEPTH] + states[state, HEIGHT] < VALUE_NESTING else -1
    if effect != RETURN or not cursor[1, DEPTH]:
        return -1 if effect == RETURN else state
    top = cursor[1, BASE] - FRAME
    row, cursor[1, ITEMS], cursor[1, BASE] = _word(cursor, top), _word(cursor, top + 1), _word(cursor, top + 2)
    cursor[1, TOP], cursor[1, KEPT], cursor[1, ITEM], cursor[1, ENDING] = top, min(cursor[1, KEPT], top), 0, state
    cursor[1, DEPTH] -= 1
    while row >= 0 and returns[row, EXIT] != state:
        row = returns[row, NEXT]
    return int(returns[row, RESUME]) if row >= 0 else -1


@helper
def replay(step: Step, cursor: Ints, text: Bytes, begin: int, end: int) -> bool:
    """Run text[begin:end] from row 0 into row 1, and say whether a call can go on from there."""
    first, edges, rules = step.first, step.edges, step.rules
    rewind(cursor)
    state = cursor[0, STATE] if begin < end else -1
    while begin < end and state >= 0:
        byte, edge, last = text[begin], first[state], first[state + 1]
        state = -1
        while edge < last and edges[edge, LOW] <= byte:
            rule = edges[edge, RULE]
            if byte <= edges[edge, HIGH] and _holds(rules, rule, cursor[1, CHARACTERS], cursor[1, ITEMS]):
                state, effect = edges[edge, TARGET], 0 if rule == NO_RULE else rules[rule, EFFECT]
                if effect == INCREMENT:
                    cursor[1, CHARACTERS + rules[rule, COUNTER]] += 1
                elif effect == RESET:
                    cursor[1, CHARACTERS + rules[rule, COUNTER]] = 0
                if effect >= RETURN or cursor[1, ITEM]:
                    state = _use_stack(rules, step.returns, step.states, cursor, rule, byte, state)
                break
            edge += 1
        begin += 1
    cursor[1, STATE] = state
    if state < 0 or cursor[1, DEPTH] + step.states[state, HEIGHT] >= VALUE_NESTING:
        return False
    return not cursor[1, ITEM] or _may_be_new(first, edges, rules, cursor)


@inline
def allows(step: Step, cursor: Ints, token: int) -> bool:
    fits = replay(step, cursor, step.data, step.offsets[token], step.offsets[token + 1])
    return bool(fits and step.states[cursor[1, STATE], DISTANCE] >= 0)


@inline
def commit(cursor: Ints) -> None:
    for column in range(KEPT):
        cursor[0, column] = cursor[1, column]
    for column in range(cursor[1, KEPT], cursor[1, TOP]):
        cursor[0, column] = cursor[1, column]


@inline
def rewind(cursor: Ints) -> None:
    """Put row 1 at the place of row 0."""
    for column in range(KEPT):
        cursor[1, column] = cursor[0, column]
    cursor[1, KEPT] = cursor[0, TOP]


@inline
def is_like_an_item(cursor: Ints) -> bool:
    """Whether the open item of row 1 is a start of an earlier one."""
    return _item_with(cursor, cursor[1, BASE], cursor[1, ITEM], cursor[1, TOP] - cursor[1, ITEM]) >= 0
