"""Spell arrays and objects, from after their opening bracket, given a way to spell the values in them."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import product
from operator import and_, le
from typing import Protocol

from fsm_call import limits
from fsm_call.compiler.regex.tree import (
    ANY_TEXT,
    EMPTY,
    NOTHING,
    Concat,
    Joined,
    Listed,
    Node,
    Repeat,
    Shared,
    State,
    Text,
    TooLarge,
    concat,
    crawl,
    one_of,
    optional,
    union,
)
from fsm_call.compiler.schema.shapes import (
    ANYTHING,
    NO_VALUE,
    Array,
    Constant,
    KeyRule,
    Language,
    Number,
    Object,
    Refusal,
    String,
    TooComplex,
    Values,
    Witness,
    changed,
)
from fsm_call.compiler.schema.trees.numbers import decimal_text, multiples
from fsm_call.compiler.schema.trees.strings import counter_bounds
from fsm_call.jsontext import spell
from fsm_call.signature import exact

_COMMA = ", "
_SEPARATOR, _COLON, _CLOSE = Text(_COMMA), Text(": "), Text("}")
# Every start of what may follow a value, and a string, which may be a key.
_AFTER_MARK = optional(concat(Text(" "), ANY_TEXT))
AFTER_VALUE = Shared(concat(Repeat(one_of("]}")), optional(concat(Text(","), _AFTER_MARK))))
AFTER_STRING = union([AFTER_VALUE, concat(Text(":"), _AFTER_MARK)])
_UNLISTED = {String: "these free strings", Number: "fractions", Array: "arrays"}
_NO_OTHERS = (KeyRule(None, (), NO_VALUE),)
_MOST_KEY_PATTERNS = 8  # every combination of them is a kind of key


class Speller(Protocol):
    def __call__(self, values: Values, step: str, /) -> Node:
        """`step` extends the path that messages show."""


def _sequences(
    start: State, moves: Callable[[State], Iterable[tuple[Node, State]]], is_final: Callable[[State], bool]
) -> Node:
    """Items with commas between them. A move that is EMPTY skips ahead without an item."""

    def separated(state: tuple[State, str]) -> Iterator[tuple[Node, tuple[State, str]]]:
        inner, phase = state
        ways = list(moves(inner))
        if phase == "after item" and any(item is not EMPTY for item, _ in ways):
            yield _SEPARATOR, (inner, "after comma")
        for item, target in ways:
            if item is EMPTY and phase != "after comma":
                yield EMPTY, (target, phase)
            elif item is not EMPTY and phase != "after item":
                yield item, (target, "after item")

    return crawl((start, "first"), separated, lambda state: state[1] != "after comma" and is_final(state[0]))


def array_node(shape: Array, spell_value: Speller, is_remembered: bool = False) -> Node:
    """`is_remembered` says that the stack keeps its items distinct."""
    least, most = counter_bounds(shape.least, shape.most)
    if shape.unique and (most is None or most > 1) and not is_remembered:
        try:
            body = _distinct(shape, spell_value)
        except TooLarge:
            raise Refusal(shape.unique, f"needs more than the limit of {limits.GRAPH_STATES:,} states") from None
    elif shape.witnesses:
        body = _witnessed(shape, spell_value)
    else:
        head = tuple(spell_value(values, f"[{index}]") for index, values in enumerate(shape.head[:most]))
        item = NOTHING if most is not None and most <= len(head) else spell_value(shape.rest, "[]")
        return Listed(head, item, _COMMA, "]", least, most, is_remembered)
    return concat(body, Text("]"))


def _witnessed(shape: Array, spell_value: Speller) -> Node:
    """The state is the number of items, and that of each witness's, as far as they matter."""
    steady = max(shape.least, shape.most or 0, len(shape.head), *(own.start for own in shape.witnesses))
    if len(shape.witnesses) > _MOST_KEY_PATTERNS:
        raise TooComplex

    def ways(witness: Witness, index: int, found: int) -> list[tuple[Values, int]]:
        if index < witness.start or (witness.most is None and found == witness.least):
            return [(ANYTHING, found)]
        other = ANYTHING if witness.most is None else ~witness.values
        return [(other, found)] + [(witness.values, found + 1)] * (found != witness.most)

    def moves(state: tuple[int, tuple[int, ...]]) -> Iterator[tuple[Node, tuple[int, tuple[int, ...]]]]:
        count, counts = state
        options = [ways(witness, count, found) for witness, found in zip(shape.witnesses, counts, strict=True)]
        for picks in product(*options) if count != shape.most else ():
            values = reduce(and_, (own for own, _ in picks), shape.item(count))
            yield spell_value(values, "[]"), (min(count + 1, steady), tuple(found for _, found in picks))

    def is_final(state: tuple[int, tuple[int, ...]]) -> bool:
        return state[0] >= shape.least and all(map(le, (own.least for own in shape.witnesses), state[1]))

    return _sequences((0, (0,) * len(shape.witnesses)), moves, is_final)


