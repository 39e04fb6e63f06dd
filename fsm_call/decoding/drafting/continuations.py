"""Likely ways for a call to go on, one value or one key at a time. They only feed drafts, and never choose."""

from __future__ import annotations

import math
import re
from collections import Counter
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

from fsm_call.decoding.drafting.precedents import END, Precedents
from fsm_call.decoding.drafting.spans import Spans
from fsm_call.decoding.scanner import Scalar, scalars
from fsm_call.decoding.steering import OpenValue, Steering
from fsm_call.decoding.words import Words, spelled, stems_of
from fsm_call.values.kinds import field_of

if TYPE_CHECKING:  # it imports numba
    from fsm_call.compiler.tokens.matcher import Cursor

_OPTIONS = 48
Options = list[tuple[bytes, float]]


class Continuations:
    def __init__(self, request: Words, affinity: dict[str, float], precedents: Precedents, steering: Steering) -> None:
        self._steering = steering
        self._precedents = precedents
        self._request = request
        self._affinity = affinity

    @cached_property
    def _spans(self) -> Spans:
        return Spans(self._request)

    def after(self, text: bytes, cursor: Cursor) -> Options:
        """Ways to finish the current value or key, with rough chances."""
        values = scalars(text)
        current = values[-1] if not values[-1].closed else None
        done = [value for value in values if value.closed and value.kind != "key" and value.path != (b"name",)]
        if current and current.path == (b"name",) and current.kind == "string":
            return self._names(current.text)
        if (value := self._steering.at(text)) and (endings := self._mentioned(value, text, cursor)):
            return endings
        listed = _endings(cursor, bool(current and current.kind in ("key", "string")))
        if current and current.kind == "string" and listed is None:
            options = self._with_precedents(self._spans.strings(current, done), current)
            return _fitting(cursor, self._with_examples(options, current, values[1].text), 0.85)
        options = _scaled(self._listed(listed or [], current, done, values), 1.0)
        numbers = _fitting(cursor, self._spans.numbers(current, done), 0.9)
        if current and current.kind == "number":
            ends = not numbers or self._request.holds(current._replace(closed=True))
            return [*_scaled(options, 0.9 if ends else 0.1), *_scaled(numbers, 0.1 if ends else 0.85)]
        return [*_scaled(options, 0.3 if numbers else 1.0), *numbers]

    def _mentioned(self, value: OpenValue, text: bytes, cursor: Cursor) -> Options:
        """Those that no earlier value took come first."""
        gap = b" " * (not value.so_far and text.endswith((b":", b",")))
        rests = [
            (gap + spelling[len(value.so_far) :], spelling in text)
            for spelling in value.spellings
            if spelling != value.so_far
        ]
        if len(rests) < len(value.spellings):  # a number may be whole already
            return []
        unused = count()
        return _fitting(cursor, [(rest, 0.03 if is_used else 0.4 ** next(unused)) for rest, is_used in rests], 0.95)

    def _with_precedents(self, options: Options, current: Scalar) -> Options:
        """A value that examples have is likely if the request has it too, or if it recurs."""
        weights = dict(options)
        top = max(weights.values())
        most = max((like := self._precedents.values_like(current)).values(), default=0)
        for text, uses in like.items():
            ending = text[len(current.text) :] + b'"'
            weight = 1 + uses if self._request.has_words(text.lower()) else (uses - 1) / 2
            weights[ending] = weights.get(ending, 0) + top * min(weight, 8) * (uses / most) ** 0.5
        return [option for option in weights.items() if option[1]]

    def _with_examples(self, options: Options, current: Scalar, name: bytes) -> Options:
        """A small model often copies an example from a parameter's description, above all the first."""
        function, weights = self._steering.signatures.get(name.decode(errors="replace")), dict(options)
        top = max(weights.values())
        listed = field_of(function.parameters, current.path[-1].decode(errors="replace")).examples if function else ()
        for place, text in enumerate(map(spelled, listed)):
            if text.startswith(current.text):
                ending, weight = text[len(current.text) :] + b'"', 8 if self._request.has_words(text) else 0.3**place
                weights[ending] = weights.get(ending, 0) + top * weight
        return list(weights.items())

    def _names(self, start: bytes) -> Options:
        named = {spelled(name): score for name, score in self._affinity.items()}
        scores = {name: score for name, score in named.items() if name.startswith(start)}
        top = max(scores.values(), default=0.0)
        return _scaled(
            [(name[len(start) :] + b'"', math.exp(2.5 * (score - top))) for name, score in scores.items()], 0.95
        )

    def _listed(
        self, endings: list[bytes], current: Scalar | None, done: list[Scalar], values: list[Scalar]
    ) -> Options:
        """Favour what the request mentions, the keys that came next before, and another key while numbers are left."""
        start = current.text if current and current.kind != "number" else b""
        has_more = bool(self._spans.numbers(None, [*done, *filter(None, [current])], unused=True))
        keys = [value.text for value in values if value.kind == "key" and value.closed and len(value.path) == 2]
        is_outermost = len(values) > 2 and len(values[-1].path) <= 2 and (not current or current.kind != "string")
        following = (
            self._precedents.keys_after(values[1].text, keys[-1] if keys else b"") if is_outermost else Counter()
        )
        counts = {
            b",": following.total() - following[END],
            END: following[END],
            b'"': following.total() - following[END],
        }
        options = []
        for ending in endings:
            words = stems_of(start + ending)
            weight = 1 + 4 * len(words & self._request.stems) / max(len(words), 1)
            weight *= 0.3 + (
                following[(start + ending)[:-1]] if current and current.kind == "key" else counts.get(ending, 0)
            )
            options.append((ending, weight * (3 if has_more and ending == b"," else 1)))
        return options


def _endings(cursor: Cursor, in_string: bool) -> list[bytes] | None:
    """Every way to end the open string, or None if they are many. Outside one, each next byte but a digit's."""
    if not in_string:
        return [bytes([byte]) for byte in cursor.next_bytes() if byte not in b"0123456789+-.eE"]
    endings, pending = [], [(b"", cursor)]
    for text, at in pending:
        if len(pending) > 2 * _OPTIONS or at.is_wide:
            return None
        for byte in at.next_bytes():
            ahead = at.copy()
            if ahead.advance_text(bytes([byte])):
                forced = ahead.forced()
                longer = text + bytes([byte]) + forced
                if closed := re.match(rb'(?:[^"\\]|\\.)*"', longer):
                    endings.append(closed[0])
                elif ahead.advance_text(forced):
                    pending.append((longer, ahead))
    return endings


def _fitting(cursor: Cursor, options: Options, total: float) -> Options:
    best = sorted(options, key=lambda option: -option[1])[:_OPTIONS]
    return _scaled([option for option in best if cursor.copy().advance_text(option[0])], total)


def _scaled(options: Options, total: float) -> Options:
    weight = sum(chance for _, chance in options)
    return [(text, total * chance / weight) for text, chance in options]
