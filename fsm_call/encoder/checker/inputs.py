"""What the checker reads. Each word has its tokens, its segment, its letter case, and what the reader takes it for.

A call is checked with its values marked where the request has them, so that what is left over stands out:

    turn off the [device] porch light in ten minutes | turn off: Turn a device off.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.slots import Slot, choice_words, slots_by_schema
from fsm_call.encoder.tagger.words import CASINGS, casing, split_words
from fsm_call.proposal import Proposal, Span, Turn, label, overlap
from fsm_call.signature import Parameter, Signature
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of, kind_of, parameter_at
from fsm_call.values.names import names_of
from fsm_call.values.units import SECOND

LONGEST = 384  # tokens
_DESCRIBED, _DETAILED, _SHOWN = 32, 12, 6  # words: of a function's description, a parameter's, and a value
_LONG_VALUE = 24  # words, past which only its two ends are read
_SLOTS, _CHOICES = 12, 8  # that are listed


class Feature(IntEnum):
    """A row of the checker's own embeddings. The letter cases come before these."""

    WORD = CASINGS  # the segments
    VALUE = auto()
    KEY = auto()
    CHOICE = auto()
    FUNCTION = auto()
    DETAIL = auto()
    ASKED = auto()
    PLAIN = auto()  # what the reader takes a word for
    MOMENT = auto()
    MAYBE_MOMENT = auto()
    NUMBER = auto()
    LENGTH = auto()
    REPEAT = auto()
    NAME = auto()
    REQUEST = auto()  # on the first token: what the text is read as
    ANSWER = auto()
    AMENDMENT = auto()
    CHECKING = auto()  # and the task
    POINTING = auto()


FEATURES = max(Feature) + 1


class Input:
    """A sequence for the checker, as it is built."""

    def __init__(self, pieces: Pieces, task: Feature, turn: Turn = "request") -> None:
        self._pieces = pieces
        self.tokens = list(pieces.opening)
        self.features = [(0, Feature[turn.upper()].value, task.value)] * len(self.tokens)

    def add(self, words: Sequence[str], segment: Feature, sorts: Sequence[Feature] = ()) -> list[int]:
        """Returns the first token of each word."""
        firsts = []
        for word, sort in zip(words, sorts or [Feature.PLAIN] * len(words), strict=True):
            firsts.append(len(self.tokens))
            self.tokens += (tokens := self._pieces.of(word))
            self.features += [(casing(word), segment.value, sort.value)] * len(tokens)
        return firsts

    def close(self) -> None:
        self.tokens += self._pieces.closing
        self.features += [(0, Feature.FUNCTION.value, Feature.PLAIN.value)]

    def add_function(self, function: Signature, asked: Sequence[str] = ()) -> None:
        self.add([*_words(spaced(function.name), _DETAILED), ":"], Feature.FUNCTION)
        self.add(_words(function.description, _DESCRIBED), Feature.FUNCTION)
        for key in asked[:1]:
            self.add([*_words(spaced(key), _SHOWN), "?"], Feature.ASKED)


class Words(NamedTuple):
    """A request, as the checker reads it beside one function."""

    texts: list[str]
    places: list[Span]
    sorts: list[Feature]

    @classmethod
    def of(cls, request: Evidence, function: Signature) -> "Words":
        texts, places = split_words(request.text)
        found = [
            (name.span, Feature.NAME)
            for names in dict.fromkeys(parameter.names for parameter in function.parameters if parameter.names)
            for name in names_of(names).mentioned_in(request.text)
        ]
        for mention in request.mentions:
            if mention.sort == "amount" and not (mention.is_incidental or mention.is_derived):
                unit = mention.readings[0].unit
                found.append(
                    (mention.span, Feature.LENGTH if unit and unit.dimension == SECOND.dimension else Feature.NUMBER)
                )
            elif mention.sort in ("date", "time") and not mention.is_derived:
                found.append((mention.span, Feature.MAYBE_MOMENT if mention.is_incidental else Feature.MOMENT))
            elif mention.sort == "recurrence":
                found += [(span, Feature.REPEAT) for span in (mention.span, *mention.borrows)]
        by_character = {at: sort for span, sort in sorted(found, key=_is_firm) for at in range(*span)}
        return cls(texts, places, [by_character.get(start, Feature.PLAIN) for start, _ in places])


def _is_firm(entry: tuple[Span, Feature]) -> bool:
    return entry[1] != Feature.MAYBE_MOMENT


def _words(text: str, most: int) -> list[str]:
    return split_words(text[: 20 * most])[0][:most]


