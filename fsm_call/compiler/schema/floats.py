"""Report a value that was declared a `number` as a float, however the model spelled it."""

from typing import Any

from fsm_call.compiler.schema.shapes import EVERY_SHAPE, Array, Number, Object, Shape
from fsm_call.signature import exact


def with_floats(value: Any, shapes: list[Shape]) -> Any:
    """An integer stays one where the schema has room for integers, or where a float would lose digits."""
    if shapes is EVERY_SHAPE or not shapes:
        return value
    if isinstance(value, dict):
        objects = [shape for shape in shapes if isinstance(shape, Object) and may_hold(shape, value)]
        return {key: with_floats(inner, _all([s.member(key).shapes for s in objects])) for key, inner in value.items()}
    if isinstance(value, list):
        arrays = [shape for shape in shapes if isinstance(shape, Array)]
        return [with_floats(item, _all([s.item(index).shapes for s in arrays])) for index, item in enumerate(value)]
    if type(value) is int and abs(value) < 1e308 and exact(float(value)) == value:
        numbers = [shape for shape in shapes if isinstance(shape, Number) and shape.holds(exact(value))]
        if numbers and all(shape.floating and 1 not in shape.steps for shape in numbers):
            return float(value)
    return value


def may_hold(shape: Object, value: dict[str, Any]) -> bool:
    is_open = shape.opened or not shape.declared
    return value.keys() >= set(shape.required) and (is_open or value.keys() <= {*shape.declared, *shape.demanded})


def _all(groups: list[list[Shape]]) -> list[Shape]:
    return groups[0] if len(groups) == 1 else [shape for group in groups for shape in group]
