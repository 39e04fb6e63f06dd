"""Which optional parameters a request speaks of, going by the schema's own words.

Small models close a call as soon as they may, which drops values that the request gave, and they
fill a list with every value of its enum.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from fsm_call.decode.profiles import properties_of, required_of, spaced
from fsm_call.decode.spans import unused_numbers, words_of
from fsm_call.decode.values import Request, Scalar, punctuation, spelled
from fsm_call.functions.model import Function


class Parameter(NamedTuple):
    key: bytes  # as written, with its closing quote
    is_required: bool
    is_numeric: bool
    words: frozenset[bytes]  # those of its key that neither the function's name nor another key has
    choices: list[bytes]  # the strings of its enum, or of its items'


def parameters_of(function: Function) -> list[Parameter]:
    properties, required = properties_of(function), required_of(function)
    words = {name: words_of(spaced(name).encode()) for name in properties}
    seen = words_of(spaced(function.name).encode())
    common = set(seen)
    for own in words.values():
        common |= own & seen
        seen |= own
    return [
        Parameter(
            spelled(name) + b'"',
            name in required,
            schema.get("type") in ("number", "integer"),
            words[name] - common,
            [spelled(spaced(choice)).lower() for choice in _choices(schema)],
        )
        for name, schema in properties.items()
    ]


def _choices(schema: dict[str, Any]) -> list[str]:
    values = (schema["items"] if isinstance(schema.get("items"), dict) else schema).get("enum")
    return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []


class Mentions:
    def __init__(self, parameters: Callable[[bytes], list[Parameter]], request: Request) -> None:
        """`parameters` takes a function's name as it is written."""
        self._parameters = parameters
        self._request = request

    @cached_property
    def _words(self) -> frozenset[bytes]:
        return words_of(self._request.text)

    def has(self, key: bytes, values: list[Scalar]) -> bool:
        """Whether the request has something for this key that these values of a call haven't taken."""
        parameters = self._parameters(values[1].text)
        return any(self._has(parameters[i:], values) for i, own in enumerate(parameters) if own.key == key + b'"')

    def is_defied(self, text: bytes, start: int, values: list[Scalar]) -> bool:
        """Whether the text from `start` on leaves out what the request mentions, or lists more than it does."""
        last, parameters = values[-1], self._parameters(values[1].text)
        in_key = last.kind == "key" and last.end > start
        if not in_key and b"," not in text[start:] and b"}" not in text[start:]:
            return False
        marks, earlier = punctuation(text), punctuation(text[:start])
        if marks.count(b"[") > marks.count(b"]"):
            listed = next((own for own in parameters if last.path[1:] == (own.key[:-1],)), None)
            items = [value for value in values if value.path == last.path]
            return bool(listed and listed.choices and b"," in marks[len(earlier) :] and not self._names(listed, items))
        before = [
            value._replace(text=value.text[: start - value.start - 1], closed=False) if value.end > start else value
            for value in values
            if value.start < start
        ]
        passed = _passed_over(parameters, values, marks) - _passed_over(parameters, before, earlier)
        return any(self._has(parameters[index:], values) for index in passed)

    def _has(self, parameters: list[Parameter], values: list[Scalar]) -> bool:
        """For the first of these. Those after it may need the request's numbers themselves."""
        parameter, done = parameters[0], [v for v in values if v.kind in ("string", "number") and len(v.path) > 1]
        owed = sum(later.is_required and later.is_numeric for later in parameters[1:])
        return (
            (parameter.is_numeric and len(unused_numbers(self._request, done)) > owed)
            or self._names(parameter, done)
            or bool((parameter.words & self._words) - words_of(b" ".join(value.text for value in done)))
        )

    def _names(self, parameter: Parameter, done: list[Scalar]) -> bool:
        taken = b" ".join(value.text for value in done).lower().replace(b"_", b" ").replace(b"-", b" ")
        return any(self._request.has_words(choice) and choice not in taken for choice in parameter.choices)


def _passed_over(parameters: list[Parameter], values: list[Scalar], marks: bytes) -> set[int]:
    """The parameters that were left out for good. A key that is still open counts as the first that it fits."""
    left_out, place = set[int](), 0
    for key in values:
        if key.kind == "key" and len(key.path) == 2:
            start, later = key.text + b'"' * key.closed, range(place, len(parameters))
            found = next((index for index in later if parameters[index].key.startswith(start)), len(parameters))
            left_out.update(range(place, found))
            place = found + 1
    is_closed = 1 < marks.count(b"{") <= marks.count(b"}") + 1
    return left_out.union(range(place, len(parameters)) if is_closed else ())
