"""Work out a function's slots from its schema and its examples, and find each example's values in its request."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, timedelta
from typing import Any, NamedTuple

from fsm_call.batch.evaluate.matching import equal_but_for_case, is_same
from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.tagger.filling import Filler, Finding
from fsm_call.encoder.tagger.slots import (
    DERIVED,
    READ,
    STYLES,
    Slot,
    Unreadable,
    assemble,
    choice_words,
    slots_by_schema,
    values_at,
    with_references,
    with_template,
)
from fsm_call.encoder.tagger.spans import Span
from fsm_call.encoder.tagger.words import split_words
from fsm_call.jsontext import spell
from fsm_call.signature import Parameter, Signature
from fsm_call.values.evidence import Evidence
from fsm_call.values.figures import number_in
from fsm_call.values.kinds import Kind, parameter_at
from fsm_call.values.reader import read
from fsm_call.values.roles import role_of
from fsm_call.values.setting import Place

SEVERAL = ""  # in place of a function, for a request that wants two; no function has an empty name
_RECURRING = 3  # examples that make a value without a span a constant
_MANY = 5
_DAYS_BEFORE = (*range(15), 21, 28, 30, 31, -1, -2, -7)  # its date, that an example with no `now` may have been made


class Tagged(NamedTuple):
    """An example as the network is trained on it."""

    words: list[str]
    function: str | None
    spans: tuple[Span, ...] = ()
    options: tuple[int, ...] = ()  # of each slot; -1 where it isn't known


def slots_of(function: Signature, examples: Sequence[Example]) -> list[Slot]:
    slots = (with_references(with_template(slot, examples), examples) for slot in slots_by_schema(function))
    return [_informed(slot, function, examples) for slot in slots]


def _informed(slot: Slot, function: Signature, examples: Sequence[Example]) -> Slot:
    """A slot with what the examples show: a letter case, changes of unit, and values that recur unspelled."""
    parameter = parameter_at(function.parameters, slot.path)
    spelled, unspelled, ratios = list[tuple[str, Any]](), list[Any](), Counter[float]()
    found = list[tuple[str, str]]()
    for example in examples:
        arguments = example.calls[0].parameters
        values = values_at(arguments, slot.path)
        texts = [next((text for _, _, text in _mentions(slot, parameter, example, value)), None) for value in values]
        found += [(example.prompt, text) for text in texts if text]
        spelled += [(text, value) for text, value in zip(texts, values, strict=True) if text]
        if slot.is_list and slot.parameter in arguments and (not values or None in texts):
            unspelled.append(arguments[slot.parameter])
        elif None in texts:
            unspelled.append(values[0])
            ratios.update(_ratios(slot, example.prompt, values[0]))
    scales, kind = tuple(ratio for ratio, count in ratios.most_common(4) if count >= 2), slot.kind_for(parameter)
    counts, constants = Counter(map(spell, unspelled)), {spell(value): value for value in slot.constants}
    for value in unspelled:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)  # "ten" must not stand for "nine"
        may_recur = not (kind and kind.sort in ("date", "datetime")) and (not is_number or len(counts) == 1)
        if value in (None, [], "") or (counts[spell(value)] >= _RECURRING and may_recur):
            constants.setdefault(spell(value), value)
    style = max(STYLES, key=lambda name: sum(STYLES[name](text) == value for text, value in spelled))
    is_whole = (
        slot.kind == "text"
        and not kind
        and all(re.search(rf"(?<!\w){re.escape(t)}(?!\w)", prompt) for prompt, t in found)
    )
    update = {"keeps_words_whole": is_whole, "style": style, "scales": scales, "constants": tuple(constants.values())}
    return slot.model_copy(update=update | {"is_copied": len(spelled) >= _MANY and not unspelled})


def _ratios(slot: Slot, prompt: str, value: Any) -> set[float]:
    """The ratios of a value to a request's numbers that a change of unit could be: whole factors and divisors."""
    numbers = [float(number) for word in split_words(prompt)[0] if (number := number_in(word))]
    ratios = (
        {value / n for n in numbers} if slot.kind == "number" and isinstance(value, int | float) and value else set()
    )
    return {float(f"{r:.12g}") for r in ratios if any(abs(factor - round(factor)) < 1e-9 for factor in (r, 1 / r))}


def _mentions(
    slot: Slot, parameter: Parameter, example: Example, value: Any, scale: float = 1
) -> list[tuple[int, int, str]]:
    """The first word, last word and text of each span that reads as the value. Those in its own case come first."""
    prompt, (_, places), kind = example.prompt, split_words(example.prompt), slot.kind_for(parameter)
    spans = (
        _read_spans(example, parameter, kind, value, scale)
        if kind and not isinstance(value, list | dict | None)
        else []
    )
    length = len(choice_words(value) if slot.kind == "choice" else split_words(str(value))[0])
    for first in range(len(places) - length + 1) if length and not spans else ():
        start, end = places[first][0], places[first + length - 1][1]
        with suppress(Unreadable):
            spans += [(start, end)] * equal_but_for_case(slot.read(prompt[start:end], scale), value)
    found = []
    for start, end in spans:
        inside = [index for index, (first, last) in enumerate(places) if start < last and first < end]
        found.append((inside[0], inside[-1], prompt[start:end]))
    return sorted(found, key=lambda mention: mention[2] != value)