def _distinct(shape: Array, spell_value: Speller) -> Node:
    """The state is the set of values used so far."""
    assert shape.unique
    site = shape.unique
    if shape.witnesses:
        raise Refusal(site, 'can\'t be enforced together with "contains" or a negated "items"')

    def options(values: Values) -> dict[object, Node]:
        found: dict[object, list[Node]] = {}
        for part in values.shapes:
            listed: list[tuple[object, Node]]
            if isinstance(part, Constant):
                listed = [(spell(part.value).encode(), Text(spell(part.value)))]
            elif isinstance(part, String) and part.choices is not None:
                listed = [(c, spell_value(_only(changed(part, choices=(c,))), "[]")) for c in part.choices]
            elif isinstance(part, Number) and part.choices is not None:
                listed = [(exact(choice), Text(spell(choice))) for choice in part.choices]
            elif isinstance(part, Number) and (few := multiples(part)) is not None:
                listed = [(value, Text(decimal_text(value))) for value in few]
            else:
                kind = _UNLISTED.get(type(part), "objects")
                raise Refusal(site, f"on {kind} can't be enforced")
            for value, node in listed:
                found.setdefault(value, []).append(node)
        return {value: union(nodes) for value, nodes in found.items()}

    by_index = [options(values) for values in (*shape.head, shape.rest)]

    def moves(used: frozenset[object]) -> Iterator[tuple[Node, frozenset[object]]]:
        if len(used) != shape.most:
            items = by_index[min(len(used), len(shape.head))].items()
            yield from ((node, used | {value}) for value, node in items if value not in used)

    return _sequences(frozenset[object](), moves, lambda used: len(used) >= shape.least)


def _only(shape: String) -> Values:
    return Values(lambda: [shape])


def closed(shape: Object, is_root: bool) -> Object:
    """Forbid the undeclared keys of an object that declares some. Arguments are closed even if none."""
    if shape.opened or not (shape.declared or (is_root and shape.least <= len(shape.demanded))):
        return shape
    named = {key: shape.named.get(key) or shape.member(key) for key in (*shape.declared, *shape.demanded)}
    return changed(shape, named=named, rules=_NO_OTHERS)


