"""Sets of JSON values, and their intersection and difference.

These work on values and not on text: the complement of a language of texts would still hold the
other spellings and key orders of an excluded value.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from fsm_call import limits
from fsm_call.compiler.regex.search import Pattern
from fsm_call.compiler.regex.tree import Node
from fsm_call.signature import Bound, exact


class Site(NamedTuple):
    """A keyword in a schema."""

    place: str
    keyword: str
    schema: int  # the schema object's id


class Refusal(Exception):
    """A constraint that can't be enforced. Without its keyword, the rest may still compile."""

    def __init__(self, site: Site, reason: str) -> None:
        self.site = site
        self.reason = reason


class TooComplex(Exception):
    """Combinators multiplied past a limit."""


class Cycle(Exception):
    """A set was needed to compute itself."""


class Values:
    """A union of shapes, worked out when it is first needed, which lets schemas be recursive.

    The same intersection or complement is always the same object, so a recursive schema only leads to finitely many.
    """

    __slots__ = ("_compute", "_derived", "_operands", "_shapes")

    def __init__(self, compute: Callable[[], list["Shape"]], operands: tuple["Values", ...] = ()) -> None:
        self._compute: Callable[[], list[Shape]] | None = compute
        self._shapes: list[Shape] | None = None
        self._operands = operands  # of an intersection
        self._derived: dict[tuple[Values, ...], Values] | None = None

    @property
    def shapes(self) -> list["Shape"]:
        if self._shapes is None:
            compute, self._compute = self._compute, None
            if compute is None:
                raise Cycle
            try:
                self._shapes = compute()
            finally:
                self._compute = compute
        return self._shapes

    def __and__(self, other: "Values") -> "Values":
        if self is ANYTHING or other is NO_VALUE or other is self:
            return other
        if other is ANYTHING or self is NO_VALUE:
            return self
        operands = _joined(self._operands or (self,), other._operands or (other,))
        if operands == self._operands:
            return self
        return operands[0]._derive(operands, lambda: meet_all(self.shapes, other.shapes))

    def __invert__(self) -> "Values":
        if self is ANYTHING or self is NO_VALUE:
            return NO_VALUE if self is ANYTHING else ANYTHING
        return self._derive((), lambda: subtract_all(EVERY_SHAPE, self.shapes))

    def _derive(self, operands: tuple["Values", ...], compute: Callable[[], list["Shape"]]) -> "Values":
        self._derived = self._derived or {}
        if operands not in self._derived:
            self._derived[operands] = Values(compute, operands)
        return self._derived[operands]


ANYTHING = Values(lambda: EVERY_SHAPE)
NO_VALUE = Values(list)


class Language(NamedTuple):
    """Bounds on a set of strings. They differ only for a format that can't be exact."""

    narrow: Node
    wide: Node
    source: str = ""  # a format's name, or a slash and a pattern


@dataclass(slots=True, eq=False)
class Constant:
    value: bool | None


@dataclass(slots=True, eq=False)
class String:
    least: int = 0
    most: int | None = None
    choices: tuple[str, ...] | None = None
    keep: tuple[Language, ...] = ()
    drop: tuple[Language, ...] = ()
    meanings: tuple[tuple[str, str], ...] = ()  # of choices; they test no value
    besides: tuple[str, ...] = ()  # it is none of these


@dataclass(slots=True, eq=False)
class Number:
    low: Bound | None = None
    high: Bound | None = None
    choices: tuple[int | float, ...] | None = None
    steps: tuple[Fraction, ...] = ()  # it is a multiple of each; an integer has the step 1
    not_steps: tuple[Fraction, ...] = ()
    floating: bool = False  # declared as "number", so reported as a float
    site: Site | None = None  # of a multipleOf

    def holds(self, value: Fraction) -> bool:
        return (
            (not self.low or value > self.low.value or (value == self.low.value and not self.low.strict))
            and (not self.high or value < self.high.value or (value == self.high.value and not self.high.strict))
            and not any(value % step for step in self.steps)
            and all(value % step for step in self.not_steps)
        )


class Witness(NamedTuple):
    """From `least` to `most` of an array's items, from the index `start` on, are among these values."""

    start: int
    values: Values
    least: int = 1
    most: int | None = None


