"""Which optional parameters a request speaks of, going by the schema's own words.

Small models close a call as soon as they may, which drops values that the request gave, and they
fill a list with every value of its enum.
"""

import json
from collections.abc import Mapping
from typing import NamedTuple

from fsm_call.decoding.drafting.spans import unused_numbers
from fsm_call.decoding.scanner import Scalar, punctuation
from fsm_call.decoding.words import Words, spelled, stems_of
from fsm_call.signature import Signature
from fsm_call.values.identifiers import spaced


class Key(NamedTuple):
    """A parameter, as a call and a request would spell it."""

    key: bytes  # as written, with its closing quote
    is_required: bool
    is_numeric: bool
    words: frozenset[bytes]  # those of its key that neither the function's name nor another key has
    choices: list[bytes]  # the strings of its enum, or of its items'


class Keys(dict[bytes, list[Key]]):
    """Each function's, by its name as a call spells it. They are worked out on first use."""

    def __init__(self, signatures: Mapping[str, Signature]) -> None:
        self._signatures = signatures

    def __missing__(self, name: bytes) -> list[Key]:
        return self.setdefault(name, _keys_of(self._signatures[json.loads(b'"%b"' % name)]))


def _keys_of(function: Signature) -> list[Key]:
    words = [stems_of(spaced(parameter.name).encode()) for parameter in function.parameters]
    seen = stems_of(spaced(function.name).encode())
    common = set(seen)
    for stems in words:
        common |= stems & seen
        seen |= stems
    return [
        Key(
            spelled(parameter.name) + b'"',
            parameter.is_required,
            parameter.is_numeric,
            stems - common,
            [spelled(spaced(c)).lower() for c in (parameter.items or parameter).choices if isinstance(c, str)],
        )
        for parameter, stems in zip(function.parameters, words, strict=True)
    ]


class Mentions:
    def __init__(self, keys: Keys, request: Words) -> None:
        self._keys = keys
        self._request = request

    def has(self, key: bytes, values: list[Scalar]) -> bool:
        """Whether the request has something for this key that these values of a call haven't taken."""
        parameters = self._keys[values[1].text]
        return any(self._has(parameters[i:], values) for i, known in enumerate(parameters) if known.key == key + b'"')

    def is_defied(self, text: bytes, start: int, values: list[Scalar]) -> bool:
        """Whether the text from `start` on leaves out what the request mentions, or lists more than it does."""
        last, parameters = values[-1], self._keys[values[1].text]
        in_key = last.kind == "key" and last.end > start
        if not in_key and b"," not in text[start:] and b"}" not in text[start:]:
            return False
        marks, earlier = punctuation(text), punctuation(text[:start])
        if marks.count(b"[") > marks.count(b"]"):
            listed = next((known for known in parameters if last.path[1:] == (known.key[:-1],)), None)
            items = [value for value in values if value.path == last.path]
            return bool(listed and listed.choices and b"," in marks[len(earlier) :] and not self._names(listed, items))
        before = [
            value._replace(text=value.text[: start - value.start - 1], closed=False) if value.end > start else value
            for value in values
            if value.start < start
        ]
        passed = _passed_over(parameters, values, marks) - _passed_over(parameters, before, earlier)
        return any(self._has(parameters[index:], values) for index in passed)

    def _has(self, parameters: list[Key], values: list[Scalar]) -> bool:
        """For the first of these. Those after it may need the request's numbers themselves."""
        parameter, done = parameters[0], [v for v in values if v.kind in ("string", "number") and len(v.path) > 1]
        owed = sum(later.is_required and later.is_numeric for later in parameters[1:])
        return (
            (parameter.is_numeric and len(unused_numbers(self._request, done)) > owed)
            or self._names(parameter, done)
            or bool((parameter.words & self._request.stems) - stems_of(b" ".join(value.text for value in done)))
        )

    def _names(self, parameter: Key, done: list[Scalar]) -> bool:
        taken = b" ".join(value.text for value in done).lower().replace(b"_", b" ").replace(b"-", b" ")
        return any(self._request.has_words(choice) and choice not in taken for choice in parameter.choices)


def _passed_over(parameters: list[Key], values: list[Scalar], marks: bytes) -> set[int]:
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
