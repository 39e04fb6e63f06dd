"""Read a finished call's arguments off the decode: how likely each was, and whether the mask changed it."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from fsm_call.compiler.schema.parameters import Signature
from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.decoding.loop import Output, Picked
from fsm_call.decoding.overruling import changes_a_value
from fsm_call.decoding.scanner import Member, members
from fsm_call.jsontext import spell
from fsm_call.proposal import Argument, label
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced
from fsm_call.values.units import unit_of


def arguments_of(
    text: bytes, outputs: Sequence[Output], function: Signature, vocabulary: Vocabulary, request: Evidence
) -> dict[str, Argument]:
    """`outputs` are the stretches of the decode, which are several if keys came out of order."""
    parts: dict[str, list[tuple[Output, Member]]] = defaultdict(list)
    for output in outputs:
        for member in members(output.text):
            if len(member.path) == 2:
                parts[member.path[1]].append((output, member))
    parameters = {parameter.name: parameter for parameter in function.parameters}
    closed = {name: parameter.choices for name, parameter in parameters.items() if parameter.is_closed}
    _, values = json.loads(text).values()
    arguments = {}
    for name, value in values.items():
        probability = math.prod(_probability(*part, vocabulary) for part in parts[name])
        options = _options(*parts[name][0], closed[name], vocabulary) if name in closed and parts[name] else {}
        is_overruled = any(
            member.value <= wish.offset + len(wish.text) and wish.offset <= _end(output, member)
            for output, member in parts[name]
            for wish in output.wishes
            if changes_a_value(output.text, wish)
        )
        unit = unit_of(name, parameters[name].description) if name in parameters else None
        probability = options.get(label(value), probability)
        span = request.find(spaced(value) if name in closed and isinstance(value, str) else value, unit)
        arguments[name] = Argument(value, probability, "language model", span, is_overruled, options)
    return arguments


def _end(output: Output, member: Member) -> int:
    return member.end or len(output.text)


def _picks(output: Output, member: Member) -> list[Picked]:
    return [picked for picked in output.picks if member.value <= picked.offset <= _end(output, member)]


def _leads_to(text: bytes, value: bytes) -> bool:
    """Whether some text after a key agrees with this value. What follows the value is no matter, and 2.0 is 2."""
    whole = re.fullmatch(rb"(: -?\d+)(\.0)?", value)
    spellings = (whole[1], whole[1] + b".0") if whole else (value,)
    return any(
        spelling.startswith(text) or text.startswith((spelling + b",", spelling + b"}")) for spelling in spellings
    )


def _probability(output: Output, member: Member, vocabulary: Vocabulary) -> float:
    """At each choice, every token that agrees with the value counts for it."""
    value, probability = output.text[member.value : _end(output, member)], 1.0
    for _, offset, _, pick in _picks(output, member):
        before = output.text[member.value : offset]
        probability *= sum(
            share
            for token, share in pick.shares.items()
            if token == pick.token or _leads_to(before + vocabulary.text([token]), value)
        )
    return min(probability, 1.0)


def _options(output: Output, member: Member, choices: Sequence[Any], vocabulary: Vocabulary) -> dict[str, float]:
    """A token that wasn't picked divides its probability among the choices that it leads to."""
    spellings = {label(choice): b": " + spell(choice).encode() for choice in choices}
    chances, remaining = dict.fromkeys(spellings, 0.0), 1.0

    def divide(text: bytes, probability: float) -> None:
        reached = [name for name, spelling in spellings.items() if _leads_to(text, spelling)]
        for name in reached:
            chances[name] += probability / len(reached)

    for _, offset, _, pick in _picks(output, member):
        for token, share in pick.shares.items():
            if token != pick.token:
                divide(output.text[member.value : offset] + vocabulary.text([token]), remaining * share)
        remaining *= pick.shares[pick.token]
    divide(output.text[member.value : _end(output, member)] + b",", remaining)
    total = sum(chances.values())
    return {name: chance / total for name, chance in chances.items()} if total else {}
