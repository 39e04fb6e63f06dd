"""Find the values in a call that is still being written."""

import json
import re
from typing import NamedTuple

NAMED = re.compile(rb'\{"name": "(?:[^"\\]++|\\.)*"')  # a call whose name is complete
_PIECE = re.compile(rb'"((?:[^"\\]++|\\.?)*)(")?|(-?[0-9][-+.0-9eE]*|-)|([a-z]+)|([\[\]{}:,])', re.DOTALL)
_KEY = re.compile(rb'"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*"')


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


def name_in(call: bytes) -> str:
    named = NAMED.match(call)
    assert named
    return str(json.loads(named[0] + b"}")["name"])


def is_at_a_value(call: bytes) -> bool:
    """Whether the next token may belong to an argument's value: it is past the name, and in no key."""
    last = scalars(call)[-1] if NAMED.match(call) else None
    return bool(last and (last.closed or last.kind != "key"))


def punctuation(text: bytes) -> bytes:
    """The brackets, colons and commas that are outside strings."""
    return b"".join(piece[4] for piece in _PIECE.findall(text))


def is_in_a_value(call: bytes) -> bool:
    """Whether a string or a number of the arguments has begun, and not ended."""
    last = scalars(call)[-1] if NAMED.match(call) else None
    return bool(last and last.kind in ("string", "number") and last.text and not last.closed)


def leads_to(text: bytes, value: bytes) -> bool:
    """Whether the start of a value agrees with this whole one. What follows the value is no matter, and 2.0 is 2."""
    whole = re.fullmatch(rb"(-?\d+)(\.0)?", value)
    spellings = (whole[1], whole[1] + b".00") if whole else (value, value + b"0")[: 1 + value[-1:].isdigit()]
    return any(spelling.startswith(text) for spelling in spellings) or any(
        text.startswith(spelling) and text[len(spelling) :].lstrip(b"0" * (b"." in spelling))[:1] in (b",", b"}", b"]")
        for spelling in ((whole[1], whole[1] + b".0") if whole else (value,))
    )


class Member(NamedTuple):
    """A key and its value, in an object at any depth."""

    path: tuple[str, ...]  # the keys that lead to it, and its own
    owner: int  # where its object starts
    start: int  # of its key
    value: int  # just after its key
    end: int | None  # of its value; None until the comma or brace after it is written


def members(text: bytes) -> list[Member]:
    """In the order of their keys."""
    found: list[Member] = []
    containers: list[tuple[int, int | None]] = []  # for each that is open: its start, and its current member in `found`
    previous = None
    for piece in _PIECE.finditer(text):
        if (mark := piece[5]) in (b"{", b"["):
            containers.append((piece.start(), None))
        elif mark == b":":
            if not (containers and previous and _KEY.fullmatch(previous[0])):  # text that the mask forbade
                break
            outer = [found[index].path[-1] for _, index in containers[:-1] if index is not None]
            containers[-1] = containers[-1][0], len(found)
            found.append(
                Member(
                    (*outer, json.loads(previous[0].decode(errors="replace"))),
                    containers[-1][0],
                    *previous.span(),
                    None,
                )
            )
        elif mark and containers:
            if (index := containers[-1][1]) is not None:
                found[index] = found[index]._replace(end=piece.start())
            if mark != b",":
                containers.pop()
        previous = piece
    return found
