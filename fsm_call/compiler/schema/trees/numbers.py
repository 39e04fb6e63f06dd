"""Spell sets of numbers. Bounds and steps are exact in decimal."""

import math
import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, reduce

from fsm_call import limits
from fsm_call.compiler.regex.tree import (
    EMPTY,
    NOTHING,
    Chars,
    Intersect,
    Node,
    Repeat,
    Shared,
    Text,
    TooLarge,
    concat,
    crawl,
    one_of,
    optional,
    union,
)
from fsm_call.compiler.schema.shapes import WHOLE, Number, Refusal
from fsm_call.jsontext import spell
from fsm_call.signature import Bound, exact

_DIGITS = 20  # on each side of the point: enough for 64-bit integers and for any double's repr
_DOUBLE_DIGITS = 15  # any decimal this short survives being read as a double
_LISTED = 200  # this few multiples are simply listed
_LARGEST = exact(sys.float_info.max)
_WHOLE = Fraction(2**53)  # doubles have no fraction from here on
_DIGIT = one_of("0123456789")
_POINT, _MINUS = Text("."), Text("-")
_AFTER_NUMBER = one_of(",]}")


class Numbers:
    """Gives equal sets the same node, so that they are compiled once."""

    def __init__(self) -> None:
        self._nodes: dict[object, Node] = {}

    def node(self, shape: Number) -> Node:
        if shape.choices is not None:
            return union(Text(spell(choice)) for choice in shape.choices)
        if not (shape.low or shape.high or shape.not_steps) and shape.steps in ((), WHOLE):
            return _unbounded(bool(shape.steps))
        key = (shape.low, shape.high, shape.steps, shape.not_steps)
        if key not in self._nodes:
            try:
                node = _constrained(shape)
            except TooLarge:
                assert shape.site  # only a multipleOf makes a graph that can grow
                raise Refusal(shape.site, f"needs more than the limit of {limits.GRAPH_STATES:,} states") from None
            self._nodes[key] = node if node is NOTHING else Shared(node)
        return self._nodes[key]


@cache
def _unbounded(is_integer: bool) -> Node:
    return Shared(_constrained(Number(steps=WHOLE)) if is_integer else _any_number())


def multiples(shape: Number) -> list[Fraction] | None:
    """Every value of the shape, if they are few."""
    if not (shape.steps and shape.low and shape.high):
        return None
    step = _common_step(shape.steps)
    first, last = math.ceil(shape.low.value / step), math.floor(shape.high.value / step)
    if last - first > _LISTED:
        return None
    return [step * count for count in range(first, last + 1) if shape.holds(step * count)]


