"""The shapes of values that a schema lists."""

from collections import Counter
from itertools import compress
from typing import Any

from fsm_call import limits
from fsm_call.compiler.schema.keywords import KIND_OF
from fsm_call.compiler.schema.shapes import (
    NO_VALUE,
    Array,
    Constant,
    KeyRule,
    Number,
    Object,
    Shape,
    String,
    Values,
)
from fsm_call.errors import InputError

_SCALAR_TYPES = {
    str: ("string",),
    int: ("integer", "number"),
    float: ("number",),
    bool: ("boolean",),
    type(None): ("null",),
}


def constants(branches: list[Any], place: str, is_test: bool, only_once: bool) -> list[Shape] | None:
    """Branches that each name one scalar are an enum, however many they are."""
    values, meanings = [], []
    for branch in branches:
        if not isinstance(branch, dict) or len(keys := (branch.keys() & KIND_OF.keys()) - {"type"}) > 1:
            return None
        is_null = not keys and branch.get("type") == "null"
        listed = [branch["const"]] if "const" in keys else [None] if is_null else branch.get("enum")
        if not isinstance(listed, list) or len(listed) != 1 or type(listed[0]) not in _SCALAR_TYPES:
            return None
        if "type" in branch and branch["type"] not in _SCALAR_TYPES[type(listed[0])]:
            return None
        values += listed
        meanings.append(branch.get("description"))
    counts = Counter((isinstance(value, bool), value) for value in values)
    is_kept = [not only_once or counts[isinstance(value, bool), value] == 1 for value in values]
    values, meanings = list(compress(values, is_kept)), list(compress(meanings, is_kept))
    return explained(choices(values, place, is_test), values, meanings)


def explained(shapes: list[Shape], values: list[Any], meanings: Any) -> list[Shape]:
    """Note what each string of an enum means."""
    if isinstance(meanings, list) and shapes and isinstance(strings := shapes[0], String):
        pairs = zip(values, meanings, strict=False)
        strings.meanings = tuple((value, str(text)) for value, text in pairs if text and isinstance(value, str))
    return shapes


def choices(values: list[Any], place: str, is_test: bool, depth: int = 0) -> list[Shape]:
    """The shapes that hold exactly these values."""
    if depth > limits.VALUE_NESTING:
        raise InputError(f"{place}: nested deeper than the limit of {limits.VALUE_NESTING} values")

    def only(value: Any) -> Values:
        return Values(lambda: choices([value], place, is_test, depth + 1))

    shapes: list[Shape] = []
    if strings := tuple(dict.fromkeys(value for value in values if isinstance(value, str))):
        shapes.append(String(choices=strings))
    if numbers := tuple(value for value in values if isinstance(value, int | float) and not isinstance(value, bool)):
        shapes.append(Number(choices=numbers))
    for value in values:
        if isinstance(value, bool | None):
            shapes.append(Constant(value))
        elif isinstance(value, list):
            shapes.append(Array(tuple(map(only, value)), NO_VALUE, len(value), len(value)))
        elif isinstance(value, dict):
            named, no_others = {key: only(inner) for key, inner in value.items()}, KeyRule(None, (), NO_VALUE)
            shapes.append(Object(named, (no_others,), tuple(value), demanded=() if is_test else tuple(value)))
    return shapes