class Evaluated(NamedTuple):
    """The members that some keyword has looked at, for `unevaluatedItems` and `unevaluatedProperties`."""

    is_all: bool = False
    names: tuple[str, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    items: int = 0  # the first so many
    contained: tuple[Values, ...] = ()

    def plus(self, other: "Evaluated") -> "Evaluated":
        if self is UNEVALUATED or other is UNEVALUATED:
            return other if self is UNEVALUATED else self
        keys, items = (self.names + other.names, self.patterns + other.patterns), max(self.items, other.items)
        return Evaluated(self.is_all or other.is_all, *keys, items, self.contained + other.contained)


UNEVALUATED = Evaluated()


@dataclass(slots=True, eq=False)
class Array:
    head: tuple[Values, ...] = ()
    rest: Values = ANYTHING
    least: int = 0
    most: int | None = None
    unique: Site | None = None
    witnesses: tuple[Witness, ...] = ()
    unless: tuple[tuple["Array", Site | None], ...] = ()
    refs: frozenset[int] = frozenset()  # the $ref targets that it came through
    evaluated: Evaluated = UNEVALUATED

    def item(self, index: int) -> Values:
        return self.head[index] if index < len(self.head) else self.rest


class KeyRule(NamedTuple):
    """The values of the keys that match `pattern` (if any) and none of `others`."""

    pattern: Pattern | None
    others: tuple[Pattern, ...]
    values: Values

    def covers(self, key: str) -> bool:
        return (not self.pattern or self.pattern.finds(key)) and not any(other.finds(key) for other in self.others)


@dataclass(slots=True, eq=False)
class Object:
    named: dict[str, Values] = field(default_factory=dict)
    rules: tuple[KeyRule, ...] = ()  # for the keys that aren't named
    required: tuple[str, ...] = ()
    keys: Values = ANYTHING
    least: int = 0
    most: int | None = None
    site: Site | None = None  # of a keyword that counts or tells apart the keys that aren't named
    witnesses: tuple[KeyRule, ...] = ()  # some key that isn't named follows this rule
    unless: tuple[tuple["Object", Site | None], ...] = ()
    refs: frozenset[int] = frozenset()
    evaluated: Evaluated = UNEVALUATED
    # These three decide the order of keys and whether to close the object. They don't test values.
    declared: tuple[str, ...] = ()
    demanded: tuple[str, ...] = ()
    opened: bool = False
    sources: tuple[dict[str, Any], ...] = ()  # the `properties` that it was read from, for their descriptions

    def member(self, key: str) -> Values:
        if key in self.named:
            return self.named[key]
        values = ANYTHING
        for rule in self.rules:
            values &= rule.values if rule.covers(key) else ANYTHING
        return values


Shape = Constant | String | Number | Array | Object
EVERY_SHAPE: list[Shape] = [String(), Number(), Constant(True), Constant(False), Constant(None), Array(), Object()]
_FIELDS: dict[type, Any] = {kind: attrgetter(*kind.__slots__) for kind in (String, Array, Object)}
WHOLE = (Fraction(1),)  # the steps of an integer

Item = TypeVar("Item")


def _comparable(number: int | float) -> int | Fraction:
    """As `exact`, which is slow."""
    return number if isinstance(number, int) else exact(number)


def capped(shapes: Iterable[Item | None]) -> list[Item]:
    result = []
    for shape in shapes:
        if shape is not None:
            result.append(shape)
            if len(result) > limits.ALTERNATIVES:
                raise TooComplex
    return result


def changed(shape: Item, **fields: Any) -> Item:
    """As `dataclasses.replace`, in a fraction of its time."""
    other = type(shape)(*_FIELDS[type(shape)](shape))
    for name, value in fields.items():
        setattr(other, name, value)
    return other


def meet_all(first: list[Shape], second: list[Shape]) -> list[Shape]:
    if first is EVERY_SHAPE or second is EVERY_SHAPE:
        return second if first is EVERY_SHAPE else first
    if len(first) * len(second) > limits.SCHEMA_STEPS:
        raise TooComplex
    return capped(meet(a, b) for a in first for b in second if type(a) is type(b))


def subtract_all(first: list[Shape], second: list[Shape], site: Site | None = None) -> list[Shape]:
    for other in second:
        first = capped(part for shape in first for part in _subtract(shape, other, site))
    return first


def meet(a: Any, b: Any) -> Any:
    """The intersection of two shapes of one type, or None if it is plainly empty."""
    if a is b:
        return a
    if isinstance(a, Constant):
        return a if a.value is b.value else None
    if isinstance(a, Number):
        return _meet_numbers(a, b)
    least, most = max(a.least, b.least), b.most if a.most is None else a.most if b.most is None else min(a.most, b.most)
    if most is not None and least > most:
        return None
    if isinstance(a, String):
        choices = b.choices if a.choices is None else a.choices
        if choices is not None:
            wanted = set(choices if b.choices is None else b.choices).difference(a.besides, b.besides)
            choices = tuple(c for c in choices if c in wanted and least <= len(c) <= (len(c) if most is None else most))
        keep, drop = _joined(a.keep, b.keep), _joined(a.drop, b.drop)
        besides = _joined(a.besides, b.besides) if choices is None else ()
        return None if choices == () else String(least, most, choices, keep, drop, a.meanings + b.meanings, besides)
    if isinstance(a, Array):
        head = tuple(a.item(index) & b.item(index) for index in range(max(len(a.head), len(b.head))))
        witnesses, unless = _joined(a.witnesses, b.witnesses), _joined(a.unless, b.unless)
        notes = a.refs | b.refs, a.evaluated.plus(b.evaluated)
        return Array(head, a.rest & b.rest, least, most, a.unique or b.unique, witnesses, unless, *notes)
    return Object(
        named={key: a.member(key) & b.member(key) for key in a.named | b.named},
        rules=_joined(a.rules, b.rules),
        required=_joined(a.required, b.required),
        keys=a.keys & b.keys,
        least=least,
        most=most,
        site=a.site or b.site,
        witnesses=a.witnesses + b.witnesses,
        unless=_joined(a.unless, b.unless),
        refs=a.refs | b.refs,
        evaluated=a.evaluated.plus(b.evaluated),
        declared=_joined(a.declared, b.declared),
        demanded=_joined(a.demanded, b.demanded),
        opened=a.opened or b.opened,
        sources=a.sources + b.sources,
    )


def _joined(first: tuple[Item, ...], second: tuple[Item, ...]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(first + second)) if first and second and first != second else first or second


def _meet_numbers(a: Number, b: Number) -> Number | None:
    low = max(a.low, b.low) if a.low and b.low else a.low or b.low
    high = min(a.high, b.high, key=lambda own: (own.value, not own.strict)) if a.high and b.high else a.high or b.high
    steps, not_steps = _joined(a.steps, b.steps), _joined(a.not_steps, b.not_steps)
    both = Number(low, high, None, steps, not_steps, a.floating or b.floating, a.site or b.site)
    choices = b.choices if a.choices is None else a.choices
    if choices is not None:
        if a.choices is not None and b.choices is not None:
            wanted = set(map(_comparable, b.choices))
            choices = tuple(choice for choice in choices if _comparable(choice) in wanted)
        is_whole = not (low or high or not_steps) and steps in ((), WHOLE)
        both.choices = tuple(own for own in choices if (is_whole and type(own) is int) or both.holds(exact(own)))
        return both if both.choices else None
    if low and high and (low.value > high.value or (low.value == high.value and (low.strict or high.strict))):
        return None
    return None if any(step % other == 0 for step in steps for other in not_steps) else both


def _subtract(a: Any, b: Any, site: Site | None) -> Iterator[Any]:
    if type(a) is not type(b):
        yield a
    elif type(a) in (Array, Object):
        # This waits until the object is closed, and until recursive schemas can be looked into.
        yield changed(a, unless=(*a.unless, (b, site)), refs=a.refs | b.refs)
    elif meet(a, b) is None:
        yield a
    elif isinstance(a, String):
        yield from (meet(a, outside) for outside in _other_strings(a, b))
    elif isinstance(a, Number):
        yield from (meet(a, outside) for outside in _other_numbers(b))


def other_sizes(shape: String | Array | Object) -> Iterator[Any]:
    if shape.least:
        yield type(shape)(most=shape.least - 1)
    if shape.most is not None:
        yield type(shape)(least=shape.most + 1)


def _other_strings(a: String, b: String) -> Iterator[String]:
    if b.choices is not None and a.choices is not None:
        yield String(choices=tuple(set(a.choices) - set(b.choices)))
    elif b.choices is not None:
        yield String(besides=b.choices)
    if b.besides:
        yield String(choices=b.besides)
    yield from other_sizes(b)
    yield from (String(drop=(language,)) for language in b.keep)
    yield from (String(keep=(language,)) for language in b.drop)


def _other_numbers(b: Number) -> Iterator[Number]:
    if b.choices is not None:
        points = [Bound(value, True) for value in sorted(set(map(exact, b.choices)))]
        yield from (Number(low, high) for low, high in zip([None, *points], [*points, None], strict=True))
        return
    if b.low:
        yield Number(high=Bound(b.low.value, not b.low.strict))
    if b.high:
        yield Number(low=Bound(b.high.value, not b.high.strict))
    yield from (Number(not_steps=(step,), site=b.site) for step in b.steps)
    yield from (Number(steps=(step,), site=b.site) for step in b.not_steps)