def _value_words(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return _words(" ".join(spaced(label(item)) for item in items[:_SHOWN]), 2 * _SHOWN)


def checking_input(
    pieces: Pieces, words: Words, function: Signature, proposal: Proposal, turn: Turn, asked: Sequence[str] = ()
) -> Input:
    """The request with the call's values marked, then the function, and then the values that have no words."""
    built, marks = Input(pieces, Feature.CHECKING, turn), _marks(function, proposal)
    opened, inside = set[Span](), 0
    for text, place, sort in zip(*words, strict=True):
        covering = [span for span in marks if overlap(span, place)]
        for span in (span for span in covering if span not in opened):
            opened.add(span)
            said = [word.lower() for word, at in zip(words.texts, words.places, strict=True) if overlap(span, at)]
            for key, choice in marks[span]:
                built.add(_words(spaced(key), _SHOWN), Feature.KEY)
                if choice is not None and choice_words(choice) != said:
                    built.add(_value_words(choice), Feature.CHOICE)
            inside = 0
        inside += 1
        is_far_inside = covering and inside > _LONG_VALUE and covering[0][1] - place[1] > 5 * _SHOWN
        if not is_far_inside:
            built.add([text], Feature.VALUE if covering else Feature.WORD, [sort])
    built.close()
    built.add_function(function, asked)
    for key, argument in proposal.arguments.items():
        parameter = field_of(function.parameters, key)
        is_unspoken = not argument.span and argument.source not in ("previous", "context")
        if is_unspoken or (argument.span and isinstance(argument.value, bool)):
            built.add(_words(spaced(key), _SHOWN), Feature.KEY)
            built.add(_value_words(argument.value), Feature.CHOICE)
            built.add(
                _words(parameter.meanings.get(label(argument.value)) or parameter.description, _DETAILED),
                Feature.DETAIL,
            )
    built.close()
    return built


def _marks(function: Signature, proposal: Proposal) -> dict[Span, list[tuple[str, Any]]]:
    """For each span, the parameters that it fills, with the choice where the value is one of a list."""
    marks: dict[Span, list[tuple[str, Any]]] = {span: [] for span in proposal.rejected.values()}
    for key, span in proposal.rejected.items():
        marks[span].append((key, None))
    for key, argument in proposal.arguments.items():
        parameter = field_of(function.parameters, key)
        is_choice = argument.source not in ("previous", "context") and not parameter.is_numeric
        is_choice = is_choice and bool(parameter.choices or parameter.names)
        whole = [(argument.span, argument.value)] if argument.span else []
        for span, value in argument.items or whole:
            marks.setdefault(span, []).append((key, value if is_choice and not isinstance(value, list) else None))
    for key, argument in proposal.arguments.items():
        for span in argument.borrows:
            if not any(overlap(span, other) for other in marks):
                marks[span] = [(key, None)]
    return marks


class Pointing(NamedTuple):
    """An input for pointing at values, with the tokens that its heads read."""

    input: Input
    words: list[int]  # each one's first token
    slots: list[Slot]  # their `constants` are the choices that are listed
    keys: list[int]  # a token for each slot
    choices: list[list[int]]  # and one for each of its constants


def pointing_input(
    pieces: Pieces, words: Words, function: Signature, turn: Turn, asked: Sequence[str] = ()
) -> Pointing:
    """The request, then the function, and then each parameter with its type, its description and its choices."""
    built, said = Input(pieces, Feature.POINTING, turn), {word.lower() for word in words.texts}
    found = Pointing(built, built.add(words.texts, Feature.WORD, words.sorts), [], [], [])
    built.close()
    built.add_function(function, asked)
    slots = [slot for slot in slots_by_schema(function) if slot.kind != "opaque"]
    slots.sort(key=lambda slot: len(slots) > _SLOTS and not field_of(function.parameters, slot.parameter).is_required)
    for slot in slots[:_SLOTS]:
        parameter = parameter_at(function.parameters, slot.path)
        name = _words(spaced(str(next(filter(None, slot.path[::-1])))), _SHOWN) or ["value"]
        found.keys.append(built.add([";", *name], Feature.KEY)[0])
        built.add([_type_word(parameter, slot), *_words(parameter.description, _DETAILED)], Feature.DETAIL)
        listed = sorted(
            slot.choices[:500], key=lambda c: len(slot.choices) > _CHOICES and said.isdisjoint(choice_words(c))
        )
        listed = [choice for choice in listed if choice is not None][:_CHOICES]
        tokens = [built.add([",", *_value_words(choice)[:_SHOWN]], Feature.CHOICE)[0] for choice in listed]
        template = kind.template if (kind := kind_of(parameter)) and kind.is_moment else ""
        constants = () if slot.is_list else tuple(listed)
        found.slots.append(slot.model_copy(update={"constants": constants, "template": template}))
        found.choices.append([] if slot.is_list else tokens)
    built.close()
    return found


def _type_word(parameter: Parameter, slot: Slot) -> str:
    if slot.choices:
        return "list" if slot.is_list else "choice"
    kind = kind_of(parameter)
    return (
        {"datetime": "when", "recurrence": "repeat", "interval": "number"}.get(kind.sort, kind.sort) if kind else "text"
    )
