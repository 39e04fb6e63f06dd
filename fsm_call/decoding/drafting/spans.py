"""Rank the pieces of a request as guesses for a value, by their looks and their neighbours."""

import re
from collections import Counter, defaultdict

from fsm_call.decoding.scanner import Scalar
from fsm_call.decoding.words import Words, canonical, stems_of

_WORD = re.compile(rb"(?:[\w\x80-\xff#@$/]|(?<=\w)[-.:'](?=\w))+")
_QUOTED = re.compile(rb"""(?<!\w)(\\"|'|`)(.+?)\1(?!\w)""")
_LONGEST = 6  # words
_READ = 1500  # bytes of a long request


def _numbers_in(values: list[Scalar]) -> list[bytes]:
    return [canonical(number) for value in values for number in re.findall(rb"-?[0-9]+(?:\.[0-9]+)?", value.text)]


def unused_numbers(request: Words, done: list[Scalar]) -> list[bytes]:
    """The request's numbers that are in none of these values."""
    used = Counter(number.removeprefix(b"-") for number in _numbers_in(done))
    given = Counter(canonical(number).removeprefix(b"-") for number in request.numbers)
    return list((given - used).elements())


class Spans:
    def __init__(self, request: Words) -> None:
        self._request = request
        text = self._text = request.text[-_READ:]
        words = [found.span() for found in _WORD.finditer(text)]
        # Names and codes stand out: a capital after the first word, a digit, or a mark inside.
        marked = [
            bool(re.search(rb"[^a-z']", text[a + (i == 0) : b])) and text[a:b] != b"I" for i, (a, b) in enumerate(words)
        ]
        joined = [text[b:a] == b" " for (_, b), (a, _) in zip(words, words[1:], strict=False)] + [False]
        self._weights: dict[tuple[int, int], float] = {}
        for first, (start, _) in enumerate(words):
            for last in range(first, min(first + _LONGEST, len(words))):
                end = words[last][1]
                weight = 0.5 ** (last - first) * 0.1 ** joined[first:last].count(False)
                if all(marked[first : last + 1]):
                    cut = (first and joined[first - 1] and marked[first - 1]) or (joined[last] and marked[last + 1])
                    weight *= 2 if cut else 12 * 2 ** (last - first)
                    weight *= 0.2 if text[start:end].isdigit() else 1
                else:  # short words are mostly function words, and a value often ends its clause
                    weight *= min(1, (words[first][1] - start) / 5) ** 3 * min(1, (end - words[last][0]) / 5) ** 3
                    weight *= (0.2 if first == 0 else 1) * (1 if joined[last] else 3)
                self._weights[start, end] = weight
        self._weights |= {found.span(2): 40.0 for found in _QUOTED.finditer(text)}

    def strings(self, current: Scalar, done: list[Scalar]) -> list[tuple[bytes, float]]:
        """Endings for an open string."""
        lowered, start = self._text.lower(), current.text.lower()
        taken = [(at, at + len(v.text)) for v in done if v.text and (at := lowered.find(v.text.lower())) >= 0]
        reached = taken[-1][1] if taken else 0
        key = stems_of(current.path[-1]) if current.path else frozenset()
        options: dict[bytes, float] = defaultdict(float)
        for (begin, end), weight in self._weights.items():
            if end - begin >= len(start) and lowered.startswith(start, begin):
                weight *= 0.03 if any(begin < b and a < end for a, b in taken) else 2 if begin >= reached else 1
                weight *= 3 if not start and key & stems_of(self._text[max(begin - 14, 0) : begin]) else 1
                options[self._text[begin + len(start) : end] + b'"'] += weight
        if start and (at := lowered.find(start)) >= 0:  # a long value may run to the end of its sentence
            rest = re.match(rb"[^.?!]*", self._text[at + len(start) :][:160])
            options[(rest[0] if rest else b"") + b'"'] += 0.15 * sum(options.values()) or 1.0
        return list(options.items()) or [(b'"', 1.0)]

    def numbers(self, current: Scalar | None, done: list[Scalar], unused: bool = False) -> list[tuple[bytes, float]]:
        """Endings for a number: the request's own, in order, those not yet used first."""
        if current and current.kind != "number":
            return []
        start = current.text if current else b""
        used = _numbers_in(done)
        options, weight = [], 1.0
        for number in self._request.numbers[:20]:
            is_used = canonical(number) in used
            if is_used:
                used.remove(canonical(number))
            if number.startswith(start) and number != start and not (is_used and unused):
                options.append((number[len(start) :], 0.02 if is_used else weight))
                weight *= 1 if is_used else 0.4
        return options
