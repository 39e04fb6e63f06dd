"""More examples from the given ones: each draw swaps some values for others that the parameter can have."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

from fsm_call.encoder.tagger.slots import DERIVED, READ, Slot, choice_words
from fsm_call.encoder.tagger.spans import Span
from fsm_call.encoder.tagger.words import split_words
from fsm_call.signature import Parameter
from fsm_call.training.alignment import Tagged, has_implied_value
from fsm_call.training.inventions import Inventions
from fsm_call.training.phrases import Phrases
from fsm_call.training.speech.sentences import mistyped
from fsm_call.values.identifiers import spaced
from fsm_call.values.names import names_of

# The chance of each change.
_CROSS, _LOWER, _DROP, _SWAP = 0.2, 0.2, 0.03, 0.6
_TYPO, _OTHER_WORD = 0.1, 0.05
_FROM_OTHER_APPS = 0.6  # times the chance of a made-up value
_SHORT_NAME = 0.5  # a person by one of their names
_MANY = 24  # distinct values
_VALUES_A_DESCRIBED = 20  # a description's value comes up about once among so many of the examples'
_FOREIGN, _INVENT, _SPLICE, _STRAY, _NEW_NAME = 0.06, 0.22, 0.1, 0.15, 0.3


class Variations:
    def __init__(
        self,
        examples: Sequence[Tagged],
        slots: Mapping[str, Sequence[Slot]],
        parameters: Mapping[str, Sequence[Parameter]],
        lexicon: Sequence[str],
        phrases: Phrases,
        inventions: Inventions,
        rng: random.Random,
    ) -> None:
        """`lexicon` has words that the encoder knows, to make up values from."""
        self._slots, self._lexicon, self._rng = slots, lexicon, rng
        self._phrases, self._inventions = phrases, inventions
        self._kinds = {name: list(map(Slot.kind_for, slots[name], parameters[name])) for name in slots}
        self._values: dict[tuple[object, ...], list[list[str]]] = defaultdict(list)
        self._holders: dict[tuple[str | None, int], list[Tagged]] = defaultdict(list)
        for example in examples:
            for span in example.spans:
                self._values[self._pool(example, span)].append(example.words[span.first : span.last + 1])
                self._holders[example.function, span.slot].append(example)
        # A slot whose values seldom repeat will meet ones that nobody has seen.
        self._open = {
            key
            for key, values in self._values.items()
            if key[1] == "text" and len({str(v).lower() for v in values}) > min(0.7 * len(values), _MANY)
        }
        texts = {key: values for key, values in self._values.items() if key[1] == "text"}
        self._countries = {key for key, values in texts.items() if inventions.are_countries(values)}
        self._titles = {key for key, values in texts.items() if inventions.are_titles(values)}
        self._open -= self._countries
        # The fewer values it has been shown, the more it needs made-up ones.
        self._invented = {key: _INVENT * (1 + (len({tuple(v) for v in values}) < 150)) for key, values in texts.items()}
        self._names = [value for key, values in self._values.items() if key in self._open for value in values]
        for name, own in slots.items():
            for slot, parameter, kind in zip(own, parameters[name], self._kinds[name], strict=True):
                if slot.kind == "text" and not kind:
                    self._add_described(self._values[slot.path, slot.kind], parameter)

    @staticmethod
    def _add_described(values: list[list[str]], parameter: Parameter) -> None:
        """The values that a description gives after "such as" are often common, and yet in no example."""
        described = [words for text in parameter.examples if (words := split_words(text)[0]) and words not in values]
        values += described * (1 + len(values) // _VALUES_A_DESCRIBED)

    def vary(self, example: Tagged) -> Tagged:
        rng = self._rng
        if example.spans and rng.random() < _CROSS:
            example = self._crossed(example)
        words, spans, options, done = list[str](), [], list(example.options), 0
        for span in example.spans:
            words += self._reworded(example.words[done : span.first])
            value, done = example.words[span.first : span.last + 1], span.last + 1
            if rng.random() < _SWAP and not self._is_constant(example, span):
                value, option = self._swapped(example, span, value)
                options[span.slot] = options[span.slot] if option is None else option
            spans.append(Span(len(words), len(words) + len(value) - 1, span.slot))
            words += value
        words += example.words[done:]
        if len(words) > 1 and not words[-1].isalnum() and done < len(example.words) and rng.random() < 0.3:
            words.pop()
        if rng.random() < _TYPO and len(words[place := rng.randrange(rng.choice([1, len(words)]))]) > 3:
            words[place] = (
                words[place] if any(s.first <= place <= s.last for s in spans) else mistyped(words[place], rng)
            )
        if rng.random() < _LOWER:
            words = [word.lower() for word in words]
        elif not spans and rng.random() < 0.5:  # or capitals alone would tell a command
            words = [
                words[0].capitalize(),
                *(w.capitalize() if rng.random() < 0.1 else w for w in words[1:]),
                *rng.choice(["", "", ".", "?"]),
            ]
        return Tagged(words, example.function, tuple(spans), tuple(options))

    def _reworded(self, words: list[str]) -> list[str]:
        """The words between two values, with one dropped or added. Real requests have unseen words there."""
        words = [word for word in words if self._rng.random() >= _DROP]
        if len(words) > 1 and self._rng.random() < _OTHER_WORD * min(len(words), 4):
            words.insert(self._rng.randrange(1, len(words)), self._inventions.plain_word())
        return words

    def corrected(self, example: Tagged, apology: list[str]) -> Tagged:
        """An example with another value first, which the speaker takes back: at once, or at the end."""
        span = self._rng.choice(example.spans)
        words, value = example.words, example.words[span.first : span.last + 1]
        if (wrong := self._swapped(example, span, value)[0]) == value:
            return example
        rest = words[span.last + 1 :]
        start = [*words[: span.first], *wrong, *(rest if (is_late := self._rng.random() < 0.5) else ()), *apology]
        shift = len(wrong) - len(value) if is_late else len(start) - span.first
        spans = [s if s < span else Span(s.first + shift, s.last + shift, s.slot) for s in example.spans if s != span]
        spans.append(Span(len(start), len(start) + len(value) - 1, span.slot))
        return example._replace(words=[*start, *value, *(() if is_late else rest)], spans=tuple(sorted(spans)))

    def _is_constant(self, example: Tagged, span: Span) -> bool:
        """Whether the example's value is a recurring one, which other words would no longer stand for."""
        slot = self._slots[str(example.function)][span.slot]
        return slot.kind != "choice" and example.options[span.slot] >= slot.constant_option(0)

    def _pool(self, example: Tagged, span: Span) -> tuple[object, ...]:
        """The key of the values that may replace a span: any date for a date, and else those of its parameter."""
        slot, kind = self._slots[str(example.function)][span.slot], self._kinds[str(example.function)][span.slot]
        return (None, kind.sort) if kind and kind.is_moment else (slot.path, slot.kind)

    def _made_up_name(self, value: list[str]) -> list[str]:
        words = self._rng.choices(self._lexicon, k=self._rng.choice([1, 1, len(value), 2]))
        return [word.capitalize() for word in words] if value[0].istitle() or self._rng.random() < 0.3 else words

    def _swapped(self, example: Tagged, span: Span, value: list[str]) -> tuple[list[str], int | None]:
        """Other words for a span, and the slot's option if that changes with them."""
        slot, kind = self._slots[str(example.function)][span.slot], self._kinds[str(example.function)][span.slot]
        rng, key = self._rng, self._pool(example, span)
        if slot.kind == "choice" and not any(map(choice_words, slot.choices[:500])):  # a boolean
            return value, None
        if slot.kind == "choice" and kind and kind.sort == "recurrence":
            return value, None
        if slot.kind == "choice":
            # What isn't listed must not pass for what is, and a list of names may change.
            if not kind and rng.random() < (_NEW_NAME if slot.is_copied or not slot.constants else _STRAY):
                return self._made_up_name(value), DERIVED if slot.constants and not slot.is_list else None
            index = rng.choice([index for index, choice in enumerate(slot.choices[:500]) if choice_words(choice)])
            words = (
                self._phrases.number(slot.choices[index]) if kind else split_words(spaced(str(slot.choices[index])))[0]
            )
            words = words if value[0].istitle() or kind else [word.lower() for word in words]
            if names_of(tuple(map(str, slot.choices[:500]))).are_people and rng.random() < _SHORT_NAME:
                words = rng.choice([words[:1], words[:1], words[-1:]])
            if slot.is_list or not slot.constants:
                return rng.choice([words, rng.choice(self._values[key] or [value])]), None
            return words, slot.constant_option(index)
        if kind and (phrase := self._phrases.of(kind, value, example.options[span.slot] != READ)):
            return phrase, None
        if slot.scales:
            return value, None
        value = rng.choice(self._values[key] or [value])
        if key in self._countries:
            return rng.choice([value, rng.choice(self._inventions.countries)]), None
        if key in self._open:
            if rng.random() < _FROM_OTHER_APPS * self._invented[key] and (
                others := self._inventions.from_other_apps(slot)
            ):
                value = rng.choice(others)
            elif rng.random() < _FOREIGN:
                value = rng.choice(self._names)
            elif rng.random() < self._invented[key]:
                value = self._inventions.like(value, key in self._titles)
            elif rng.random() < _SPLICE:
                other = rng.choice(self._values[key])
                value = value[: rng.randint(1, len(value))] + other[rng.randrange(len(other)) :]
        return value, None

    def _crossed(self, example: Tagged) -> Tagged:
        """An example's words up to one value, and then another example's words after a value of the same slot."""
        cut = self._rng.choice(example.spans)
        other = self._rng.choice(self._holders[example.function, cut.slot] or [example])
        joint = self._rng.choice([span for span in other.spans if span.slot == cut.slot])
        shift = cut.last - joint.last
        spans = [span for span in example.spans if span <= cut]
        spans += [Span(span.first + shift, span.last + shift, span.slot) for span in other.spans if span > joint]
        slots = self._slots[str(example.function)]
        single = [span.slot for span in spans if not slots[span.slot].is_list]
        # An option that rests on words outside the spans may have lost them.
        if len(set(single)) < len(single) or has_implied_value(example) or has_implied_value(other):
            return example
        options = [READ] * len(slots)
        for span in spans:
            options[span.slot] = (example if span <= cut else other).options[span.slot]
        return Tagged(
            example.words[: cut.last + 1] + other.words[joint.last + 1 :],
            example.function,
            tuple(spans),
            tuple(options),
        )
