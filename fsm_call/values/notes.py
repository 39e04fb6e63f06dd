"""Tell a language model what a request's dates and amounts are, so that it only has to choose among them."""

import re
from collections.abc import Sequence
from string import ascii_letters

from fsm_call.proposal import Span
from fsm_call.signature import Parameter, exact
from fsm_call.values.evidence import Evidence, Source
from fsm_call.values.figures import number_in
from fsm_call.values.kinds import kind_of
from fsm_call.values.roles import role_of
from fsm_call.values.units import CENT, UNITS, Unit

_PLAIN = 20  # a model reads one word for a number up to this by itself
_MOST = 24


def with_notes(request: Evidence, parameters: Sequence[Parameter]) -> str:
    """The request, and below it each phrase that these parameters would spell otherwise."""
    meanings: dict[Span, dict[str, None]] = {}
    for parameter in parameters:
        kind = kind_of(parameter)
        for source in request.sources(parameter) if kind and kind.sort != "currency" else ():
            assert kind
            words = request.text[slice(*source.span)]
            if source.mention and source.mention.is_period and (edge := role_of(parameter).edge):
                meanings.setdefault(source.span, {})[f"{source.value} as the {edge}"] = None
            elif source.is_derived:
                continue
            elif not source.is_incidental and not _goes_without_saying(words, source):
                unit = _UNIT_NAMES.get(kind.unit, "") if kind.unit and source.is_converted else ""
                meanings.setdefault(source.span, {})[f"{source.value} {unit}".strip()] = None
    notes = [f"{request.text[start:end]} = {' or '.join(values)}" for (start, end), values in sorted(meanings.items())]
    return f"{request.text}\n({'; '.join(notes[:_MOST])})" if notes else request.text


_UNIT_NAMES: dict[Unit, str] = {
    unit: name.partition("-")[2].replace("-", " ") + "s" * (unit.dimension not in ("temperature", "speed"))
    for name, unit in UNITS.items()
} | {CENT: "cents"}


def _goes_without_saying(words: str, source: Source) -> bool:
    if isinstance(source.value, str):
        return source.value == words
    if source.is_converted:
        return False
    if not re.search(r"\d", words):
        return isinstance(source.value, int) and 0 <= source.value <= _PLAIN
    # A model reads figures as an American would.
    number = number_in(words.strip(ascii_letters + "$€£%°# "))
    return number is not None and (exact(source.value) in (number, number / 100) or abs(number) > 1e15)
