"""What a tagger makes of one request, in one pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.calling.calibration import softmax
from fsm_call.jsontext import spell
from fsm_call.encoder.sentences import token_encoder
from fsm_call.store.files import Arrays
from fsm_call.encoder.tagger.heads import Heads
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.slots import DERIVED, READ, Slot, Unreadable, assemble
from fsm_call.encoder.tagger.spans import Reading, best_readings
from fsm_call.encoder.tagger.words import split_words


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


@dataclass
class Proposal:
    name: str
    is_command: float
    functions: dict[str, float]  # if it is one
    is_several: bool  # it asks for more than one thing
    arguments: dict[str, Any] = field(default_factory=dict)
    derived: set[str] = field(default_factory=set)  # parameters that the request gives, but doesn't spell
    certainty: dict[str, float] = field(default_factory=dict)  # of each parameter's value, or of its absence
    choices: dict[str, dict[str, float]] = field(default_factory=dict)  # for each closed set
    confidence: float = 1.0  # that all the arguments are right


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
        body = {name.removeprefix("encoder."): own for name, own in trained.weights.items() if "encoder." in name}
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

    def propose(self, scored: Scored, temperatures: Temperatures | None = None) -> Proposal:
        heat, slots = temperatures or self.temperatures, self.slots[scored.name]
        *_, none, several = softmax(scored.functions / heat.functions).tolist()
        chances = softmax(scored.functions[:-2] / heat.functions).tolist()
        proposal = Proposal(scored.name, 1 - none, dict(zip(self._names, chances, strict=True)), several > 0.5)
        shares = softmax(np.array([reading.score for reading in scored.readings]) / heat.spans)
        values, spans_matter = [], []
        for place, slot in enumerate(slots):
            options = softmax(scored.options[place, : slot.options] / heat.options)
            option, own = int(options.argmax()), [[s for s in r.spans if s.slot == place] for r in scored.readings]
            certainty, constant = float(options[option]), option - slot.constant_option(0)
            proposal.confidence *= certainty
            try:
                if constant >= 0:
                    values.append(
                        (
                            -1,
                            slot.model_copy(update={"path": slot.path[:1]}) if slot.is_list else slot,
                            slot.constants[constant],
                        )
                    )
                elif option == DERIVED:
                    raise Unreadable
                else:
                    spans_matter.append(own)
                    certainty *= float(shares @ [spans == own[0] for spans in own])
                    scale = 1 if option == READ else slot.scales[option - 2]
                    texts = [scored.text[scored.places[span.first][0] : scored.places[span.last][1]] for span in own[0]]
                    values += [(span.first, slot, slot.read(t, scale)) for span, t in zip(own[0], texts, strict=True)]
            except Unreadable:
                proposal.derived.add(slot.parameter)
            proposal.certainty[slot.parameter] = proposal.certainty.get(slot.parameter, 1.0) * certainty
            if slot.kind == "choice" and slot.constants and len(slot.path) == 1:
                listed = options[slot.constant_option(0) :]
                names = [value if isinstance(value, str) else spell(value) for value in slot.constants]
                proposal.choices[slot.parameter] = dict(
                    zip(names, (listed / max(listed.sum(), 1e-300)).tolist(), strict=True)
                )
        agrees = [all(own[index] == own[0] for own in spans_matter) for index in range(len(shares))]
        proposal.confidence *= float(shares @ agrees)
        whole = {slot.parameter for place, slot, _ in values if place < 0 and len(slot.path) == 1}
        kept = [
            (slot, value)
            for place, slot, value in sorted(values, key=lambda entry: entry[0])
            if place < 0 or slot.parameter not in whole
        ]
        proposal.arguments = {name: value for name, value in assemble(kept).items() if name not in proposal.derived}
        return proposal
