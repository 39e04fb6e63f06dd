"""A function's parameters as the compiler understood them, behind references, unions and dialects."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fsm_call.compiler.schema.shapes import (
    EVERY_SHAPE,
    Array,
    Constant,
    Number,
    Object,
    Refusal,
    Shape,
    String,
    Values,
    exact,
)

_DEEPEST = 3  # levels of items and fields, which ends a recursive schema
_MOST_CHOICES = 24
_TYPES = {String: "string", Number: "number", Array: "array", Object: "object"}


class Parameter(NamedTuple):
    name: str
    description: str
    is_required: bool
    types: frozenset[str]  # without null; "number" stands for integers too
    choices: tuple[Any, ...]  # every value that it can have, if they are listed; or none
    meanings: dict[Any, str]  # of those choices that have a description
    items: "Parameter | None" = None
    fields: tuple["Parameter", ...] = ()
    patterns: tuple[str, ...] = ()  # see `Language.source`
    numbers: tuple[Number, ...] = ()  # the ranges that it takes
    is_nullable: bool = False

    def may_take(self, value: Any) -> bool:
        """Whether a string or a number is among its choices and within its bounds."""
        if self.choices:
            return value in self.choices
        return isinstance(value, str) or not self.numbers or any(shape.holds(exact(value)) for shape in self.numbers)

    @property
    def is_numeric(self) -> bool:
        return self.types == {"number"}

    @property
    def is_closed(self) -> bool:
        """A boolean or a short enum."""
        return 0 < len(self.choices) <= _MOST_CHOICES


class Signature(NamedTuple):
    name: str
    description: str
    parameters: tuple[Parameter, ...]


def parameters_of(arguments: Values) -> tuple[Parameter, ...]:
    return _fields(arguments.shapes, _DEEPEST)


def _fields(shapes: list[Shape], depth: int) -> tuple[Parameter, ...]:
    objects, fields = [shape for shape in shapes if isinstance(shape, Object)], []
    for name in dict.fromkeys(name for shape in objects for name in shape.declared):
        owners = [shape for shape in objects if name in shape.declared]
        schemas = [table[name] for shape in owners for table in shape.sources if isinstance(table.get(name), dict)]
        description = next((str(schema["description"]) for schema in schemas if schema.get("description")), "")
        is_required = all(name in shape.required for shape in objects)
        fields.append(_parameter(name, description, is_required, [shape.member(name) for shape in owners], depth))
    return tuple(fields)


def _parameter(name: str, description: str, is_required: bool, options: Sequence[Values], depth: int) -> Parameter:
    try:
        shapes = [shape for values in options for shape in values.shapes]
    except Refusal:  # a part that no call can reach, so the compiler never read it
        shapes = EVERY_SHAPE
    types = {_TYPES.get(type(s), "boolean") for s in shapes if not isinstance(s, Constant) or s.value is not None}
    listed = [(s.value,) if isinstance(s, Constant) else getattr(s, "choices", None) for s in shapes]
    choices = {} if None in listed else {(type(value), value): value for own in listed for value in own or ()}
    meanings = {value: text for shape in shapes if isinstance(shape, String) for value, text in shape.meanings}
    found = Parameter(name, description, is_required, frozenset(types), tuple(choices.values()), meanings)
    strings = [shape for shape in shapes if isinstance(shape, String)]
    found = found._replace(
        patterns=tuple(language.source for language in strings[0].keep) if strings else (),
        numbers=tuple(shape for shape in shapes if isinstance(shape, Number)),
        is_nullable=any(isinstance(shape, Constant) and shape.value is None for shape in shapes),
    )
    if not depth or len(types) > 1:
        return found
    rests = [shape.rest for shape in shapes if isinstance(shape, Array)]
    items = _parameter(name, description, False, rests, depth - 1) if rests else None
    return found._replace(items=items, fields=_fields(shapes, depth - 1))
