"""A request's words and numbers, as they would be spelled inside a call."""

import re
from functools import cached_property, lru_cache

from fsm_call.decoding.scanner import Scalar
from fsm_call.jsontext import spell
from fsm_call.values.evidence import Evidence, as_json
from fsm_call.values.setting import Setting


def spelled(text: str) -> bytes:
    """As it would stand inside a JSON string."""
    return spell(text)[1:-1].encode()


def canonical(number: bytes) -> bytes:
    """Without the zeros that end a fraction, so that 10.00, 10.0 and 10 are alike."""
    return re.sub(rb"\.0*$|(\.[0-9]*[1-9])0+$", rb"\1", number)


@lru_cache(maxsize=1024)
def stems_of(text: bytes) -> frozenset[bytes]:
    """Roughly: the first five letters of each word."""
    return frozenset(word.lower()[:5] for word in re.findall(rb"[A-Z]?[a-z]{2,}|[A-Z]{2,}|[0-9]+", text))


class Words:
    def __init__(self, text: str, setting: Setting, background: str = "") -> None:
        """A value may be copied from the `background` too, though nothing there asks for one."""
        self.text, self._evidence = spelled(text), Evidence(text, setting)
        self._lowered = spelled(text.lower())
        self._background = Words(background, setting) if background else None

    @cached_property
    def stems(self) -> frozenset[bytes]:
        return stems_of(self.text)

    @cached_property
    def numbers(self) -> list[bytes]:
        amounts = [mention.readings[0] for mention in self._evidence.mentions if mention.sort == "amount"]
        return [spell(as_json(amount.readings[0])).encode() for amount in amounts]

    def holds(self, value: Scalar) -> bool:
        """Whether the value, or as much of it as is written, is a piece of the request."""
        if self._background and self._background.holds(value):
            return True
        if value.kind == "number":
            text = canonical(value.text)
            if value.closed:
                return any(canonical(number) == text for number in self.numbers)
            return any(number.startswith(value.text) or canonical(number) == text for number in self.numbers)
        return self.has_words(value.text.decode(errors="ignore").lower().encode(), value.closed)

    def has_words(self, piece: bytes, is_whole: bool = True) -> bool:
        """Whether this lower-case text starts at a word's edge, and if `is_whole` also ends at one."""
        if not piece:
            return not is_whole
        place = self._lowered.find(piece)
        while place >= 0:
            if self._is_edge(place) and (not is_whole or self._is_edge(place + len(piece))):
                return True
            place = self._lowered.find(piece, place + 1)
        return False

    def _is_edge(self, place: int) -> bool:
        pair = self._lowered[max(place - 1, 0) : place + 1]
        return len(pair) < 2 or not pair.isalnum() or self._lowered[max(place - 2, 0) : place - 1] == b"\\"
