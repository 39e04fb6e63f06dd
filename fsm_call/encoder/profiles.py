"""A function in words, for the scores that compare it with a request."""

from typing import Any, NamedTuple

from fsm_call.signature import Signature
from fsm_call.values.identifiers import spaced


class ClosedSet(NamedTuple):
    name: str
    values: list[Any]
    meanings: list[str]


def closed_sets(function: Signature) -> list[ClosedSet]:
    """The parameters that are booleans or short enums."""
    return [
        ClosedSet(
            parameter.name,
            list(parameter.choices),
            [_sentence(spaced(str(c)), parameter.meanings.get(c)) for c in parameter.choices],
        )
        for parameter in function.parameters
        if parameter.is_closed
    ]


def _sentence(title: str, text: Any) -> str:
    return f"{title}: {text}" if text else title


class Profile(NamedTuple):
    """A function in words."""

    summaries: list[str]  # its name and description: alone, and with each value of an enum
    details: str  # with its parameters
    is_closed: bool  # it takes no free value, as in a command bar
    numbers: int  # required numeric parameters


def profile(function: Signature) -> Profile:
    summary, closed = _sentence(spaced(function.name), function.description), closed_sets(function)
    meanings = [
        text
        for group in closed
        for value, text in zip(group.values, group.meanings, strict=True)
        if isinstance(value, str)
    ]
    details = " ".join(
        [
            summary,
            *(_sentence(spaced(parameter.name), parameter.description) for parameter in function.parameters),
            *meanings,
        ]
    )
    needed = sum(parameter.is_required and parameter.is_numeric for parameter in function.parameters)
    is_closed = len(closed) == len(function.parameters)
    return Profile([summary, *(f"{summary} ({text})" for text in meanings)], details, is_closed, needed)


def flattened(value: Any) -> str:
    if isinstance(value, dict | list):
        return " ".join(map(flattened, value.values() if isinstance(value, dict) else value))
    return str(value)
