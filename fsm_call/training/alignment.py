"""Work out a function's slots from its schema and its examples, and find each example's values in its request."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fsm_call.batch.evaluate.matching import equal_but_for_case
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.schema.parameters import Parameter, Signature
from fsm_call.encoder.tagger.slots import DERIVED, ITEM, READ, STYLES, Slot, Unreadable, assemble, choice_words
from fsm_call.encoder.tagger.spans import Span
from fsm_call.encoder.tagger.words import split_words
from fsm_call.jsontext import spell

SEVERAL = ""  # in place of a function, for a request that wants two; no function has an empty name
_MOST_CONSTANTS = 32  # a longer enum is read from spans alone
_RECURRING = 3  # examples that make a value without a span a constant
_MANY = 5
_NUMBER_WORDS = 7  # the most pieces of one number, as in "-1,250.5"


class Tagged(NamedTuple):
    """An example as the network is trained on it."""

    words: list[str]
    function: str | None
    spans: tuple[Span, ...] = ()
    options: tuple[int, ...] = ()  # of each slot; -1 where it isn't known


def slots_of(function: Signature, examples: Sequence[Example]) -> list[Slot]:
    plain = [slot for parameter in function.parameters for slot in _leaves(parameter, (parameter.name,))]
    return [_informed(slot, examples) for slot in plain]


def _leaves(parameter: Parameter, path: tuple[str | None, ...]) -> Iterator[Slot]:
    if parameter.choices:
        is_short = len(parameter.choices) <= _MOST_CONSTANTS and ITEM not in path
        yield Slot(path=path, kind="choice", choices=parameter.choices, constants=parameter.choices * is_short)
    elif parameter.fields:
        yield from (slot for own in parameter.fields for slot in _leaves(own, (*path, own.name)))
    elif parameter.items and path[-1] is not ITEM:
        yield from _leaves(parameter.items, (*path, ITEM))
    else:
        yield Slot(
            path=path, kind="number" if parameter.is_numeric else "text" if "string" in parameter.types else "opaque"
        )


def _values_at(value: Any, path: tuple[str | None, ...]) -> list[Any]:
    if not path:
        return [value]
    if path[0] is ITEM:
        return [leaf for item in value for leaf in _values_at(item, path[1:])] if isinstance(value, list) else []
    return _values_at(value[path[0]], path[1:]) if isinstance(value, dict) and path[0] in value else []


def _informed(slot: Slot, examples: Sequence[Example]) -> Slot:
    """With what the examples show: a letter case, changes of unit, and values that recur without being spelled."""
    found = [(e.prompt, e.calls[0].parameters, _values_at(e.calls[0].parameters, slot.path)) for e in examples]
    spelled, unspelled, ratios = list[tuple[str, Any]](), list[Any](), Counter[float]()
    for prompt, arguments, values in found:
        texts = [next((text for _, _, text in _mentions(slot, prompt, value)), None) for value in values]
        spelled += [(text, value) for text, value in zip(texts, values, strict=True) if text]
        if slot.is_list and slot.parameter in arguments and (not values or None in texts):
            unspelled.append(arguments[slot.parameter])
        elif None in texts:
            unspelled.append(values[0])
            ratios.update(_ratios(slot, prompt, values[0]))
    scales = tuple(ratio for ratio, count in ratios.most_common(4) if count >= 2)
    counts, constants = Counter(map(spell, unspelled)), {spell(value): value for value in slot.constants}
    for value in unspelled:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)  # "ten" must not stand for "nine"
        if value in (None, [], "") or (counts[spell(value)] >= _RECURRING and (not is_number or len(counts) == 1)):
            constants.setdefault(spell(value), value)
    style = max(STYLES, key=lambda name: sum(STYLES[name](text) == value for text, value in spelled))
    update = {"style": style, "scales": scales, "constants": tuple(constants.values())}
    return slot.model_copy(update=update | {"is_copied": len(spelled) >= _MANY and not unspelled})


def _ratios(slot: Slot, prompt: str, value: Any) -> set[float]:
    """Those that a change of unit could be: a whole factor, or a whole divisor."""
    numbers = [n for n in map(float, filter(str.isdecimal, split_words(prompt)[0])) if n]
    ratios = (
        {value / n for n in numbers} if slot.kind == "number" and isinstance(value, int | float) and value else set()
    )
    return {float(f"{r:.12g}") for r in ratios if any(abs(own - round(own)) < 1e-9 for own in (r, 1 / r))}


def _mentions(slot: Slot, prompt: str, value: Any, scale: float = 1) -> list[tuple[int, int, str]]:
    """The first word, last word and text of each span that reads as the value. Those in its own case come first."""
    _, places = split_words(prompt)
    length = len(choice_words(value) if slot.kind == "choice" else split_words(str(value))[0])
    found = []
    for count in range(_NUMBER_WORDS, 0, -1) if slot.kind == "number" else [length] * bool(length):
        for first in range(len(places) - count + 1):
            start, end = places[first][0], places[first + count - 1][1]
            with suppress(Unreadable):
                if equal_but_for_case(slot.read(prompt[start:end], scale), value):
                    found.append((first, first + count - 1, prompt[start:end]))
    return sorted(found, key=lambda mention: mention[2] != value)


def align(example: Example, slots: Sequence[Slot]) -> Tagged:
    words, places = split_words(example.prompt)
    if not example.calls:
        return Tagged(words, None)
    arguments = example.calls[0].parameters
    wanted = [_values_at(arguments, slot.path) for slot in slots]
    options, spans, read = [READ] * len(slots), list[Span](), dict[Span, Any]()
    # Long values go first, since a short one may also be a word of them.
    for place in sorted(range(len(slots)), key=lambda place: -len(str(wanted[place]))):
        slot, own = slots[place], []
        for option, scale in [(READ, 1.0), *enumerate(slot.scales, 2)]:
            own = _spans_for(slot, place, example.prompt, wanted[place], scale, spans)
            if len(own) == len(wanted[place]):
                options[place] = option
                break
        else:
            options[place], own = DERIVED, []
        whole = [arguments[slot.parameter]] if slot.is_list and slot.parameter in arguments else wanted[place]
        if whole and (index := _constant_index(slot, whole[0])) is not None and not (own and slot.is_list):
            options[place] = slot.constant_option(index)
        spans += own
        read |= zip(own, wanted[place], strict=False)

    # Items that would be grouped wrongly, and keys that no slot has, are left to the language model.
    rebuilt = assemble((slots[span.slot], read[span]) for span in sorted(spans))
    for name, value in arguments.items():
        own_places = [place for place, slot in enumerate(slots) if slot.parameter == name]
        is_read = all(options[place] == READ for place in own_places)
        if is_read and not equal_but_for_case(rebuilt.get(name), value):
            options = [DERIVED if place in own_places else option for place, option in enumerate(options)]
    return Tagged(words, example.calls[0].name, tuple(sorted(spans)), tuple(options))


def _constant_index(slot: Slot, value: Any) -> int | None:
    return next((index for index, constant in enumerate(slot.constants) if equal_but_for_case(constant, value)), None)


def _spans_for(slot: Slot, place: int, prompt: str, values: list[Any], scale: float, taken: list[Span]) -> list[Span]:
    own: list[Span] = []
    for value in values:
        for first, last, _ in _mentions(slot, prompt, value, scale):
            if all(last < other.first or other.last < first for other in taken + own):
                own.append(Span(first, last, place))
                break
    return own
