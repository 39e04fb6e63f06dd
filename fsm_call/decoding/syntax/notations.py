"""Qwen3.5's tags and LFM2.5's Python calls. Each turns a call's JSON into its own text, one byte at a time."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from fsm_call.decoding.syntax.quoting import Escaped, Quoting, Raw

Part = Literal["opening", "name", "header", "arguments", "key", "value", "closing"]
_UNIT = re.compile(rb"\\u[0-9a-fA-F]{4}|\\[^u]|[^\\]")
_WORDS = {b"t": b"True", b"f": b"False", b"n": b"None"}
JSON_WORDS = {b"t": b"true", b"f": b"false", b"n": b"null"}
_SINGLE, _DOUBLE = Escaped(b"'"), Escaped(b'"')


class Place(NamedTuple):
    """Where in a call its JSON has come to."""

    part: Part = "opening"
    quoting: Quoting | None = None  # of the open string
    held: bytes = b""  # the end of that string's text, which may turn out to be an escape or its ending
    depth: int = 0  # of the brackets in a value
    is_json: bool = False  # those brackets hold JSON, and not Python
    is_word: bool = False  # Python's word for this one has been written


Way = tuple[Place, bytes]


class Notation(ABC):
    before_name: ClassVar[bytes]
    name: ClassVar[Raw]
    name_starts: ClassVar[tuple[bytes, ...]] = (b"",)
    after_name: ClassVar[bytes]
    before_key: ClassVar[bytes] = b""
    key: ClassVar[Raw]
    after_key: ClassVar[bytes]
    strings: ClassVar[tuple[Quoting, ...]]  # for one that is a whole argument
    after_value: ClassVar[bytes] = b""
    between: ClassVar[bytes] = b""
    close: ClassVar[bytes]
    followers: ClassVar[bytes]  # each is a byte that may follow a call, and so shows that it is over
    mergers: ClassVar[bytes]  # bytes that a tokenizer joins with the word or the quote after them

    @abstractmethod
    def keeps_json(self, first: bytes) -> bool:
        """Whether an argument that starts with this byte, and is no string, is written as JSON."""

    def ways(self, place: Place, byte: bytes) -> list[Way]:
        """How a byte that isn't a string's text may be written, the usual way first."""
        if place.quoting:
            return [(place._replace(quoting=None, held=b""), place.quoting.mark)]
        if place.part == "value":
            return self._in_a_value(place, byte)
        match place.part, byte:
            case "opening", b":":
                return [(Place("name"), self.before_name)]
            case "name", b'"':
                return [(Place("name", self.name), start) for start in self.name_starts]
            case "name", b",":
                return [(Place("header"), self.after_name)]
            case "header", b"{":
                return [(Place("arguments"), b"")]
            case "arguments" | "key", b'"':
                return [(Place("key", self.key), self.before_key * (place.part == "arguments"))]
            case "arguments", b"}":
                return [(Place("closing"), b"")]
            case "key", b":":
                return [(Place("value"), self.after_key)]
            case "closing", _:
                return [(place, self.close + bytes([follower])) for follower in self.followers]
        return [(place, b"")]

    def _in_a_value(self, place: Place, byte: bytes) -> list[Way]:
        if place.is_word and byte.isalpha():
            return [(place, b"")]
        if not place.depth:
            if byte == b",":
                return [(Place("key"), self.after_value + self.between + self.before_key)]
            if byte in b"} ":
                return [(Place("closing"), self.after_value) if byte == b"}" else (place, b"")]
            if byte == b'"':
                return [(Place("value", quoting), quoting.mark) for quoting in self.strings]
            place = Place("value", is_json=self.keeps_json(byte))
        if byte == b'"':
            quotings = [Quoting()] if place.is_json else [_SINGLE, _DOUBLE]
            return [(place._replace(quoting=quoting), quoting.mark) for quoting in quotings]
        if byte in _WORDS and not place.is_json:
            return [(place._replace(is_word=True), _WORDS[byte])]
        return [(place._replace(depth=place.depth + (byte in b"[{") - (byte in b"]}"), is_word=False), byte)]

    def write(self, text: bytes, place: Place | None = None) -> Way:
        """The usual text for this JSON, which by default starts a call."""
        place, parts = place or Place(), []
        for unit in _UNIT.findall(text):
            if place.quoting and unit != b'"':
                parts.append(place.quoting.write(unit))
            else:
                place, part = self.ways(place, unit)[0]
                parts.append(part)
        return place, b"".join(parts)

    def unmerged(self, text: bytes) -> bytes:
        """Without a last byte that would be part of the next token."""
        return text[:-1] if text[-1:] in self.mergers else text


@dataclass(frozen=True)
class Tags(Notation):
    """`<function=NAME>`, and then `<parameter=KEY>`, a bare value and `</parameter>` on lines of their own."""

    has_json_words: bool  # `true`, and not `True`
    before_name, after_name, before_key, after_key = b"<function=", b">\n", b"<parameter=", b">\n"
    name = key = Raw(b"", rb">\n")
    strings = (Raw(b"", rb"\n</parameter>\n<"),)
    after_value, close, followers, mergers = b"\n</parameter>\n", b"</function>", b"\n", b"="

    def keeps_json(self, first: bytes) -> bool:
        return self.has_json_words or first in b"[{"


@dataclass(frozen=True)
class PythonCall(Notation):
    """`NAME(KEY='text', KEY=[1, True])` in a list. The template escapes nothing between those single quotes."""

    before_name, name_starts, after_name, after_key = b"", (b"", b" "), b"(", b"="
    name, key = Raw(b"", rb"\("), Raw(b"", rb"=")
    strings = Raw(b"'", rb"'\)[\],]|', [^\s=']{1,64}="), _DOUBLE
    between, close, followers, mergers = b", ", b")", b"],", b"= ("

    def keeps_json(self, first: bytes) -> bool:
        return first == b"{"


NOTATIONS = Tags(False), Tags(True), PythonCall()
