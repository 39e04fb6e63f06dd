"""Find the values in a call that is still being written."""

import re
from typing import NamedTuple

NAMED = re.compile(rb'\{"name": "(?:[^"\\]++|\\.)*"')  # a call whose name is complete
_PIECE = re.compile(rb'"((?:[^"\\]++|\\.?)*)(")?|(-?[0-9][-+.0-9eE]*|-)|([a-z]+)|([\[\]{}:,])', re.DOTALL)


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
