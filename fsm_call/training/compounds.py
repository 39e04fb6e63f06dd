"""Training sentences with the phrases that fill more than one value: periods, lengths, and "all except"."""

import random
from collections.abc import Mapping, Sequence

from fsm_call.encoder.tagger.slots import READ, Slot
from fsm_call.encoder.tagger.spans import Span
from fsm_call.encoder.tagger.words import split_words
from fsm_call.signature import Signature
from fsm_call.training.alignment import Tagged
from fsm_call.training.phrases import Phrases
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of, kind_of
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.roles import role_of

# The chance of each change, where a sentence allows it.
_PERIOD, _END_TIME, _LENGTH, _ALL, _EXCEPT = 0.45, 0.5, 0.2, 0.06, 0.08


def spliced(example: Tagged, first: int, last: int, words: list[str], own: Sequence[Span]) -> Tagged:
    """With other words in place of some. `own` are the new words' spans, counted from the first of them."""
    shift = len(words) - (last + 1 - first)
    spans = [span for span in example.spans if span.last < first]
    spans += [Span(first + span.first, first + span.last, span.slot) for span in own]
    spans += [Span(span.first + shift, span.last + shift, span.slot) for span in example.spans if span.first > last]
    return example._replace(words=[*example.words[:first], *words, *example.words[last + 1 :]], spans=tuple(spans))


class Compounds:
    def __init__(
        self, functions: Mapping[str, Signature], slots: Mapping[str, Sequence[Slot]], language: str, rng: random.Random
    ) -> None:
        self._functions, self._slots, self._rng = functions, slots, rng
        self._phrases, self._links = Phrases(language, rng), lexicon_of(language).language.links

    def vary(self, example: Tagged) -> Tagged:
        if not (example.function and example.spans):
            return example
        slots, parameters = self._slots[example.function], self._functions[example.function].parameters
        for span, following in zip(example.spans, (*example.spans[1:], None), strict=True):
            parameter = field_of(parameters, slots[span.slot].parameter)
            is_pair = following and role_of(parameter)[:2] == ("start", slots[following.slot].parameter)
            if (
                following
                and is_pair
                and following.first - span.last <= 3
                and (kind := kind_of(parameter))
                and kind.is_moment
            ):
                return self._pair(example, span, following, kind.sort)
            is_listed = parameter.items and parameter.names and example.options[span.slot] == READ
            if is_listed and (varied := self._list(example, span.slot, spaced(parameter.name).lower())) is not example:
                return varied
        return example

    def _words(self, sort: str, noun: str = "") -> list[str]:
        return split_words(self._phrases.text_of(sort, noun))[0]

    def _pair(self, example: Tagged, start: Span, end: Span, sort: str) -> Tagged:
        """A period is tagged as the start alone, and code gives the end. A length is tagged as the end."""
        rng, opener = self._rng, example.words[start.first - 1].lower() if start.first else ""
        has_opener = opener in f"{self._links['from']}, {self._links['between']}".split(", ")
        if sort == "date" and rng.random() < _PERIOD:
            lead = [rng.choice([self._links["in"], self._links["for"]]).split(",")[0]] if rng.random() < 0.4 else []
            words = [*lead, *self._words("period")]
            return spliced(
                example, start.first - has_opener, end.last, words, [Span(len(lead), len(words) - 1, start.slot)]
            )
        if rng.random() < _LENGTH:
            lead, words = [self._links["for"].split(",")[0]], self._words("duration")
        elif sort == "datetime" and rng.random() < _END_TIME:
            lead, words = split_words(rng.choice(["-", *self._links["until"].split(", ")[:3]]))[0], self._words("time")
        else:
            return example
        return spliced(
            example, start.last + 1, end.last, lead + words, [Span(len(lead), len(lead + words) - 1, end.slot)]
        )

    def _list(self, example: Tagged, slot: int, noun: str) -> Tagged:
        """ "All" is tagged as an item. After "all except", the names are tagged, and code takes the others."""
        own = [span for span in example.spans if span.slot == slot]
        first, last = own[0].first, own[-1].last
        if any(first <= span.first <= last for span in example.spans if span.slot != slot):
            return example
        first -= first > 0 and example.words[first - 1].lower() in self._links["the"].split(", ")
        if self._rng.random() < _ALL:
            return spliced(example, first, last, words := self._words("all", noun), [Span(0, len(words) - 1, slot)])
        return (
            spliced(example, first, first - 1, self._words("except", noun), [])
            if self._rng.random() < _EXCEPT
            else example
        )
