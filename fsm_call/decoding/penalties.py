"""What a token costs, in logits, for going against the request.

To add a penalty, give it a weight and a method, and list the two in `Penalties.__init__`. None may have a rule about a
particular word.
"""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from fsm_call.decoding.mentions import Mentions
from fsm_call.decoding.scanner import NAMED, Scalar, Scanner
from fsm_call.decoding.words import Words, spelled

_LOOP = re.compile(rb"(.{1,40}?)\1{3,}", re.DOTALL)
_LOOP_BYTES = 32  # shorter repeats are common in real values


@dataclass(frozen=True)
class Weights:
    """`make bench-accuracy` measures what each is worth."""

    name_bias: float = 3.0  # for each word of the request that a function explains less than the best one does
    copy_bias: float = 2.5  # against a value that stops being a piece of the request
    repeat_penalty: float = 6.0  # against text that loops, or a string that runs on over the end of its call
    escape_bias: float = 10.0  # against a \u escape of another character than the request has
    mention_bias: float = 4.0  # against leaving out what the request mentions, or listing more than it does
    most: float = 3.0
    volunteered: float = 0.0
    more_bias: float = 3.0  # for a further call, which is then only kept if the request holds a new value of it
    even_if_trained: bool = False  # see `for_model`

    def for_model(self, has_tool_format: bool) -> "Weights":
        """A model that was trained for tools knows better what to copy and to leave out: those two cost it calls."""
        if not has_tool_format:
            return replace(self, more_bias=0.0)  # in a list, it goes on too readily as it is
        return self if self.even_if_trained else replace(self, copy_bias=0.0, mention_bias=0.0)


class Penalties:
    """For the calls of one request."""

    def __init__(self, words: Words, affinity: dict[str, float], mentions: Mentions, weights: Weights) -> None:
        self._words = words
        self._mentions = mentions
        self._weights = weights
        self._scanner = Scanner()
        foreign = {char for char in words.text.decode() if not char.isascii()}
        self._escapes = [json.dumps(char)[1:-1].encode() for char in foreign]
        top = max(affinity.values())
        costs = {b'{"name": "%b"' % spelled(name): weights.name_bias * (top - own) for name, own in affinity.items()}
        self._names = sorted(costs.items(), key=lambda entry: entry[1])
        # Each is given the text with the token, the length before it, and the values so far.
        self._on_values: list[tuple[float, Callable[[bytes, int, list[Scalar]], bool]]] = [
            (weights.repeat_penalty, self._runs_on),
            (weights.copy_bias, self._departs),
            (weights.mention_bias, mentions.is_defied),
        ]
        self.most = weights.most

    def cost(self, written: bytes, added: bytes) -> float:
        return min(self._cost(written, added), self.most)

    def _cost(self, written: bytes, added: bytes) -> float:
        text = written + added
        if not NAMED.match(written):
            return next((cost for header, cost in self._names if header.startswith(text[: len(header)])), math.inf)
        if added.startswith(b"\\u") and self._escapes:  # small models misremember code points
            return self._weights.escape_bias * all(
                not own.startswith(added[: len(own)].lower()) for own in self._escapes
            )
        if self._weights.repeat_penalty and self._loops(text):
            return self._weights.repeat_penalty
        values = self._scanner.scalars(text)
        return sum([weight for weight, applies in self._on_values if weight and applies(text, len(written), values)])

    def _runs_on(self, text: bytes, start: int, values: list[Scalar]) -> bool:
        """A model that takes an apostrophe for the closing quote writes the call's braces into the string."""
        last = values[-1]
        is_stray = b"}" in text[start:] and last.text.count(b"}") > last.text.count(b"{")
        return last.kind == "string" and not last.closed and is_stray and not self._words.holds(last)

    def _departs(self, text: bytes, start: int, values: list[Scalar]) -> bool:
        """Whether a value stops being a piece of the request with this very token."""
        for value in reversed(values):
            if value.end < start + (value.kind == "string"):
                break
            if value.kind in ("string", "number") and len(value.path) > 1 and not self._words.holds(value):
                before = text[value.start + (value.kind == "string") : start]
                if not before or self._words.holds(value._replace(text=before, closed=False)):
                    return True
        return False

    def _loops(self, text: bytes) -> bool:
        found = _LOOP.match(text[:-200:-1])
        return bool(found and len(found[0]) >= _LOOP_BYTES and found[0][::-1] not in self._words.text)
