"""Answers to a question about a call, and corrections of it, made from the examples."""

import random
from collections.abc import Callable, Mapping, Sequence

from fsm_call.encoder.tagger.slots import READ, Slot
from fsm_call.encoder.tagger.spans import Span
from fsm_call.encoder.tagger.tagging import question_words
from fsm_call.encoder.tagger.words import split_words
from fsm_call.training.alignment import Tagged
from fsm_call.training.speech.sentences import Sentences
from fsm_call.values.identifiers import spaced

# The chance of each kind of reply.
_OTHER_REQUEST, _NO_ANSWER, _CORRECTION, _WHOLE = 0.1, 0.06, 0.22, 0.25


class Replies:
    def __init__(self, slots: Mapping[str, Sequence[Slot]], sentences: Sentences, rng: random.Random) -> None:
        self._slots, self._sentences, self._rng = slots, sentences, rng

    def draw(self, command: Callable[[], Tagged], declined: Callable[[], Tagged]) -> Tagged:
        """A reply after the words for its question. `command` and `declined` give varied examples."""
        rng = self._rng
        example = next((drawn for drawn in (command() for _ in range(8)) if drawn.spans), None) or command()
        function, kind = str(example.function), rng.random()
        names = list(dict.fromkeys(slot.parameter for slot in self._slots[function]))
        if kind < _OTHER_REQUEST + _NO_ANSWER or not example.spans:
            other = command() if kind < _OTHER_REQUEST else declined()
            return self._after(function, rng.sample(names, min(rng.randint(0, 2), len(names))), other)
        is_correction = rng.random() < _CORRECTION
        reply = example if rng.random() < _WHOLE else self._pieces(example, is_correction)
        given = list(dict.fromkeys(self._slots[function][span.slot].parameter for span in reply.spans))
        asked = [] if is_correction else rng.sample(given, min(rng.choice([1, 2, 3, 3]), len(given)))
        asked += [rng.choice(names)] * (bool(asked) and rng.random() < 0.1)  # a reply may pass a question over
        return self._after(function, list(dict.fromkeys(asked)), reply)

    def _pieces(self, example: Tagged, is_correction: bool) -> Tagged:
        """Some of its values, each with a few of the words around it, or in a frame of its own."""
        rng, slots = self._rng, self._slots[str(example.function)]
        kept = rng.sample(example.spans, min(rng.choice([1, 1, 2, 3]), len(example.spans)))
        kept = sorted(kept) if rng.random() < 0.5 else kept
        words, spans, options = self._words("correction" if is_correction else "opening"), [], [READ] * len(slots)
        for number, span in enumerate(kept):
            earliest = max((other.last + 1 for other in example.spans if other < span), default=0)
            latest = min((other.first for other in example.spans if other > span), default=len(example.words))
            before = example.words[
                max(
                    span.first - rng.choice([0, 1, 1, 2, 3, 5] if len(kept) == 1 else [1, 1, 2, 3, 5]), earliest
                ) : span.first
            ]
            if rng.random() < 0.12:  # "the city is ..."
                before = self._words("naming", spaced(slots[span.slot].parameter))
            words += [*(self._words("joint") if number else ()), *before]
            value = example.words[span.first : span.last + 1]
            after = example.words[span.last + 1 : min(span.last + 1 + rng.choice([0, 0, 1, 2]), latest)]
            has_unit = slots[span.slot].kind == "number" and len(value) == 2 and value[1].isalpha()
            if has_unit and value[0].isdecimal() and example.options[span.slot] == READ and rng.random() < 0.5:
                value, after = value[:1], []  # the question or the last call already has the unit
            spans.append(Span(len(words), len(words) + len(value) - 1, span.slot))
            words += [*value, *after]
            options[span.slot] = example.options[span.slot]
        # The words that were kept may or may not imply a value that has no span.
        options = [
            -1 if option != READ and all(s.slot != place for s in example.spans) else options[place]
            for place, option in enumerate(example.options)
        ]
        return Tagged(words + self._words("closing"), example.function, tuple(spans), tuple(options))

    def _words(self, part: str, name: str = "") -> list[str]:
        return split_words(self._sentences.of_reply(part, name))[0]

    def _after(self, function: str, asked: Sequence[str], reply: Tagged) -> Tagged:
        question = question_words(function, asked)
        spans = tuple(Span(span.first + len(question), span.last + len(question), span.slot) for span in reply.spans)
        return reply._replace(words=[*question, *reply.words], spans=spans)
