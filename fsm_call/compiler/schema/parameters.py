"""A function's parameters as the compiler understood them, behind references, unions and dialects."""

from collections.abc import Sequence

from fsm_call.compiler.functions.model import Function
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
)
from fsm_call.signature import QUESTION, Owner, Parameter, Signature

_DEEPEST = 3  # levels of items and fields, which ends a recursive schema
_DESCRIBED = 400  # characters
_TYPES = {String: "string", Number: "number", Array: "array", Object: "object"}


def signature_of(function: Function, arguments: Values) -> Signature:
    parameters = _fields(arguments.shapes, _DEEPEST)
    keys = tuple(parameter.name for parameter in parameters)
    owner = Owner(function.name, function.description[:_DESCRIBED], function.effect == "reads", keys)
    parameters = tuple(parameter._replace(owner=owner) for parameter in parameters)
    return Signature(function.name, function.description, parameters, function.parameters.get(QUESTION))


def _fields(shapes: list[Shape], depth: int) -> tuple[Parameter, ...]:
    objects, fields = [shape for shape in shapes if isinstance(shape, Object)], []
    for name in dict.fromkeys(name for shape in objects for name in shape.declared):
        owners = [shape for shape in objects if name in shape.declared]
        schemas = [table[name] for shape in owners for table in shape.sources if isinstance(table.get(name), dict)]
        description = next((str(schema["description"]) for schema in schemas if schema.get("description")), "")
        is_required = all(name in shape.required for shape in objects)
        parameter = _parameter(name, description, is_required, [shape.member(name) for shape in owners], depth)
        fields.append(parameter._replace(question=next((s[QUESTION] for s in schemas if QUESTION in s), None)))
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
