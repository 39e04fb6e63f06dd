"""A function in words, for the scores that compare it with a request."""

import re
from typing import Any, NamedTuple

from fsm_call.functions.dialects import MEANINGS
from fsm_call.functions.model import Function

_MOST_VALUES = 24  # of a closed set; a larger one is decoded like a free value


class ClosedSet(NamedTuple):
    name: str
    values: list[Any]
    meanings: list[str]


def closed_sets(function: Function) -> list[ClosedSet]:
    """The parameters that are booleans or short enums."""
    found = []
    for name, schema in properties_of(function).items():
        target = str(schema.get("$ref")).rpartition("/")[2]  # where pydantic puts an Enum
        schema = {**_table(_table(function.parameters.get("$defs")).get(target)), **schema}
        values = schema.get("enum", [True, False] if schema.get("type") == "boolean" else [])
        if isinstance(values, list) and 0 < len(values) <= _MOST_VALUES:
            notes = [*(schema[MEANINGS] if isinstance(schema.get(MEANINGS), list) else []), *[""] * len(values)]
            meanings = [_sentence(spaced(str(value)), note) for value, note in zip(values, notes, strict=False)]
            found.append(ClosedSet(name, values, meanings))
    return found


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def properties_of(function: Function) -> dict[str, dict[str, Any]]:
    return {name: _table(schema) for name, schema in _table(function.parameters.get("properties")).items()}


def required_of(function: Function) -> list[str]:
    required = function.parameters.get("required")
    return required if isinstance(required, list) else []


def spaced(name: str) -> str:
    return re.sub(r"[_.\-]+|(?<=[a-z])(?=[A-Z])", " ", name)


def _sentence(title: str, text: Any) -> str:
    return f"{title}: {text}" if text else title


class Profile(NamedTuple):
    """A function in words."""

    summaries: list[str]  # its name and description: alone, and with each value of an enum
    details: str  # with its parameters
    is_closed: bool  # it takes no free value, as in a command bar
    numbers: int  # required numeric parameters


def profile(function: Function) -> Profile:
    summary, properties = _sentence(spaced(function.name), function.description), properties_of(function)
    closed, required = closed_sets(function), required_of(function)
    meanings = [
        text
        for group in closed
        for value, text in zip(group.values, group.meanings, strict=True)
        if isinstance(value, str)
    ]
    details = " ".join(
        [summary, *(_sentence(spaced(name), s.get("description")) for name, s in properties.items()), *meanings]
    )
    numeric = [name for name, schema in properties.items() if schema.get("type") in ("number", "integer")]
    needed = sum(name in required for name in numeric)
    return Profile(
        [summary, *(f"{summary} ({text})" for text in meanings)], details, len(closed) == len(properties), needed
    )


def call_in_words(function: Function, arguments: dict[str, Any]) -> list[str]:
    """The description with each argument, and the name with the bare values."""
    named = ", ".join(f"{spaced(name)} {_flat(value)}" for name, value in arguments.items())
    return [f"{function.description or spaced(function.name)} {named}", f"{spaced(function.name)} {_flat(arguments)}"]


def _flat(value: Any) -> str:
    if isinstance(value, dict | list):
        return " ".join(map(_flat, value.values() if isinstance(value, dict) else value))
    return str(value)
