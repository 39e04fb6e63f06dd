"""The ways in which a string is written, each read byte by byte into the JSON that an automaton takes."""

from __future__ import annotations

import json
import re
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING

import regex

from fsm_call.jsontext import spell

if TYPE_CHECKING:  # it imports numba
    from fsm_call.compiler.tokens.matcher import Cursor

_IN_JSON = [spell(chr(byte))[1:-1].encode() if byte < 128 else bytes([byte]) for byte in range(256)]
ESCAPED = frozenset(byte for byte, text in enumerate(_IN_JSON) if len(text) > 1)
_LETTERS = dict(zip(b"\\'\"nrtbf", b"\\'\"\n\r\t\b\f", strict=True))
_DIGITS = {ord("x"): 2, ord("u"): 4, ord("U"): 8}
ESCAPE_BYTES = frozenset([*_LETTERS, *_DIGITS, *b"0123456789abcdefABCDEF"])
_FEW = 16  # next bytes, as in an enum; such a string ends by itself
_SURROGATES = range(0xD800, 0xE000)
Read = tuple[bytes, bytes]  # the JSON for one more byte, and the bytes so far whose meaning is still open


@dataclass(frozen=True)
class Quoting:
    """JSON's own."""

    mark: bytes = b'"'

    def read(self, held: bytes, byte: int, cursor: Cursor) -> Read | None:
        """None if this byte is no part of the string."""
        if byte == ord('"') and not held:
            return None
        return bytes([byte]), b"\\" if byte == ord("\\") and not held else b""

    def write(self, unit: bytes) -> bytes:
        """`unit` is a byte of a JSON string, or a whole escape."""
        return unit

    def ending_in(self, text: bytes) -> int | None:
        """Where a string ends that would otherwise run on to the end of this text."""
        return None


@dataclass(frozen=True)
class Raw(Quoting):
    """With no escapes. Free text can't hold what `ending` matches, or the model could never end it."""

    ending: bytes = b""

    def read(self, held: bytes, byte: int, cursor: Cursor) -> Read | None:
        found = regex.search(self.ending, held + bytes([byte]), partial=True)
        if found and not found.partial:
            return None if len(cursor.next_bytes()) > _FEW else (_IN_JSON[byte], b"")
        return _IN_JSON[byte], found[0] if found else b""

    def write(self, unit: bytes) -> bytes:
        return unit if len(unit) == 1 else str(json.loads(b'"%b"' % unit)).encode(errors="replace")

    def ending_in(self, text: bytes) -> int | None:
        return found.start() if (found := re.search(self.ending, text)) else None


@dataclass(frozen=True)
class Escaped(Quoting):
    """As Python writes it."""

    def read(self, held: bytes, byte: int, cursor: Cursor) -> Read | None:
        if not held and byte != ord("\\"):
            return None if byte == self.mark[0] else (_IN_JSON[byte], b"")
        if held == b"\\" and byte in _LETTERS:
            return _IN_JSON[_LETTERS[byte]], b""
        escape, low, high = held + bytes([byte]), 0, sys.maxunicode
        if held:
            if escape[1] not in _DIGITS or not re.fullmatch(rb"[0-9a-fA-F]*", escape[2:]):
                return None
            low, high = (int(escape[2:].ljust(_DIGITS[escape[1]], digit), 16) for digit in (b"0", b"f"))
        if not _takes_one_of(cursor, low, high):
            return None
        return (_in_json(low), b"") if low == high else (b"", escape)

    def write(self, unit: bytes) -> bytes:
        bare = unit[-1:] if unit == b'\\"' else unit
        return b"\\" + bare if bare == self.mark else bare


def _in_json(point: int) -> bytes:
    return spell(chr(point))[1:-1].encode()


def _takes_one_of(cursor: Cursor, low: int, high: int) -> bool:
    """Of these code points. A refused byte of UTF-8 rules out all those that start alike."""
    while low <= min(high, sys.maxunicode):
        if low in _SURROGATES:
            low = _SURROGATES.stop
            continue
        text = _in_json(low)
        taken = next(n for n in range(len(text), -1, -1) if cursor.copy().advance_text(text[:n]))
        if taken == len(text):
            return True
        block = 64 ** (len(text) - 1 - taken) if low >= 128 else 1
        low += block - low % block
    return False
