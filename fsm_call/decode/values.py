"""Find the values in a call that is still being written, and tell whether the request holds them."""

import re
from functools import cached_property
from typing import NamedTuple

from fsm_call.jsontext import spell

NAMED = re.compile(rb'\{"name": "(?:[^"\\]++|\\.)*"')  # a call whose name is complete
_PIECE = re.compile(rb'"((?:[^"\\]++|\\.?)*)(")?|(-?[0-9][-+.0-9eE]*|-)|([a-z]+)|([\[\]{}:,])', re.DOTALL)
_NUMBER = re.compile(rb"(?:(?<![0-9A-Za-z])-)?[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")


class Scalar(NamedTuple):
    kind: str  # "key", "string", "number" or "word"
    text: bytes  # as written, without quotes
    start: int
    end: int
    closed: bool
    path: tuple[bytes, ...]  # the keys that lead to it


class Scanner:
    """Reads a text that grows. What lies before its last bracket, colon or comma is read only once."""

    def __init__(self) -> None:
        self._start_over()

    def _start_over(self) -> None:
        self._settled = b""
        self._found: list[Scalar] = []
        self._keys: list[bytes | None] = []  # for each open container: its current key, or None in an array
        self._expects_key = False

    def scalars(self, text: bytes) -> list[Scalar]:
        if not text.startswith(self._settled):
            self._start_over()
        keys, latest = self._keys, list[Scalar]()
        for piece in _PIECE.finditer(text, len(self._settled)):
            string, quote, number, word, mark = piece.groups()
            if mark:
                if self._expects_key and latest:
                    keys[-1] = latest[-1].text
                if mark in b"[{":
                    keys.append(b"" if mark == b"{" else None)
                elif mark in b"]}" and keys:
                    keys.pop()
                self._expects_key = mark in b"{," and bool(keys) and keys[-1] is not None
                self._found += latest
                self._settled, latest = text[: piece.end()], []
                continue
            start, end = piece.span()
            kind = "key" if self._expects_key else "number" if number else "word" if word else "string"
            path = tuple([key for key in ([*keys[:-1], string] if self._expects_key else keys) if key is not None])
            closed = end < len(text) if string is None else bool(quote)
            latest.append(Scalar(kind, number or word or string, start, end, closed, path))
        return self._found + latest


def scalars(text: bytes) -> list[Scalar]:
    return Scanner().scalars(text)


def punctuation(text: bytes) -> bytes:
    """The brackets, colons and commas that are outside strings."""
    return b"".join(piece[4] for piece in _PIECE.findall(text))


def spelled(text: str) -> bytes:
    """As it would stand inside a JSON string."""
    return spell(text)[1:-1].encode()


class Request:
    """The user's words, spelled as they would be inside a JSON string."""

    def __init__(self, text: str) -> None:
        self.text = spelled(text)
        self.lowered = self.text.lower()

    @cached_property
    def numbers(self) -> list[bytes]:
        return [re.sub(rb"^0+(?=[0-9])", b"", found[0].replace(b",", b"")) for found in _NUMBER.finditer(self.text)]

    def holds(self, value: Scalar) -> bool:
        """Whether the value, or as much of it as is written, is a piece of the request."""
        if value.kind == "number":
            text = re.sub(rb"\.0*$", b"", value.text)
            return any(number == text if value.closed else number.startswith(text) for number in self.numbers)
        return self.has_words(value.text.lower(), value.closed)

    def has_words(self, piece: bytes, is_whole: bool = True) -> bool:
        """Whether this lower-case text starts at a word's edge, and if `is_whole` also ends at one."""
        if not piece:
            return not is_whole
        place = self.lowered.find(piece)
        while place >= 0:
            if self._is_edge(place) and (not is_whole or self._is_edge(place + len(piece))):
                return True
            place = self.lowered.find(piece, place + 1)
        return False

    def _is_edge(self, place: int) -> bool:
        pair = self.lowered[max(place - 1, 0) : place + 1]
        return len(pair) < 2 or not pair.isalnum() or self.lowered[max(place - 2, 0) : place - 1] == b"\\"
