"""Which `uniqueItems` arrays the stack can keep distinct, by the texts of their items."""

import math
from fractions import Fraction

from fsm_call import limits
from fsm_call.compiler.regex.tree import Chars, Concat, Intersect, Node, Repeat, Text, children
from fsm_call.compiler.schema.shapes import Array, Constant, Number, Shape, String

FEW = 4  # values; for so few, a state for each subset is cheap
FEASIBLE = 10  # and for so few, it can be had
_MANY = 10**6


def can_remember(shape: Array, few: float) -> bool:
    """Each value must have one spelling, and there must be enough of them for `minItems`, and more than `few`."""
    if not shape.unique or shape.head or shape.witnesses or shape.unless or shape.most in (0, 1) or few == math.inf:
        return False
    if shape.least > limits.DISTINCT_MINIMUM:
        return False
    counts = [_count(own) for own in shape.rest.shapes]
    if None in counts:
        return False
    listed = {(type(own), value) for own in shape.rest.shapes for value in _listed(own)}
    is_open = any(not _listed(own) for own in shape.rest.shapes)
    return max(len(listed), *filter(None, counts), 1) >= shape.least and (is_open or len(listed) > few)


def _listed(shape: Shape) -> tuple[object, ...]:
    if isinstance(shape, Constant):
        return (shape.value,)
    is_tested = isinstance(shape, String) and bool(shape.keep or shape.drop or shape.besides)
    return () if is_tested else getattr(shape, "choices", None) or ()


def _count(shape: Shape) -> int | None:
    """About how many values it has, apart from listed ones. None if one may have several spellings."""
    if isinstance(shape, Constant):
        return 1
    if isinstance(shape, String):
        if shape.choices is not None or shape.most == 0:
            return 0
        return min((_texts(own.narrow, min(shape.most or 20, 20)) for own in shape.keep), default=_MANY)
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


def _texts(node: Node, repeats: int) -> int:
    """Roughly: what an intersection takes away is not counted."""
    counts = [_texts(own, repeats) for own in children(node)]
    match node:
        case Chars(ranges):
            return sum(high - low + 1 for low, high in ranges)
        case Text() | Concat():
            return min(math.prod(counts), _MANY)
        case Repeat(_, _, most):
            return int(min(counts[0] ** min(repeats if most is None else most, repeats), _MANY))
        case Intersect(keep):
            return min(counts[: len(keep)])
    return sum(counts)
