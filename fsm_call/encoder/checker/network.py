"""The checker on the CPU's kernels: a low-rank update of a sentence encoder, and its heads.

`training/checker/network.py` trains it, with the same sums in torch.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.encoder.bases import BASES
from fsm_call.encoder.checker.inputs import LONGEST, Input, Pointing, Words, checking_input, pointing_input
from fsm_call.encoder.tagger.filling import Finding
from fsm_call.encoder.tagger.heads import LENGTHS, NEVER, SPAN_BIAS
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.slots import READ
from fsm_call.encoder.tagger.spans import best_readings, is_inside_a_word
from fsm_call.errors import ModelError
from fsm_call.models.checkpoint.compact import Restored
from fsm_call.models.protocol import Floats
from fsm_call.probability import softmax
from fsm_call.proposal import Proposal, Turn
from fsm_call.signature import Signature
from fsm_call.store.files import StoredArrays
from fsm_call.values.evidence import Evidence
from fsm_call.values.kinds import parameter_at
from fsm_call.values.linking import is_free_text
from fsm_call.versions import source_digest

CHECK, FIT = HEADS = range(2)  # the rows of the head for a whole input
POINTER_WIDTH = 64
Arrays = Mapping[str, NDArray[Any]]


class Pointed(NamedTuple):
    fit: float  # the log odds that some call to the function does what was asked
    findings: list[Finding]


class Checker:
    """It checks a call against its request, and points at the values of a function."""

    def __init__(self, base: str, update: Arrays, identity: object) -> None:
        """`base` is one of `BASES`. `identity` tells this update from all others, for the cache."""
        from fsm_call.encoder.sentences import Encoder

        try:
            encoder = Encoder(BASES[base], update, identity)
        except Exception as error:  # the hub's client raises many kinds
            raise ModelError.loading(BASES[base], "encoder", error) from error
        self.pieces, self._encoder = Pieces(encoder.tokenizer), encoder.tokens
        self._heads = {name: update[name].astype(np.float32) for name in update if not name.startswith("encoder.")}
        self._remembered = lru_cache(maxsize=8)(self._last_layer)  # a vote and a rival may point at the same function

    def _hidden(self, inputs: Sequence[Input]) -> list[Floats]:
        rows = [self._embedded(built.tokens, built.features) for built in inputs]
        return self._encoder.hidden(rows) if rows else []

    def _embedded(self, tokens: Sequence[int], features: Sequence[tuple[int, int, int]]) -> Floats:
        rows: Floats = self._encoder.words[list(tokens)] + self._heads["features"][list(features)].sum(1)
        return rows

    def _linear(self, name: str, rows: Floats) -> Floats:
        """It avoids BLAS, whose threads would fight the kernels'."""
        product: Floats = np.einsum("...d,od->...o", rows, self._heads[f"{name}.weight"]) + self._heads[f"{name}.bias"]
        return product

    def check(
        self, request: Evidence, calls: Sequence[tuple[Signature, Proposal]], turn: Turn, asked: Sequence[str] = ()
    ) -> list[float | None]:
        """The log odds that each call does all that was asked and nothing else. None where that is too long to read."""
        words = {function.name: Words.of(request, function) for function, _ in calls}
        inputs = [checking_input(self.pieces, words[f.name], f, proposal, turn, asked) for f, proposal in calls]
        hidden = iter(self._hidden([built for built in inputs if len(built.tokens) <= LONGEST]))
        return [
            float(self._linear("whole", next(hidden).mean(0))[CHECK]) if len(built.tokens) <= LONGEST else None
            for built in inputs
        ]

    def point(self, request: Evidence, function: Signature, turn: Turn, asked: Sequence[str] = ()) -> Pointed | None:
        """Where a request has the values of a function. None if the two are too long to read."""
        if not (read := self._pointing(request, function, turn, asked)):
            return None
        words, pointing, hidden = read
        fit, findings = float(self._linear("whole", hidden.mean(0))[FIT]), []
        if not pointing.slots:
            return Pointed(fit, [])
        scores = self._span_scores(hidden[pointing.words], hidden[pointing.keys])
        starts, ends = np.array([[is_inside_a_word(request.text, edge) for edge in at] for at in words.places]).T
        is_text = np.array([is_free_text(parameter_at(function.parameters, slot.path)) for slot in pointing.slots])
        scores = np.where((starts[:, None] | ends)[..., None] & is_text, NEVER, scores)
        readings = best_readings(scores, [slot.is_list for slot in pointing.slots])
        shares = softmax(np.array([reading.score for reading in readings]))
        for place, slot in enumerate(pointing.slots):
            rivals = [[span for span in reading.spans if span.slot == place] for reading in readings]
            spans = [(words.places[span.first][0], words.places[span.last][1]) for span in rivals[0]]
            span_chance = float(shares @ [other == rivals[0] for other in rivals])
            tokens = [pointing.keys[place], *pointing.choices[place]]
            options = softmax(self._linear("option", hidden[tokens])[:, 0].astype(np.float64))
            best = int(options.argmax())
            option, chance = (
                (slot.constant_option(best - 1), options[best]) if best else (READ, options[0] * span_chance)
            )
            findings.append(Finding(slot, option, float(chance), spans, span_chance, options[1:].tolist()))
        return Pointed(fit, findings)

    def span_scores(self, request: Evidence, function: Signature) -> dict[tuple[str | None, ...], NDArray[np.float64]]:
        """For the path of each slot that it reads: [first word, last word]."""
        if not (read := self._pointing(request, function, "request", ())) or not read[1].slots:
            return {}
        _, pointing, hidden = read
        scores = self._span_scores(hidden[pointing.words], hidden[pointing.keys])
        return {slot.path: scores[..., place] for place, slot in enumerate(pointing.slots)}

    def _pointing(
        self, request: Evidence, function: Signature, turn: Turn, asked: Sequence[str]
    ) -> tuple[Words, Pointing, Floats] | None:
        words = Words.of(request, function)
        pointing = pointing_input(self.pieces, words, function, turn, asked)
        is_readable = len(pointing.input.tokens) <= LONGEST and words.texts
        built = pointing.input
        return (words, pointing, self._remembered(tuple(built.tokens), tuple(built.features))) if is_readable else None

    def _last_layer(self, tokens: tuple[int, ...], features: tuple[tuple[int, int, int], ...]) -> Floats:
        return self._encoder.hidden([self._embedded(tokens, features)])[0]

    def _span_scores(self, words: Floats, keys: Floats) -> NDArray[np.float64]:
        """[first word, last word, slot], against zero for words that are in no span."""
        words, keys = (
            self._linear(name, rows).reshape(len(rows), 3, -1) for name, rows in (("word", words), ("key", keys))
        )
        start, inside, end = np.einsum("wkd,skd->kws", words, keys).astype(np.float64) / POINTER_WIDTH**0.5
        through, length = inside.cumsum(0), np.arange(len(words)) - np.arange(len(words))[:, None]
        by_length = self._heads["lengths"][length.clip(0, LENGTHS - 1), None]
        scores = (start + inside - through)[:, None] + (through + end) + by_length + SPAN_BIAS
        return np.where((length >= 0)[..., None], scores, NEVER)


@dataclass(frozen=True, eq=False)
class Adapted:
    """A checker that `learn` trained further on one app. It holds its whole update, so it outlives the shipped one."""

    base: str
    update: Arrays
    identity: object = None

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.base, self.update, self.identity)


def weights_path(base: str) -> Path:
    return Path(__file__).with_name(f"{base}.safetensors")


def shipped_update(base: str) -> Arrays:
    return Restored(StoredArrays(weights_path(base)))


@cache
def shipped(base: str) -> Checker:
    return Checker(base, shipped_update(base), source_digest(weights_path(base)))
