"""From the text of a call to a `Call`."""

import json
import math
from typing import Any, NamedTuple

from fsm_call.automaton import Automaton
from fsm_call.decode.mentions import Mentions
from fsm_call.decode.results import Call
from fsm_call.decode.tuning import Tuning
from fsm_call.decode.values import Request, Scalar, scalars, spelled
from fsm_call.decode.writing import Written
from fsm_call.schema.floats import with_floats


class Argument(NamedTuple):
    """One top-level argument of a call."""

    name: str
    start: int  # of its key
    value: int  # where its value starts
    end: int
    probability: float  # of its value, given the key
    is_given: bool  # the request holds some of it, or it is no string or number


def arguments_of(call: Written, request: Request) -> list[Argument]:
    inside = [scalar for scalar in scalars(call.text) if len(scalar.path) > 1]
    keys = [scalar for scalar in inside if scalar.kind == "key" and len(scalar.path) == 2]
    found = []
    for key, end in zip(keys, [*(key.start - 2 for key in keys[1:]), len(call.text) - 2], strict=False):
        values: list[Scalar] = [s for s in inside if key.end < s.start < end and s.kind in ("string", "number")]
        probability = math.prod(
            mark.probability for mark in call.marks if key.end <= mark.offset < end - call.text.endswith(b'"', 0, end)
        )
        is_given = not values or any(map(request.holds, values))
        found.append(Argument(json.loads(b'"%b"' % key.text), key.start, key.end + 2, end, probability, is_given))
    return found


def without_guesses(automaton: Automaton, call: Written, request: Request, mentions: Mentions, tuning: Tuning) -> bytes:
    """Leave out the optional values that the model was unsure of and that the request doesn't bear out."""
    if math.prod(mark.probability for mark in call.marks) >= tuning.doubt:
        return call.text

    def is_guess(argument: Argument) -> bool:
        if argument.probability >= tuning.doubt:
            return False
        if not argument.is_given:
            return True
        others = [value for value in scalars(call.text) if not argument.start <= value.start < argument.end]
        is_flag = call.text.endswith((b" true", b" false"), 0, argument.end)
        return (is_flag or argument.probability < tuning.faint) and not mentions.has(spelled(argument.name), others)

    arguments = arguments_of(call, request)
    text, kept = call.text, arguments
    for argument in arguments:
        if is_guess(argument):
            rest = [other for other in kept if other is not argument]
            shorter = call.text[: arguments[0].start] + b", ".join(call.text[a.start : a.end] for a in rest) + b"}}"
            if automaton.accepts(shorter.decode()):
                text, kept = shorter, rest
    return text


def to_call(automaton: Automaton, text: bytes, truncated: bool, definitions: dict[str, Any]) -> Call:
    name, arguments = json.loads(text).values()
    tree = automaton._tree(name)
    if tree.omitted:
        from fsm_call.schema.checking import check_call

        check_call(automaton._functions.by_name[name].parameters, text.decode())
    return Call(name, with_floats(arguments, tree.arguments.shapes), truncated, definitions[name].definition)
