"""Second opinions on a tagger's function and on its spans. Each errs where the tagger seldom does.

A tagger is trained for minutes, so it forgets rare wordings, and what the encoder knew of words that no example has.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.encoder.checker.network import Adapted
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.cues import Cues
from fsm_call.encoder.tagger.heads import NEVER, SPAN_BIAS, Table
from fsm_call.encoder.tagger.slots import Slot
from fsm_call.encoder.tagger.spans import Span, best_readings
from fsm_call.encoder.tagger.tagging import Scored, Tagger
from fsm_call.encoder.tagger.words import key_of, split_words
from fsm_call.judging.policy import SETTLED
from fsm_call.probability import softmax
from fsm_call.signature import Parameter, Signature
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import parameter_at
from fsm_call.values.linking import is_free_text

_STEM, _LONGEST_GRAM = 5, 3  # letters, and words
_READINGS = 16  # that are scored again
_COSINE, _LISTED = 10.0, 5.0  # logits: for each unit of a cosine, and for words that a description gives as an example
_BY_CHECKER, _BY_CUES = 1 / 3, 0.6  # the weights of those votes
_MOST_LEAD = 4.0  # logits; a tagger knows where a text is much better than whose it is


def stem_of(word: str) -> str:
    return word.lower()[:_STEM]


def grams_of(said: Evidence, is_known: Callable[[str], bool]) -> set[int]:
    """The keys of a text's runs of stems. A date or an amount is only its sort, and unknown words are one gap."""
    sorts: dict[int, str] = {}
    for mention in sorted(said.mentions, key=lambda mention: mention.sort != "amount"):
        if not (mention.is_incidental or mention.is_derived or mention.sort in ("unit", "digits", "datetime")):
            unit = mention.sort == "amount" and mention.readings[0].unit
            sort = "period" if mention.is_period else f"{mention.sort} {unit.dimension}" if unit else mention.sort
            sorts |= dict.fromkeys(range(*mention.span), f"<{sort}>")
    words = [
        sorts.get(start) or (stem_of(word) if is_known(stem_of(word)) else "<gap>")
        for word, (start, _) in zip(*split_words(said.text), strict=True)
        if word[0].isalnum() or start in sorts
    ]
    words = ["<start>", *(word for word, _ in groupby(words)), "<end>"]
    return {key_of(" ".join(words[at : at + n + 1])) for n in range(_LONGEST_GRAM) for at in range(len(words) - n)}


