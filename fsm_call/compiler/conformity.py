"""Hold arguments that didn't come from the decode loop against the automaton."""

import json
from collections.abc import Iterable
from typing import Any

from fsm_call.call import Call
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.narrowing import without_required
from fsm_call.compiler.schema.floats import may_hold
from fsm_call.compiler.schema.shapes import Array, Number, Object, Shape
from fsm_call.errors import InputError, PromptError
from fsm_call.jsontext import spell


def _spellable(value: Any, shapes: list[Shape]) -> Any:
    """As the automaton spells it: keys in declared order, and an integer without a fraction."""
    if isinstance(value, dict):
        objects = [shape for shape in shapes if isinstance(shape, Object)]
        objects = [shape for shape in objects if may_hold(shape, value)] or objects
        keys = dict.fromkeys([*(key for shape in objects[:1] for key in (*shape.declared, *shape.demanded)), *value])
        return {
            key: _spellable(value[key], [inner for shape in objects for inner in shape.member(key).shapes])
            for key in keys
            if key in value
        }
    if isinstance(value, list):
        arrays = [shape for shape in shapes if isinstance(shape, Array)]
        return [_spellable(item, [s for array in arrays for s in array.item(n).shapes]) for n, item in enumerate(value)]
    if isinstance(value, int | float) and not isinstance(value, bool):
        listed = [
            choice for shape in shapes if isinstance(shape, Number) for choice in shape.choices or () if choice == value
        ]
        return listed[0] if listed else int(value) if abs(value) < 2**53 and value == int(value) else value
    return value


def in_declared_order(compiled: CompiledSet, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return dict(_spellable(arguments, compiled.tree(name).arguments.shapes))


def call_text(compiled: CompiledSet, name: str, arguments: dict[str, Any]) -> str:
    return spell({"name": name, compiled.key: in_declared_order(compiled, name, arguments)})


def checked(examples: Iterable[Example], compiled: CompiledSet) -> list[Example]:
    """With their keys in declared order. One that the functions reject is an error, but it may lack required values."""
    return [
        example._replace(calls=tuple(_checked(call, compiled, example.place) for call in example.calls))
        for example in examples
    ]


def _checked(call: Call, compiled: CompiledSet, place: str) -> Call:
    if call.name not in compiled.signatures:
        raise InputError(f"{place}: {spell(call.name)} is not among the functions")
    parameters, text = compiled.signatures[call.name].parameters, call_text(compiled, call.name, call.parameters)
    if (is_accepted := compiled.accepts(text) or (compiled := without_required(compiled)).accepts(text)) and not (
        compiled.stored.omitted or compiled.functions.by_name[call.name].has_regex_format
    ):
        return Call(call.name, json.loads(text)[compiled.key])
    from fsm_call.compiler.schema.checking import check_call

    try:
        check_call(compiled.functions.by_name[call.name].parameters, text)
    except PromptError as error:
        raise InputError(f"{place}: {error}") from None
    if is_accepted:
        return Call(call.name, json.loads(text)[compiled.key])
    if unknown := call.parameters.keys() - {parameter.name for parameter in parameters}:
        raise InputError(f"{place}: {call.name} has no parameter {spell(min(unknown))}")
    raise InputError(f"{place}: the call {text} has a key or a value that {call.name} doesn't take")
