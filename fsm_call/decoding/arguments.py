"""Read a finished call's arguments off the decode: how likely each was, and whether the mask changed it."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from fsm_call.decoding.loop import Output, Picked
from fsm_call.decoding.overruling import changes_a_value
from fsm_call.decoding.scanner import Member, leads_to, members
from fsm_call.jsontext import spell
from fsm_call.proposal import Argument, label
from fsm_call.signature import Signature
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import field_of
from fsm_call.values.linking import grounded


def arguments_of(text: bytes, outputs: Sequence[Output], function: Signature, request: Evidence) -> dict[str, Argument]:
    """`outputs` are the stretches of the decode, which are several if keys came out of order."""
    parts: dict[str, list[tuple[Output, Member]]] = defaultdict(list)
    for output in outputs:
        for member in members(output.text):
            if len(member.path) == 2:
                parts[member.path[1]].append((output, member))
    closed = {parameter.name: parameter.choices for parameter in function.parameters if parameter.is_closed}
    _, values = json.loads(text).values()
    arguments = {}
    for name, value in values.items():
        probability = math.prod(_probability(*part) for part in parts[name])
        options = _options(*parts[name][0], closed[name]) if name in closed and parts[name] else {}
        is_overruled = any(
            member.value <= wish.offset + len(wish.text) and wish.offset <= _end(output, member)
            for output, member in parts[name]
            for wish in output.wishes
            if changes_a_value(output.text, wish)
        )
        argument = grounded(
            Argument(value, probability, "language model"), field_of(function.parameters, name), request
        )
        arguments[name] = argument._replace(
            probability=options.get(label(value), probability),
            is_overruled=is_overruled,
            presence=_presence(*parts[name][0]) if parts[name] else 1.0,
            options=options,
        )
    return arguments


def _end(output: Output, member: Member) -> int:
    return member.end or len(output.text)


def _picks(output: Output, member: Member) -> list[Picked]:
    return [picked for picked in output.picks if member.value <= picked.offset <= _end(output, member)]


def _leads_to(text: bytes, value: bytes) -> bool:
    """Both start after a key."""
    return leads_to(text.lstrip(b": "), value.lstrip(b": "))


def _presence(output: Output, member: Member) -> float:
    """From the end of the value before it, to the end of its key."""
    return math.prod(
        sum(
            share
            for token, share in pick.shares.items()
            if token == pick.token or output.text.startswith(choice.says(token), offset)
        )
        for choice, offset, _, pick in output.picks
        if member.start - 3 <= offset < member.value
    )


def _probability(output: Output, member: Member) -> float:
    """At each choice, every token that agrees with the value counts for it, whatever its case or a final full stop."""
    value, probability = output.text[member.value : _end(output, member)].lower(), 1.0
    spellings = {value, re.sub(rb'(?<=[a-z])\.?"$', b'."', value), re.sub(rb'(?<=[a-z])\."$', b'"', value)}
    for choice, offset, _, pick in _picks(output, member):
        before = output.text[member.value : offset]
        probability *= sum(
            share
            for token, share in pick.shares.items()
            if token == pick.token or any(_leads_to((before + choice.says(token)).lower(), text) for text in spellings)
        )
    return min(probability, 1.0)


def _options(output: Output, member: Member, choices: Sequence[Any]) -> dict[str, float]:
    """A token that wasn't picked divides its probability among the choices that it leads to."""
    spellings = {label(value): b": " + spell(value).encode() for value in choices}
    chances, remaining = dict.fromkeys(spellings, 0.0), 1.0

    def divide(text: bytes, probability: float) -> None:
        reached = [name for name, spelling in spellings.items() if _leads_to(text, spelling)]
        for name in reached:
            chances[name] += probability / len(reached)

    for choice, offset, _, pick in _picks(output, member):
        for token, share in pick.shares.items():
            if token != pick.token:
                divide(output.text[member.value : offset] + choice.says(token), remaining * share)
        remaining *= pick.shares[pick.token]
    divide(output.text[member.value : _end(output, member)] + b",", remaining)
    total = sum(chances.values())
    return {name: chance / total for name, chance in chances.items()} if total else {}