class Votes:
    """The votes of one folder. `training/votes.py` fits its arrays, with functions and slots in the tagger's order.

    `grams` has the keys of the known runs of words, and `by_gram` each one's weights. `by_meaning` and `centres`
    score a request's vector for each function, and `values` has the direction of each parameter's texts. If there are
    `cues`, they are the keys of the known `Cues`, and `by_cue` and `by_vector` have the weights for each parameter.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]], tagger: Tagger, similarity: Similarity) -> None:
        self._tagger, self._similarity = tagger, similarity
        self._rows = {key: row for row, key in enumerate(arrays["grams"].tolist())}
        self._by_gram, self._by_meaning = arrays["by_gram"], arrays["by_meaning"]
        self._centres = dict(zip(tagger.slots, arrays["centres"], strict=True))
        self._values = dict(zip(slot_paths(tagger.slots), arrays["values"].astype(np.float32), strict=True))
        self._columns = {path: column for column, path in enumerate(self._values)}
        self._cues = {key: row for row, key in enumerate(arrays["cues"].tolist())} if "cues" in arrays else {}
        self._by_cue, self._by_vector = arrays.get("by_cue", np.empty(0)), arrays.get("by_vector", np.empty(0))

    def on_functions(self, said: Evidence, scores: Table) -> Table:
        """The functions' scores, averaged with the wording's. If that leaves doubt, the frozen encoder votes too."""
        temperature, keys = self._tagger.temperatures.functions, grams_of(said, lambda s: key_of(s) in self._rows)
        by_wording = self._by_gram[[self._rows[key] for key in keys if key in self._rows]].sum(0, dtype=np.float64)
        voted = (scores / temperature + by_wording) / 2
        if softmax(voted).max() < SETTLED:
            voted += np.einsum("ij,j", self._by_meaning, np.append(self._similarity.embed([said.text])[0], 1))
        # Together they keep their score against "no command".
        shift = np.logaddexp.reduce(scores / temperature) - np.logaddexp.reduce(voted)
        return np.asarray(temperature * (voted + shift))

    def is_typical(self, said: Evidence, name: str) -> bool | None:
        """Whether a request is as near to a function's examples as most of those are. None if they can't tell."""
        if (centre := self._centres.get(name)) is None or not centre.any():
            return None
        return bool(np.einsum("j,j", centre, np.append(self._similarity.embed([said.text])[0], 1)) >= 0)

    def on_spans(self, said: Evidence, scored: Scored, function: Signature, adapted: Adapted | None) -> Scored:
        """Doubtful readings, made anew from their spans. Each text may go to any parameter that takes one."""
        readings, slots = scored.readings[:_READINGS], self._tagger.slots[scored.name]
        if softmax(np.array([reading.score for reading in readings]) / self._tagger.temperatures.spans)[0] >= SETTLED:
            return scored
        parameters = {
            place: parameter_at(function.parameters, slot.path)
            for place, slot in enumerate(slots)
            if takes_free_text(slot, function)
        }
        texts = list(parameters)
        scores = _with_other_slots({span for reading in readings for span in reading.spans}, scored.spans, texts)
        pointed = adapted.checker.span_scores(said, function) if adapted else {}
        gains, voted = self._by_texts(scores, scored, parameters, slots), np.full(scored.spans.shape, NEVER)
        cues = Cues(split_words(scored.text)[0], self._similarity.encoder) if self._cues else None
        for span, score in scores.items():
            path = slots[span.slot].path
            score += _BY_CHECKER * (pointed[path][span[:2]] - score) if path in pointed else 0.0
            score += _BY_CUES * self._by_cues(cues, span, self._columns[path]) if cues and span.slot in texts else 0.0
            voted[span] = score + gains.get(span, 0.0)
        return scored._replace(readings=best_readings(voted, [slot.is_list for slot in slots]))

    def _by_cues(self, cues: Cues, span: Span, column: int) -> float:
        rows = [self._cues[key] for key in cues.keys(span.first, span.last) if key in self._cues]
        by_vector = cues.vector(span.first, span.last) @ self._by_vector[:, column]
        return float(self._by_cue[rows, column].sum(dtype=np.float64) + by_vector + SPAN_BIAS)

    def _by_texts(
        self, spans: Collection[Span], scored: Scored, parameters: Mapping[int, Parameter], slots: Sequence[Slot]
    ) -> dict[Span, float]:
        """How much more each span's words are like its own slot's description and values than like the others'."""
        texts = {
            span: scored.text[scored.places[span.first][0] : scored.places[span.last][1]]
            for span in spans
            if span.slot in parameters
        }
        if not texts:
            return {}
        described = [f"{spaced(slots[place].parameter)}: {p.description}" for place, p in parameters.items()]
        meanings = self._similarity.embed_descriptions(described)
        values = (self._values[slots[place].path] for place in parameters)
        typical = [meaning + (own if own.any() else meaning) for meaning, own in zip(meanings, values, strict=True)]
        votes = _COSINE * np.einsum("id,jd->ij", self._similarity.embed(list(texts.values())), typical)
        votes -= (votes.max(1, keepdims=True) + votes.mean(1, keepdims=True)) / 2
        columns = list(parameters)
        return {
            span: float(row[columns.index(span.slot)]) + _LISTED * (text.lower() in parameters[span.slot].examples)
            for (span, text), row in zip(texts.items(), votes, strict=True)
        }


def _with_other_slots(spans: Collection[Span], table: Table, texts: Sequence[int]) -> dict[Span, float]:
    """The tagger's score for each span, and for the words of each text in the other slots that take one."""
    scores = {span: float(table[span]) for span in spans}
    for first, last in {span[:2] for span in spans if span.slot in texts}:
        own = table[first, last]
        least = own[texts].max() - _MOST_LEAD
        scores |= {Span(first, last, slot): max(own[slot], least) for slot in texts if own[slot] > NEVER}
    return scores


def takes_free_text(slot: Slot, function: Signature) -> bool:
    return slot.kind == "text" and is_free_text(parameter_at(function.parameters, slot.path))


def slot_paths(slots: Mapping[str, Sequence[Slot]]) -> list[tuple[str | None, ...]]:
    """Parameters of one name share their values."""
    return list(dict.fromkeys(slot.path for listed in slots.values() for slot in listed))
