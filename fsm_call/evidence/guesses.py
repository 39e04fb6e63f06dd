"""Tell the arguments of a finished call that the model only guessed, and leave them out."""

import json
import math
from collections.abc import Callable
from typing import NamedTuple

from fsm_call.evidence.mentions import Mentions
from fsm_call.evidence.penalties import Weights
from fsm_call.evidence.scanner import scalars
from fsm_call.evidence.words import Words, spelled


class Argument(NamedTuple):
    """One top-level argument of a call."""

    name: str
    start: int  # of its key
    value: int  # where its value starts
    end: int
    probability: float  # of its value, given the key
    is_given: bool  # the request holds some of it, or it is no string or number


def arguments_of(call: bytes, picks: list[tuple[int, float]], request: Words) -> list[Argument]:
    """`picks` has the place and the probability of each token that the model chose."""
    inside = [scalar for scalar in scalars(call) if len(scalar.path) > 1]
    keys = [scalar for scalar in inside if scalar.kind == "key" and len(scalar.path) == 2]
    found = []
    for key, end in zip(keys, [*(key.start - 2 for key in keys[1:]), len(call) - 2], strict=False):
        values = [s for s in inside if key.end < s.start < end and s.kind in ("string", "number")]
        probability = math.prod(own for place, own in picks if key.end <= place < end - call.endswith(b'"', 0, end))
        is_given = not values or any(map(request.holds, values))
        found.append(Argument(json.loads(b'"%b"' % key.text), key.start, key.end + 2, end, probability, is_given))
    return found


def without_guesses(
    call: bytes, arguments: list[Argument], mentions: Mentions, weights: Weights, accepts: Callable[[str], bool]
) -> bytes:
    """Leave out the optional values that the model was unsure of and that the request doesn't bear out."""

    def is_guess(argument: Argument) -> bool:
        if argument.probability >= weights.unstated_below:
            return False
        if not argument.is_given:
            return True
        others = [value for value in scalars(call) if not argument.start <= value.start < argument.end]
        is_weak = (
            call.endswith((b" true", b" false"), 0, argument.end) or argument.probability < weights.unmentioned_below
        )
        return is_weak and not mentions.has(spelled(argument.name), others)

    text, kept = call, arguments
    for argument in filter(is_guess, arguments):
        rest = [other for other in kept if other is not argument]
        shorter = call[: arguments[0].start] + b", ".join(call[own.start : own.end] for own in rest) + b"}}"
        if accepts(shorter.decode()):
            text, kept = shorter, rest
    return text
