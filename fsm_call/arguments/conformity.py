"""Hold arguments that didn't come from the decode loop against the automaton."""

from collections.abc import Iterable, Sequence
from typing import Any

from fsm_call.automaton import CompiledSet
from fsm_call.errors import InputError, PromptError
from fsm_call.functions.call import Call
from fsm_call.functions.example import Example
from fsm_call.jsontext import spell
from fsm_call.schema.parameters import Parameter


def in_declared_order(arguments: dict[str, Any], parameters: Sequence[Parameter]) -> dict[str, Any]:
    known = {own.name: _spellable(arguments[own.name], own) for own in parameters if own.name in arguments}
    return known | {name: value for name, value in arguments.items() if name not in known}


def _spellable(value: Any, parameter: Parameter) -> Any:
    """As the automaton spells it, which for an integer is without a fraction."""
    if isinstance(value, dict):
        return in_declared_order(value, parameter.fields)
    if isinstance(value, list) and parameter.items:
        return [_spellable(item, parameter.items) for item in value]
    if isinstance(value, int | float) and not isinstance(value, bool):
        listed = [choice for choice in parameter.choices if choice == value and not isinstance(choice, bool)]
        return listed[0] if listed else int(value) if abs(value) < 2**53 and value == int(value) else value
    return value


def call_text(compiled: CompiledSet, name: str, arguments: dict[str, Any]) -> str:
    return spell({"name": name, compiled.key: in_declared_order(arguments, compiled.signatures[name].parameters)})


def checked(examples: Iterable[Example], compiled: CompiledSet) -> list[Example]:
    """With their keys in declared order. One that the functions reject is an error."""
    return [own._replace(calls=tuple(_checked(call, compiled, own.place) for call in own.calls)) for own in examples]


def _checked(call: Call, compiled: CompiledSet, place: str) -> Call:
    if call.name not in compiled.signatures:
        raise InputError(f"{place}: {spell(call.name)} is not among the functions")
    parameters, text = compiled.signatures[call.name].parameters, call_text(compiled, call.name, call.parameters)
    if (is_accepted := compiled.accepts(text)) and not compiled.stored.omitted:
        return Call(call.name, in_declared_order(call.parameters, parameters))
    from fsm_call.schema.checking import check_call

    try:
        check_call(compiled.functions.by_name[call.name].parameters, text)
    except PromptError as error:
        raise InputError(f"{place}: {error}") from None
    if is_accepted:
        return Call(call.name, in_declared_order(call.parameters, parameters))
    if unknown := call.parameters.keys() - {own.name for own in parameters}:
        raise InputError(f"{place}: {call.name} has no parameter {spell(min(unknown))}")
    raise InputError(f"{place}: the call {text} has a key or a value that {call.name} doesn't take")
