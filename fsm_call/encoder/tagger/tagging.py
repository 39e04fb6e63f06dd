"""What a tagger makes of one request, in one pass."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.encoder.sentences import token_encoder
from fsm_call.encoder.tagger.filling import Filler, Finding
from fsm_call.encoder.tagger.heads import NEVER, Heads, Table
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.slots import DERIVED, Slot
from fsm_call.encoder.tagger.spans import Reading, best_readings, is_inside_a_word
from fsm_call.encoder.tagger.words import split_words
from fsm_call.models.protocol import Floats
from fsm_call.probability import softmax
from fsm_call.proposal import Proposal
from fsm_call.store.files import Arrays
from fsm_call.values.identifiers import spaced


class Temperatures(NamedTuple):
    """A trained network is too sure. These are fitted on examples that it hasn't seen."""

    functions: float = 1.0
    spans: float = 1.0
    options: float = 1.0


class Scored(NamedTuple):
    """A request's scores, before the temperatures."""

    text: str
    places: list[tuple[int, int]]  # of its words, after any that stand for a question
    functions: NDArray[np.float64]  # and then "no command" and "several"
    name: str
    readings: list[Reading]
    spans: NDArray[np.float64]  # [first word, last word, slot]
    options: NDArray[np.float64]  # [slot, option]


class Tagging(NamedTuple):
    is_command: float
    functions: dict[str, float]  # if it is one
    is_several: bool  # it asks for more than one thing
    proposal: Proposal
    derived: set[str]  # parameters that the request gives, but doesn't spell; the language model must write them
    parts: Sequence[str] = ()  # if it `is_several`, the function of each thing

    @property
    def sureness(self) -> float:
        return self.functions[self.proposal.name]


class Trained(NamedTuple):
    """All that training leaves."""

    config: dict[str, Any]  # of the encoder
    pieces: Pieces
    body: Mapping[str, NDArray[Any]]  # the encoder's weights
    weights: Arrays  # the others
    slots: Mapping[str, Sequence[Slot]]


class Tagger:
    def __init__(self, trained: Trained, temperatures: Temperatures, identity: object = None) -> None:
        """`identity` tells these weights from all others, for the cache."""
        self.trained, self.slots, self.temperatures = trained, trained.slots, temperatures
        self._names, self._heads = list(self.slots), Heads(trained.weights, self.slots)
        self._encoder = token_encoder(trained.config, trained.body, identity)
        self._read_ahead: dict[tuple[str, ...], tuple[Floats, list[int]]] = {}

    def read_ahead(self, texts: Iterable[str]) -> None:
        """Requests that `score` is about to get. In one batch they cost far less."""
        listed = [
            words
            for text in texts
            if len(text) < 2000
            and text.isprintable()
            and self.trained.pieces.fits(words := tuple(split_words(text)[0]))
        ]
        self._read_ahead = dict(zip(listed, self._encoded(listed), strict=True)) if listed else {}

    def _encoded(self, texts: Sequence[Sequence[str]]) -> list[tuple[Floats, list[int]]]:
        """Each text's last layer, and the first token of each word."""
        inputs, words, casing = (
            list(map(self.trained.pieces.inputs, texts)),
            self._encoder.words,
            self.trained.weights["casing"],
        )
        hidden = self._encoder.hidden(
            [np.add(words[tokens], casing[casings], dtype=np.float32) for tokens, casings, _ in inputs]
        )
        return [(rows, firsts) for rows, (_, _, firsts) in zip(hidden, inputs, strict=True)]

    def score(
        self,
        text: str,
        among: Sequence[str] | None = None,
        question: Sequence[str] = (),
        within: tuple[int, int] | None = None,
        vote: Callable[[Table], Table] = np.asarray,
    ) -> Scored | None:
        """With the values of the likeliest function `among` these. None for a request that is too long.

        For a reply, `question` has the words from `question_words`. `vote` may change the functions' scores.
        """
        start, end = within or (0, len(text))
        words, places = split_words(text[start:end])
        places = [(start + first, start + last) for first, last in places]
        words, skipped = [*question, *words], len(question)
        if not places or not self.trained.pieces.fits(words):
            return None
        hidden, firsts = self._read_ahead.get(tuple(words)) or self._encoded([words])[0]
        functions = self._heads.functions(hidden.mean(0))
        functions[:-2] = vote(functions[:-2])
        name = max(among or self._names, key=dict(zip(self._names, functions, strict=False)).__getitem__)
        chosen, may_repeat = self._names.index(name), [slot.is_list for slot in self.slots[name]]
        spans, options = self._heads.spans(hidden[firsts], chosen), self._heads.options(hidden[firsts], chosen, words)
        spans, whole = spans[skipped:, skipped:], [slot.keeps_words_whole for slot in self.slots[name]]
        starts, ends = np.array([[is_inside_a_word(text, edge) for edge in place] for place in places]).T
        spans = np.where((starts[:, None] | ends)[..., None] & np.array(whole, bool), NEVER, spans)
        readings = best_readings(spans, may_repeat) if may_repeat else [Reading(0.0, ())]
        return Scored(text, places, functions, name, readings, spans, options)

    def tag(self, scored: Scored, filler: Filler, temperatures: Temperatures | None = None) -> Tagging:
        temperatures = temperatures or self.temperatures
        *_, none, several = softmax(scored.functions / temperatures.functions).tolist()
        functions = dict(
            zip(self._names, softmax(scored.functions[:-2] / temperatures.functions).tolist(), strict=True)
        )
        shares, findings = softmax(np.array([reading.score for reading in scored.readings]) / temperatures.spans), []
        for place, slot in enumerate(self.slots[scored.name]):
            options = softmax(scored.options[place, : slot.options] / temperatures.options)
            rivals = [[span for span in reading.spans if span.slot == place] for reading in scored.readings]
            option, span_chance = int(options.argmax()), float(shares @ [spans == rivals[0] for spans in rivals])
            rests_on_spans = option != DERIVED and option < slot.constant_option(0)
            spans = [(scored.places[span.first][0], scored.places[span.last][1]) for span in rivals[0]]
            chance, constants = (
                float(options[option]) * (span_chance if rests_on_spans else 1),
                options[slot.constant_option(0) :],
            )
            findings.append(Finding(slot, option, chance, spans, span_chance, constants.tolist()))
        return Tagging(1 - none, functions, several > 0.5, *filler.propose(findings, self.trained.pieces.is_word))


def question_words(function: str, asked: Sequence[str]) -> list[str]:
    """What goes before a reply: the function, and the parameters that were asked for."""
    words = [*split_words(spaced(function))[0][:6], ":"]
    for name in asked[:4]:
        words += [*split_words(spaced(name))[0][:4], ","]
    return [word.lower() for word in words[: -1 if asked else None]] + ["?", "¶"]
