"""Rewrite "this array or object, unless it is that one" as the ways in which it can differ."""

from collections.abc import Iterator
from typing import Any, TypeVar

from fsm_call import limits
from fsm_call.compiler.schema.shapes import (
    ANYTHING,
    NO_VALUE,
    Array,
    Object,
    Refusal,
    Shape,
    Site,
    TooComplex,
    Values,
    Witness,
    changed,
    meet,
    other_sizes,
)

Container = TypeVar("Container", Array, Object)
_LOOKAHEAD = 3  # levels into which to look for a reason that a shape is empty


def resolve(shape: Container) -> list[Container]:
    """Shapes without `unless` that together hold the same values, but for `_foreign_container`."""
    if not shape.unless:
        return [shape]
    done: list[Container] = []
    pending: list[Container] = [shape]
    steps = 0
    while pending:
        current = pending.pop()
        steps += 1
        if len(done) > limits.ALTERNATIVES or steps > 10 * limits.ALTERNATIVES:
            raise TooComplex
        if _is_empty(current, _LOOKAHEAD):
            continue
        if not current.unless:
            done.append(current)
            continue
        pending += _without_first_exclusion(current)
    return done


def _without_first_exclusion(shape: Any) -> list[Any]:
    other, site = shape.unless[0]
    rest = changed(shape, unless=shape.unless[1:])
    if _is_empty(meet(rest, other), _LOOKAHEAD):
        return [rest]
    if site and site.keyword == "oneOf" and (key := _foreign_container(rest, other)):
        return list(filter(None, [meet(rest, Object({key: NO_VALUE}))]))
    ways = [*_differences(rest, other, site), *(inner for inner, _ in other.unless)]
    return list(filter(None, (meet(rest, way) for way in reversed(ways))))


def _foreign_container(shape: Any, other: Any) -> str | None:
    """An extra key of an open branch, under which another branch requires an array or an object.

    It is not written at all: each value that misses the other's schema would multiply a recursive filter's states.
    """
    free = [key for key in getattr(other, "required", ()) if key not in shape.named and key not in shape.required]
    return next((key for key in free if all(type(own) in (Array, Object) for own in other.member(key).shapes)), None)


def _is_empty(shape: Shape | None, depth: int) -> bool:
    """True is certain; False may only mean that no reason was found."""
    if isinstance(shape, Array):
        needed = [shape.item(index) for index in range(min(shape.least, len(shape.head) + 1))]
    elif isinstance(shape, Object):
        needed = [shape.member(key) for key in shape.required]
    else:
        return shape is None
    return depth > 0 and any(_holds_nothing(values, depth - 1) for values in needed)


def _holds_nothing(values: Values, depth: int) -> bool:
    return all(_is_empty(shape, depth) for shape in values.shapes)


def _differences(shape: Any, other: Any, site: Site | None) -> Iterator[Any]:
    yield from other_sizes(other)
    yield from (_array_differences if isinstance(shape, Array) else _object_differences)(shape, other, site)


def _array_differences(_: Array, other: Array, site: Site | None) -> Iterator[Array]:
    if other.unique:
        raise Refusal(site or other.unique, 'can\'t be enforced around "uniqueItems"')
    for index, values in enumerate(other.head):
        yield Array((*[ANYTHING] * index, ~values), least=index + 1)
    if other.rest is not ANYTHING:
        yield Array(witnesses=(Witness(len(other.head), ~other.rest),))
    for start, values, least, most in other.witnesses:
        if least:
            yield (
                Array((ANYTHING,) * start, ~values)
                if least == 1
                else Array(witnesses=(Witness(start, values, 0, least - 1),))
            )
        if most is not None:
            yield Array(witnesses=(Witness(start, values, most + 1),))


def _object_differences(shape: Object, other: Object, site: Site | None) -> Iterator[Object]:
    blamed = site or other.site
    if other.keys is not ANYTHING and blamed:
        raise Refusal(blamed, 'can\'t be enforced around "propertyNames"')
    for key in other.required:
        yield Object({key: NO_VALUE})
    names = {**shape.named, **other.named, **dict.fromkeys(shape.required)}
    for key in names:
        if (values := other.member(key)) is not ANYTHING and values is not shape.member(key):
            yield Object({key: ~values}, required=(key,))
    is_closed = any(not rule.pattern and not rule.others and rule.values is NO_VALUE for rule in shape.rules)
    for rule in () if is_closed else other.rules:
        if rule.values is not ANYTHING and rule not in shape.rules:
            witness = rule._replace(values=~rule.values)
            yield Object(dict.fromkeys(names, ANYTHING), witnesses=(witness,), site=blamed)
