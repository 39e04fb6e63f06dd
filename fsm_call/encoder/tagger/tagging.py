"""What a tagger makes of one request, in one pass."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.encoder.sentences import token_encoder
from fsm_call.encoder.tagger.heads import Heads
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.slots import DERIVED, READ, Slot, Unreadable, assemble
from fsm_call.encoder.tagger.spans import Reading, best_readings
from fsm_call.encoder.tagger.words import split_words
from fsm_call.probability import softmax
from fsm_call.proposal import Argument, Proposal, label
from fsm_call.store.files import Arrays


class Temperatures(NamedTuple):
    """A trained network is too sure. These are fitted on examples that it hasn't seen."""

    functions: float = 1.0
    spans: float = 1.0
    options: float = 1.0


class Scored(NamedTuple):
    """A request's scores, before the temperatures."""

    text: str
    places: list[tuple[int, int]]  # of its words
    functions: NDArray[np.float64]  # and then "no command" and "several"
    name: str
    readings: list[Reading]
    options: NDArray[np.float64]  # [slot, option]


class Tagging(NamedTuple):
    is_command: float
    functions: dict[str, float]  # if it is one
    is_several: bool  # it asks for more than one thing
    proposal: Proposal
    derived: set[str]  # parameters that the request gives, but doesn't spell; the language model must write them


class _Filled(NamedTuple):
    slot: Slot
    value: Any
    span: tuple[int, int] | None  # None for a constant


class Trained(NamedTuple):
    """All that training leaves."""

    config: dict[str, Any]  # of the encoder
    pieces: Pieces
    weights: Arrays
    slots: Mapping[str, Sequence[Slot]]


class Tagger:
    def __init__(self, trained: Trained, temperatures: Temperatures) -> None:
        self.trained, self.slots, self.temperatures = trained, trained.slots, temperatures
        self._names, self._heads = list(self.slots), Heads(trained.weights, self.slots)
        body = {name.removeprefix("encoder."): weight for name, weight in trained.weights.items() if "encoder." in name}
        self._encoder = token_encoder(trained.config, body)

    def score(self, text: str, among: Sequence[str] | None = None) -> Scored | None:
        """With the values of the likeliest function `among` these. None for a request that is too long."""
        words, places = split_words(text)
        if not self.trained.pieces.fits(words):
            return None
        tokens, casings, firsts = self.trained.pieces.inputs(words)
        embedded = self._encoder.words[tokens].astype(np.float32) + self.trained.weights["casing"][casings]
        (hidden,) = self._encoder.hidden([embedded])
        functions = self._heads.functions(hidden.mean(0))
        name = max(among or self._names, key=dict(zip(self._names, functions, strict=False)).__getitem__)
        chosen, may_repeat = self._names.index(name), [slot.is_list for slot in self.slots[name]]
        spans, options = self._heads.spans(hidden[firsts], chosen), self._heads.options(hidden[firsts], chosen, words)
        readings = best_readings(spans, may_repeat) if may_repeat else [Reading(0.0, ())]
        return Scored(text, places, functions, name, readings, options)

    def tag(self, scored: Scored, temperatures: Temperatures | None = None) -> Tagging:
        temperatures = temperatures or self.temperatures
        *_, none, several = softmax(scored.functions / temperatures.functions).tolist()
        functions = dict(
            zip(self._names, softmax(scored.functions[:-2] / temperatures.functions).tolist(), strict=True)
        )
        shares = softmax(np.array([reading.score for reading in scored.readings]) / temperatures.spans)
        filled, derived, chances, choices = list[_Filled](), set[str](), dict[str, float](), {}
        for place, slot in enumerate(self.slots[scored.name]):
            options = softmax(scored.options[place, : slot.options] / temperatures.options)
            option, chance = int(options.argmax()), float(options.max())
            if option != DERIVED and option < slot.constant_option(0):  # the value rests on the slot's spans
                spans = [[span for span in reading.spans if span.slot == place] for reading in scored.readings]
                chance *= float(shares @ [rival == spans[0] for rival in spans])
            try:
                filled += _fill(scored, place, slot, option)
            except Unreadable:
                derived.add(slot.parameter)
            chances[slot.parameter] = chances.get(slot.parameter, 1.0) * chance
            if slot.kind == "choice" and slot.constants and len(slot.path) == 1:
                listed = options[slot.constant_option(0) :]
                listed = listed / max(listed.sum(), 1e-300)
                choices[slot.parameter] = dict(zip(map(label, slot.constants), listed.tolist(), strict=True))
        # A constant for a whole parameter stands for all of its parts.
        whole = {slot.parameter for slot, _, span in filled if not span and len(slot.path) == 1}
        filled = [part for part in filled if not (part.span and part.slot.parameter in whole)]
        filled.sort(key=lambda part: part.span or (-1, -1))
        arguments = {
            name: Argument(value, chances[name], "tagger", _extent(filled, name), options=choices.get(name, {}))
            for name, value in assemble(part[:2] for part in filled).items()
            if name not in derived
        }
        absences = {name: chance for name, chance in chances.items() if name not in arguments and name not in derived}
        return Tagging(1 - none, functions, several > 0.5, Proposal(scored.name, arguments, absences), derived)


def _fill(scored: Scored, place: int, slot: Slot, option: int) -> list[_Filled]:
    if (constant := option - slot.constant_option(0)) >= 0:
        whole = slot.model_copy(update={"path": slot.path[:1]}) if slot.is_list else slot
        return [_Filled(whole, slot.constants[constant], None)]
    if option == DERIVED:
        raise Unreadable
    scale, words = 1 if option == READ else slot.scales[option - 2], scored.places
    spans = [(words[span.first][0], words[span.last][1]) for span in scored.readings[0].spans if span.slot == place]
    return [_Filled(slot, slot.read(scored.text[start:end], scale), (start, end)) for start, end in spans]


def _extent(filled: Sequence[_Filled], parameter: str) -> tuple[int, int] | None:
    spans = [span for slot, _, span in filled if span and slot.parameter == parameter]
    return (spans[0][0], spans[-1][1]) if spans else None
