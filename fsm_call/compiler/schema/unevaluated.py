"""`unevaluatedItems` and `unevaluatedProperties`, on shapes that note what their keywords have looked at."""

from fsm_call.compiler.schema.shapes import Array, Evaluated, KeyRule, Object, Shape, Values, changed, meet

_ALL = Evaluated(is_all=True)


def limit_items(shape: Shape, values: Values) -> Shape | None:
    if not isinstance(shape, Array) or (seen := shape.evaluated).is_all:
        return shape
    rest = (
        Values(lambda: [own for part in (values, *seen.contained) for own in part.shapes]) if seen.contained else values
    )
    limited: Array | None = meet(shape, Array(tuple(shape.item(index) for index in range(seen.items)), rest))
    return limited and changed(limited, evaluated=_ALL)


def limit_properties(shape: Shape, values: Values, is_test: bool) -> Shape | None:
    if not isinstance(shape, Object) or (seen := shape.evaluated).is_all:
        return shape
    rest = Object({name: shape.member(name) for name in seen.names}, (KeyRule(None, seen.patterns, values),))
    # The keyword says itself what else is allowed, so the object is open, and all that was evaluated is declared.
    rest.opened, rest.declared = not is_test, () if is_test else seen.names
    limited: Object | None = meet(shape, rest)
    return limited and changed(limited, evaluated=_ALL)
