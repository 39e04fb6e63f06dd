"""Which `uniqueItems` arrays the stack can keep distinct, by the texts of their items."""

import math
from fractions import Fraction

from fsm_call.regex.tree import Chars, Concat, Node, Repeat, Text, Union
from fsm_call.schema.shapes import Array, Constant, Number, Shape, String

_FEW = 4  # values; for so few, a state for each subset is cheap
_MANY = 10**6


def can_remember(shape: Array) -> bool:
    """Each value must have one spelling, and there must be enough of them for `minItems`."""
    if not shape.unique or shape.head or shape.witnesses or shape.unless or shape.most in (0, 1):
        return False
    counts = [_count(own) for own in shape.rest.shapes]
    if None in counts:
        return False
    listed = {(type(own), value) for own in shape.rest.shapes for value in _listed(own)}
    is_open = any(not _listed(own) for own in shape.rest.shapes)
    return max(len(listed), *filter(None, counts), 1) >= shape.least and (is_open or len(listed) > _FEW)


def _listed(shape: Shape) -> tuple[object, ...]:
    if isinstance(shape, Constant):
        return (shape.value,)
    is_tested = isinstance(shape, String) and bool(shape.keep or shape.drop or shape.besides)
    return () if is_tested else getattr(shape, "choices", None) or ()


def _count(shape: Shape) -> int | None:
    """It has at least this many values. None if one may have several spellings."""
    if isinstance(shape, Constant):
        return 1
    if isinstance(shape, String):
        if shape.choices is not None or shape.drop or len(shape.keep) > 1 or shape.most == 0:
            return 0
        return _texts(shape.keep[0].narrow) if shape.keep else _MANY
    if not isinstance(shape, Number):
        return None
    if shape.choices is not None:
        return 0 if all(isinstance(choice, int) for choice in shape.choices) else None
    if 1 not in shape.steps:
        return None
    if not (shape.low and shape.high):
        return _MANY
    first, last = math.floor(shape.low.value), math.ceil(shape.high.value)
    return sum(map(shape.holds, map(Fraction, range(first, min(last, first + 1000) + 1))))


def _texts(node: Node) -> int:
    match node:
        case Text():
            return 1
        case Chars(ranges):
            return sum(high - low + 1 for low, high in ranges)
        case Concat(parts):
            return min(math.prod(map(_texts, parts)), _MANY)
        case Union(options):
            return max(map(_texts, options), default=0)
        case Repeat(item, _, most):
            return int(min(_texts(item) ** min(20 if most is None else most, 20), _MANY))
    return 0
