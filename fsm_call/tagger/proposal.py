"""What a tagger makes of one request, in one pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from fsm_call.decisions.calibration import softmax
from fsm_call.jsontext import spell
from fsm_call.tagger.network import TaggerNetwork
from fsm_call.tagger.slots import DERIVED, READ, Slot, Unreadable, assemble
from fsm_call.tagger.spans import Reading, best_readings
from fsm_call.tagger.words import split_words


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


class Tagger:
    def __init__(self, network: TaggerNetwork, slots: Mapping[str, Sequence[Slot]], temperatures: Temperatures) -> None:
        self.network = network
        self.slots = slots
        self.temperatures = temperatures
        self._names = list(slots)

    @torch.inference_mode()
    def score(self, text: str, among: Sequence[str] | None = None) -> Scored | None:
        """With the values of the likeliest function `among` these. None for a request that is too long."""
        words, places = split_words(text)
        if not self.network.fits(words):
            return None
        encoded = self.network.encode([words])
        functions = self.network.functions(encoded.sentence)[0].cpu().double().numpy()
        name = max(among or self._names, key=dict(zip(self._names, functions, strict=False)).__getitem__)
        chosen, slots = torch.tensor([self._names.index(name)], device=encoded.words.device), self.slots[name]
        spans = self.network.span_scores(encoded, chosen)[0, :, :, : len(slots)].cpu().double().numpy()
        readings = best_readings(spans, [slot.is_list for slot in slots]) if slots else [Reading(0.0, ())]
        options = self.network.option_scores(encoded, chosen, [words])[0].cpu().double().numpy()
        return Scored(text, places, functions, name, readings, options)

    def propose(self, scored: Scored) -> Proposal:
        heat, slots = self.temperatures, self.slots[scored.name]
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
