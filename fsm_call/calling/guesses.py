"""Tell the arguments of a finished call that the model only guessed, and leave them out."""

import json
import math
from collections.abc import Callable
from typing import NamedTuple

from fsm_call.decoding.mentions import Mentions
from fsm_call.decoding.penalties import Weights
from fsm_call.decoding.scanner import scalars
from fsm_call.decoding.words import Words, spaced, spelled, stems_of
from fsm_call.compiler.functions.call import Call
from fsm_call.jsontext import spell


class Argument(NamedTuple):
    """One top-level argument of a call."""

    name: str
    start: int  # of its key
    value: int  # where its value starts
    end: int
    probability: float  # of its value, given the key
    is_given: bool  # the request holds some of it, or it is no string or number
    overruled: float  # the most probability that the mask removed at one of its tokens


def arguments_of(call: bytes, picks: list[tuple[int, float, float]], request: Words) -> list[Argument]:
    """`picks` has each chosen token's place, its probability, and what the mask removed there."""
    inside = [scalar for scalar in scalars(call) if len(scalar.path) > 1]
    keys = [scalar for scalar in inside if scalar.kind == "key" and len(scalar.path) == 2]
    found = []
    for key, end in zip(keys, [*(key.start - 2 for key in keys[1:]), len(call) - 2], strict=False):
        values = [s for s in inside if key.end < s.start < end and s.kind in ("string", "number")]
        probability = math.prod(own for place, own, _ in picks if key.end <= place < end - call.endswith(b'"', 0, end))
        overruled = max((removed for place, _, removed in picks if key.end <= place <= end), default=0.0)
        is_given = not values or any(map(request.holds, values))
        found.append(
            Argument(json.loads(b'"%b"' % key.text), key.start, key.end + 2, end, probability, is_given, overruled)
        )
    return found


def without_guesses(
    call: bytes,
    arguments: list[Argument],
    request: Words,
    mentions: Mentions,
    weights: Weights,
    accepts: Callable[[str], bool],
) -> bytes:
    """Leave out the optional values that the model was unsure of and that the request doesn't bear out."""

    def is_guess(argument: Argument) -> bool:
        if argument.probability >= weights.unstated_below:
            return False
        if not argument.is_given:
            return True
        others = [value for value in scalars(call) if not argument.start <= value.start < argument.end]
        # A list's probability falls with its length, so it is taken for each of its values.
        count = sum(argument.value <= own.start < argument.end and own.kind != "key" for own in scalars(call))
        is_flag = call.endswith((b" true", b" false"), 0, argument.end)
        is_weak = is_flag or argument.probability ** (1 / max(count, 1)) < weights.unmentioned_below
        return is_weak and not mentions.has(spelled(argument.name), others)

    text, kept = call, arguments
    for argument in sorted(arguments, key=lambda own: own.probability):
        if is_guess(argument) or (weights.one_use and _is_taken(call, argument, kept, request)):
            rest = [other for other in kept if other is not argument]
            shorter = call[: arguments[0].start] + b", ".join(call[own.start : own.end] for own in rest) + b"}}"
            if accepts(shorter.decode()):
                text, kept = shorter, rest
    return text


def differs_only_in(names: set[str], call: Call, earlier: list[Call]) -> bool:
    """Whether an earlier call has all its other arguments."""
    return any(
        other.name == call.name
        and {key for key, value in call.parameters.items() if other.parameters.get(key) != value} <= names
        for other in earlier
    )


def is_unasked(call: Call, request: Words, earlier: list[Call]) -> bool:
    """Whether it is to another function, of which the request has neither a word of the name nor a value."""
    values = [own for own in scalars(spell(call.parameters).encode()) if own.kind in ("string", "number")]
    is_named = stems_of(spaced(call.name).encode()) & request.stems
    return not (is_named or any(map(request.holds, values)) or any(other.name == call.name for other in earlier))


def _is_taken(call: bytes, argument: Argument, kept: list[Argument], request: Words) -> bool:
    """Whether more arguments have this string than the request has uses of it."""
    value = call[argument.value : argument.end].lower()
    takers = sum(call[own.value : own.end].lower() == value for own in kept)
    return value.startswith(b'"') and takers > request.lowered.count(value[1:-1]) > 0