def object_node(shape: Object, spell_value: Speller) -> Node:
    required = set(shape.required)
    names = dict.fromkeys((*shape.declared, *shape.demanded, *shape.named, *shape.required))
    members: list[tuple[Node, bool]] = []
    member: Node
    for key in names:
        value = spell_value(shape.member(key), f".{key}")
        if shape.keys is ANYTHING:
            member = value if value is NOTHING else Concat((Text(f"{spell(key)}: "), value))
        else:
            member = concat(spell_value(shape.keys & _only(String(choices=(key,))), ".*"), _COLON, value)
        if member is not NOTHING:
            members.append((member, key in required))
        elif key in required:
            return NOTHING
    if len(shape.witnesses) > 1:
        raise _refusal(shape, "can't tell apart this many objects that have free keys")
    extra = _extra_member(shape, tuple(names), spell_value)
    if shape.least > max(len(required), 1) and extra is not NOTHING:
        # Free keys may repeat, so the members of the text can outnumber those of the value.
        raise _refusal(shape, "can't be enforced above 1 on free keys")

    most = counter_bounds(0, shape.most)[1]
    if most is not None and extra is NOTHING and most >= len(members):
        most = None
    if shape.witnesses or shape.least > max(len(required), 1) or (most is not None and len(members) > len(required)):
        return concat(_counted(shape, members, extra, _witness(shape, tuple(names), spell_value)), _CLOSE)
    if len(members) == len(required) and extra is not NOTHING:
        least, head = max(shape.least, len(members)), tuple(member for member, _ in members)
        return NOTHING if most is not None and least > most else Listed(head, extra, _COMMA, "}", least, most)
    if most is not None and len(required) > most:
        return NOTHING
    if extra is not NOTHING:
        members.append((Listed((), extra, _COMMA, "", 1), False))
    body = Joined(tuple(members), _COMMA) if members else NOTHING
    return concat(body if required or shape.least else optional(body), _CLOSE)


def _refusal(shape: Object, reason: str) -> Exception:
    return Refusal(shape.site, reason) if shape.site else TooComplex()


def _extra_member(shape: Object, names: tuple[str, ...], spell_value: Speller, only: KeyRule | None = None) -> Node:
    """A member whose key is none of `names`. With `only`, one that this rule covers."""
    if shape.rules is _NO_OTHERS or any(
        not (rule.pattern or rule.others) and rule.values is NO_VALUE for rule in shape.rules
    ):
        return NOTHING
    rules = (*shape.rules, only) if only else shape.rules
    patterns = list(dict.fromkeys(pattern for rule in rules for pattern in (rule.pattern, *rule.others) if pattern))
    if len(patterns) > _MOST_KEY_PATTERNS:
        raise _refusal(shape, f"has more than the limit of {_MOST_KEY_PATTERNS} key patterns")
    options = []
    for picks in product((True, False), repeat=len(patterns)):
        matched = [pattern for pattern, picked in zip(patterns, picks, strict=True) if picked]
        covering = [r for r in rules if (not r.pattern or r.pattern in matched) and not set(r.others) & set(matched)]
        values = ANYTHING
        for rule in covering:
            values &= rule.values
        if values is NO_VALUE or (only and only not in covering):
            continue
        dropped = [pattern.language for pattern in patterns if pattern not in matched]
        keep = tuple(Language(pattern.language, pattern.language) for pattern in matched)
        key = String(keep=keep, drop=tuple(Language(node, node) for node in dropped), besides=names)
        options.append(concat(spell_value(shape.keys & _only(key), ".*"), _COLON, spell_value(values, ".*")))
    return union(options)


def _witness(shape: Object, names: tuple[str, ...], spell_value: Speller) -> Node | None:
    return _extra_member(shape, names, spell_value, shape.witnesses[0]) if shape.witnesses else None


def _counted(shape: Object, members: list[tuple[Node, bool]], extra: Node, witness: Node | None) -> Node:
    """The state is the next member and the count so far. A witness comes last, so no key replaces it."""
    steady, end = max(shape.least, shape.most or 0), len(members)

    def moves(state: tuple[int, int]) -> Iterator[tuple[Node, tuple[int, int]]]:
        index, count = state
        if index < end and not members[index][1]:
            yield EMPTY, (index + 1, count)
        if count != shape.most and index <= end:
            more = min(count + 1, steady)
            yield (members[index][0], (index + 1, more)) if index < end else (extra, (end, more))
            if index == end and witness:
                yield witness, (end + 1, more)

    return _sequences((0, 0), moves, lambda state: state[0] == end + bool(witness) and state[1] >= shape.least)
