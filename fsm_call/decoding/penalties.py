"""What a token costs, in logits, for going against the request.

Penalties only tip choices that the model is torn over: together they never cost more than `Weights.most`, or in
a name `most_for_a_name`. None may have a rule about a particular word.
`python -m benchmarks penalties` measures what each is worth.
"""

import math
from dataclasses import dataclass, replace

from fsm_call.decoding.mentions import Mentions
from fsm_call.decoding.scanner import NAMED, Scalar, Scanner
from fsm_call.decoding.words import Words, spelled


@dataclass(frozen=True)
class Weights:
    most: float = 3.0  # so a token that is 20 times as likely as its rivals always wins
    most_for_a_name: float = 6.0  # where the encoder has judged the functions too
    name_bias: float = 3.0  # for each word of the request that a function explains less than the best one does
    copy_bias: float = 2.5  # against a value that stops being a piece of the request
    mention_bias: float = 3.0  # against leaving out what the request mentions, or listing more than it does
    more_bias: float = 3.0  # against ending the turn; review keeps the further call only if it adds something
    date_bias: float = 8.0  # for `Steering`: against a date or a time that the conversation doesn't mention

    def for_model(self, has_tool_format: bool) -> "Weights":
        """A model that was trained for tools knows what to copy and to leave out, but tends to stop early."""
        return replace(self, copy_bias=0.0, mention_bias=0.0) if has_tool_format else replace(self, more_bias=0.0)


class Penalties:
    """For the calls of one request."""

    def __init__(
        self, words: Words, affinity: dict[str, float], mentions: Mentions, weights: Weights, has_encoder: bool = False
    ) -> None:
        self._most_for_a_name = weights.most_for_a_name if has_encoder else weights.most
        self._words = words
        self._mentions = mentions
        self._weights = weights
        self._scanner = Scanner()
        top = max(affinity.values())
        costs = {b'{"name": "%b"' % spelled(name): weights.name_bias * (top - fit) for name, fit in affinity.items()}
        self._names = sorted(costs.items(), key=lambda entry: entry[1])

    def most(self, written: bytes) -> float:
        return self._weights.most if NAMED.match(written) else self._most_for_a_name

    def cost(self, written: bytes, added: bytes) -> float:
        text, weights = written + added, self._weights
        if not NAMED.match(written):
            cost = next((cost for header, cost in self._names if header.startswith(text[: len(header)])), math.inf)
        elif weights.copy_bias or weights.mention_bias:
            values = self._scanner.scalars(text)
            cost = weights.copy_bias * self._departs(text, len(written), values)
            cost += weights.mention_bias * self._mentions.is_defied(text, len(written), values)
        else:
            cost = 0.0
        return min(cost, self.most(written))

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