def decimal_text(value: Fraction) -> str:
    places = _places(value)
    digits = str(abs(int(value * 10**places))).rjust(places + 1, "0")
    return "-" * (value < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def _common_step(steps: tuple[Fraction, ...]) -> Fraction:
    return reduce(
        lambda a, b: Fraction(math.lcm(a.numerator, b.numerator), math.gcd(a.denominator, b.denominator)), steps
    )


def _places(value: Fraction) -> int:
    return next(places for places in range(2000) if 10**places % value.denominator == 0)


def _any_number() -> Node:
    """Exponents follow one digit, as `repr` writes them, and stop where a double would overflow."""
    fraction = optional(concat(_POINT, Repeat(_DIGIT, 1, _DIGITS)))
    e, plus = one_of("eE"), optional(Text("+"))
    exponent = union(
        [concat(_MINUS, Repeat(_DIGIT, 1, 3)), concat(plus, union([Repeat(_DIGIT, 1, 2), _wholes(100, 307)]))]
    )
    options = [
        concat(_wholes(0, 10**_DIGITS - 1), fraction),
        concat(_DIGIT, fraction, e, exponent),
        concat(union([Text("1"), _decimals(Fraction(1), _LARGEST / 10**308, 16)]), e, plus, Text("308")),
    ]
    return concat(optional(_MINUS), union(options))


def _constrained(shape: Number) -> Node:
    step = _common_step(shape.steps) if shape.steps else None
    integral = step is not None and step.denominator == 1
    if step != 1 and (values := multiples(shape)) is not None:
        return union(_listed(value, 1 in shape.steps) for value in values)
    bounds = [bound.value for bound in (shape.low, shape.high) if bound]
    cap = Fraction(10 ** max([_DIGITS, *(len(str(abs(int(value)))) + 1 for value in bounds)]) - 1)
    is_integer = 1 in shape.steps
    cap = cap if is_integer else min(cap, _LARGEST)
    lowest, highest = _inside(shape.low, 1, is_integer, -cap), _inside(shape.high, -1, is_integer, cap)
    places = max([_DIGITS, *(n for n in map(_places, bounds) if n <= 3 * _DIGITS or highest - lowest < 1)])

    options = []
    for sign, low, high in _magnitudes(lowest, highest):
        nonzero = int(sign is _MINUS)
        options.append(concat(sign, _wholes(max(math.ceil(low), nonzero), math.floor(high))))
        if not is_integer:
            options.append(concat(sign, _decimals(max(low, Fraction(nonzero, 10**places)), min(high, _WHOLE), places)))
    keep = [union(options)]
    if step is not None and step != 1:
        keep.append(_multiples_of(step))
    if (step is not None and not integral) or (shape.not_steps and not is_integer):
        short = Repeat(one_of("0123456789."), 1, _DOUBLE_DIGITS + 1)
        small = concat(Text("0."), Repeat(Text("0"), 0, places), Repeat(_DIGIT, 1, _DOUBLE_DIGITS))
        keep.append(concat(optional(_MINUS), union([Repeat(_DIGIT, 1), short, small])))
    drop = tuple(map(_multiples_of, shape.not_steps))
    return Intersect(tuple(keep), drop, _AFTER_NUMBER) if keep[1:] or drop else keep[0]


def _listed(value: Fraction, as_integer: bool) -> Node:
    text = decimal_text(value)
    zeros = Text("0") if "." in text else Text(".0")
    return Text(text) if as_integer else concat(Text(text), optional(zeros))


def _inside(bound: Bound | None, inward: int, is_integer: bool, default: Fraction) -> Fraction:
    """An inclusive bound. For a strict one it is the next double, so that rounding can't reach it."""
    if bound is None or not bound.strict:
        return bound.value if bound else default
    if is_integer or abs(bound.value) > _LARGEST / 2:
        return Fraction(math.floor(bound.value * inward) + 1) * inward
    return exact(math.nextafter(float(bound.value), inward * math.inf))


def _magnitudes(low: Fraction, high: Fraction) -> Iterator[tuple[Node, Fraction, Fraction]]:
    if high >= 0:
        yield EMPTY, max(low, Fraction(0)), high
    if low < 0:
        yield _MINUS, max(-high, Fraction(0)), -low


def _span(low: int, high: int) -> Node:
    return Chars(((48 + low, 48 + high),)) if low <= high else NOTHING


def _between(low: str, high: str, may_stop: bool = False) -> Node:
    """Digit strings of this length from `low` to `high`. If `may_stop`, missing digits are zeros."""

    def free(count: int) -> Node:
        return Repeat(_DIGIT, 0 if may_stop else count, count) if count else EMPTY

    def beyond(bound: str, upward: bool) -> Node:
        kept = len(bound.rstrip("0" if upward else "9"))
        node = free(len(bound) - kept)
        if not upward and bound.endswith("0"):  # one node for a run of zeros keeps the tree shallow
            kept = len(bound.rstrip("0"))
            node = Repeat(Text("0"), 0 if may_stop else len(bound) - kept, len(bound) - kept)
        for index in reversed(range(kept)):
            digit = int(bound[index])
            others = _span(digit + 1, 9) if upward else _span(0, digit - 1)
            node = union([concat(Text(bound[index]), node), concat(others, free(len(bound) - index - 1))])
            node = optional(node) if may_stop and not upward else node
        return node

    shared = next((index for index, (a, b) in enumerate(zip(low, high, strict=True)) if a != b), len(low))
    node: Node = EMPTY
    if shared < len(low):
        first, last = int(low[shared]), int(high[shared])
        whole_first, whole_last = not low[shared + 1 :].strip("0"), not high[shared + 1 :].strip("9")
        node = union(
            [
                NOTHING if whole_first else concat(Text(low[shared]), beyond(low[shared + 1 :], True)),
                concat(_span(first + (not whole_first), last - (not whole_last)), free(len(low) - shared - 1)),
                NOTHING if whole_last else concat(Text(high[shared]), beyond(high[shared + 1 :], False)),
            ]
        )
    for index in reversed(range(shared + 1)):
        node = node if index == shared else concat(Text(low[index]), node)
        node = optional(node) if may_stop and index and not low[index:].strip("0") else node
    return node


def _wholes(low: int, high: int) -> Node:
    if low > high:
        return NOTHING
    first, last = str(low), str(high)
    if len(first) == len(last):
        return _between(first, last)
    middle = concat(_span(1, 9), Repeat(_DIGIT, len(first), len(last) - 2)) if len(last) > len(first) + 1 else NOTHING
    return union([_between(first, "9" * len(first)), middle, _between("1".ljust(len(last), "0"), last)])


def _decimals(low: Fraction, high: Fraction, places: int) -> Node:
    """Numbers with a point and 1 to `places` digits after it."""
    scale = 10**places
    (first, after), (last, before) = divmod(math.ceil(low * scale), scale), divmod(math.floor(high * scale), scale)

    def part(wholes: Node, start: int, end: int) -> Node:
        return concat(wholes, _POINT, _between(str(start).rjust(places, "0"), str(end).rjust(places, "0"), True))

    if first >= last:
        return part(_wholes(first, last), after, before) if (first, after) <= (last, before) else NOTHING
    return union(
        [
            part(Text(str(first)), after, scale - 1),
            part(_wholes(first + 1, last - 1), 0, scale - 1),
            part(Text(str(last)), 0, before),
        ]
    )


def _multiples_of(step: Fraction) -> Node:
    """Track the remainder of the digits, read as an integer in units of the step's last place."""
    places = _places(step)
    modulus = int(step * 10**places)
    zeros = len(str(modulus)) - len(str(modulus).rstrip("0"))
    modulus //= 10**zeros  # 3000 is a multiple of 3, then three zeros
    before_point = -1

    def moves(state: tuple[int, int]) -> Iterator[tuple[Node, tuple[int, int]]]:
        remainder, read = state
        if read == before_point and places:
            yield _POINT, (remainder, 0)
        if read < places:
            targets: dict[int, str] = {}
            for digit in range(10):
                target = (remainder * 10 + digit) % modulus
                targets[target] = targets.get(target, "") + str(digit)
            for target, digits in targets.items():
                yield one_of(digits), (target, read + (read != before_point))
        elif places:
            yield Text("0"), state

    graph = crawl((0, before_point), moves, lambda state: state[0] * 10 ** (places - max(state[1], 0)) % modulus == 0)
    if places:
        return concat(optional(_MINUS), graph)
    wholes = union([concat(graph, Text("0" * zeros)), Text("0")]) if zeros else graph
    return concat(optional(_MINUS), wholes, optional(concat(_POINT, Repeat(Text("0"), 1))))