def _read_spans(example: Example, parameter: Parameter, kind: Kind, value: Any, scale: float) -> list[tuple[int, int]]:
    """Where the reader finds the value. With no `now`, a phrase counts if it meant the value on some day near it."""
    settings = [Place("UTC").at(example.now)]
    if kind.is_moment and isinstance(value, str):
        given = [m.readings[0] for m in read(value, settings[0]) if m.sort == "datetime"][:1]
        zone = given[0].tzinfo if given else UTC  # the example's own offset
        nows = [settings[0].now.replace(tzinfo=zone)]
        nows += [
            moment.replace(hour=0, minute=0) - timedelta(days)
            for moment in given * (not example.now)
            for days in _DAYS_BEFORE
        ]
        settings = [settings[0]._replace(now=now) for now in nows]
    sources = [source for setting in settings for source in Evidence(example.prompt, setting).sources(parameter, kind)]
    fitting = [
        s
        for s in sources
        if (is_same(s.value, value) if scale == 1 else not s.is_converted and math.isclose(s.value * scale, value))
    ]
    return list(
        dict.fromkeys(source.span for source in sorted(fitting, key=lambda source: (source.is_incidental, source.span)))
    )


def align(example: Example, slots: Sequence[Slot], function: Signature | None) -> Tagged:
    """An example with the span and the option of each slot."""
    words, _ = split_words(example.prompt)
    if not (example.calls and function):
        return Tagged(words, None)
    arguments = example.calls[0].parameters
    wanted = [values_at(arguments, slot.path) for slot in slots]
    options, spans, values = [READ] * len(slots), list[Span](), dict[Span, Any]()
    # Long values go first, since a short one may also be a word of them. A period's words go to its start.
    ends = [role_of(parameter_at(function.parameters, slot.path)).edge == "end" for slot in slots]
    for place in sorted(range(len(slots)), key=lambda place: (ends[place], -len(str(wanted[place])))):
        slot, found = slots[place], []
        for option, scale in [(READ, 1.0), *enumerate(slot.scales, 2)]:
            found = _spans_for(
                slot, parameter_at(function.parameters, slot.path), place, example, wanted[place], scale, spans
            )
            if len(found) == len(wanted[place]):
                options[place] = option
                break
        else:
            options[place], found = DERIVED, []
        whole = [arguments[slot.parameter]] if slot.is_list and slot.parameter in arguments else wanted[place]
        if whole and (index := constant_index(slot, whole[0])) is not None and not (found and slot.is_list):
            options[place] = slot.constant_option(index)
        spans += found
        values |= zip(found, wanted[place], strict=False)

    # Items that would be grouped wrongly, and keys that no slot has, are left to the language model.
    rebuilt = assemble((slots[span.slot], values[span]) for span in sorted(spans))
    for name, value in arguments.items():
        its_places = [place for place, slot in enumerate(slots) if slot.parameter == name]
        is_read = all(options[place] == READ for place in its_places)
        if is_read and not equal_but_for_case(rebuilt.get(name), value):
            options = [DERIVED if place in its_places else option for place, option in enumerate(options)]
    return _with_links(Tagged(words, function.name, tuple(sorted(spans)), tuple(options)), example, slots, function)


def _with_links(tagged: Tagged, example: Example, slots: Sequence[Slot], function: Signature) -> Tagged:
    """A value that code gets from the others, such as a period's end or the rest after "all but", needs no span."""
    unsettled = [place for place, option in enumerate(tagged.options) if option == DERIVED]
    places, wanted = split_words(example.prompt)[1], example.calls[0].parameters
    said, spans = Evidence(example.prompt, Place("UTC").at(example.now)), list(tagged.spans)
    findings = []
    for place, slot in enumerate(slots) if unsettled else ():
        own = [(places[span.first][0], places[span.last][1]) for span in spans if span.slot == place]
        option = READ if place in unsettled else tagged.options[place]
        findings.append(Finding(slot, option, 1.0, own, 1.0, [0.0] * len(slot.constants)))
    found = Filler(function, said, {}).propose(findings, lambda _: False)[0].values if unsettled else {}
    settled = [
        place for place in unsettled if is_same(found.get(slots[place].parameter), wanted.get(slots[place].parameter))
    ]
    return tagged._replace(
        options=tuple(READ if place in settled else option for place, option in enumerate(tagged.options))
    )


def constant_index(slot: Slot, value: Any) -> int | None:
    return next((index for index, constant in enumerate(slot.constants) if equal_but_for_case(constant, value)), None)


def _spans_for(
    slot: Slot, parameter: Parameter, place: int, example: Example, values: list[Any], scale: float, taken: list[Span]
) -> list[Span]:
    found: list[Span] = []
    for value in values:
        for first, last, _ in _mentions(slot, parameter, example, value, scale):
            if all(last < other.first or other.last < first for other in taken + found):
                found.append(Span(first, last, place))
                break
    return found


def has_implied_value(example: Tagged) -> bool:
    """Whether some value has no span, so that nobody knows which words give it."""
    return any(
        option != READ and all(span.slot != place for span in example.spans)
        for place, option in enumerate(example.options)
    )
