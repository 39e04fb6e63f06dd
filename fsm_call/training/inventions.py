"""Made-up values, so that the tagger goes by a value's place and shape, and not by the few that it was shown."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from babel import Locale

from fsm_call.encoder.examples import off_topic_requests
from fsm_call.encoder.tagger.slots import Slot
from fsm_call.encoder.tagger.words import split_words
from fsm_call.training.checker.corpus import FOLDER, read_corpus
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.linking import is_free_text

Words = list[str]
_ENOUGH = 20  # values, to vary a parameter by


@cache
def _corpus_values(language: str) -> dict[str, list[Words]]:
    """The free texts of the corpus, by the last word of their parameter's name."""
    found = defaultdict(list)
    for item in (item for app in read_corpus(sorted(FOLDER.glob(f"{language}-*.txt"))) for item in app.requests):
        for key, argument in item.proposal.arguments.items() if item.is_right else ():
            if argument.span and argument.source == "tagger" and is_free_text(field_of(item.function.parameters, key)):
                found[spaced(key).lower().split()[-1]].append(split_words(item.text[slice(*argument.span)])[0])
    return {key: values for key, values in found.items() if len(values) >= _ENOUGH}


class Inventions:
    def __init__(self, lexicon: Sequence[str], language: str, rng: random.Random) -> None:
        """`lexicon` has words that the encoder knows."""
        self._lexicon, self._rng, self._common = lexicon, rng, lexicon_of(language).common_words
        self._language = language
        self._texts = [[word for word in split_words(text)[0] if word.isalpha()] for text in off_topic_requests()]
        self._plain = [word for word, _ in Counter(w.lower() for text in self._texts for w in text).most_common(900)]
        names = (
            name for code, name in Locale.parse(language).territories.items() if code.isalpha() and "(" not in name
        )
        self.countries = [split_words(name)[0] for name in names]

    def from_other_apps(self, slot: Slot) -> list[Words]:
        """The values that parameters of this name have in the checker's corpus."""
        return _corpus_values(self._language).get(spaced(slot.parameter).lower().split()[-1], [])

    def are_countries(self, values: Sequence[Words]) -> bool:
        known = {" ".join(words).lower() for words in self.countries}
        return len(values) >= 4 and sum(" ".join(value).lower() in known for value in values) > 0.7 * len(values)

    def are_titles(self, values: Sequence[Words]) -> bool:
        """Whether these values are titles, which have small words in them as names seldom do."""
        return sum(any(word.lower() in self._common for word in value[1:]) for value in values) > 0.12 * len(values)

    def plain_word(self) -> str:
        return self._rng.choice(self._plain if self._rng.random() < 0.6 else self._lexicon)

    def word(self) -> str:
        """A word that the encoder knows, or a rare name, which it gets in several pieces."""
        first, second = self._rng.choices(self._lexicon, k=2)
        return (
            first
            if self._rng.random() < 0.55
            else first[: self._rng.randint(2, 5)] + second[-self._rng.randint(2, 4) :]
        )

    def like(self, value: Words, is_title: bool) -> Words:
        """A made-up value of the same shape and letter case, or now and then an identifier such as "kit-relay-2"."""
        rng = self._rng
        if len(value) <= 3 and value[0].islower() and not is_title and rng.random() < 0.25:
            parts = [
                self.word(),
                *rng.choices([self.word(), self.plain_word(), str(rng.randrange(40))], k=rng.randint(1, 2)),
            ]
            joint = [rng.choice("--_")] if rng.random() < 0.7 else []
            return [word for part in parts for word in (*joint, part)][len(joint) :]
        if is_title and rng.random() < 0.5:
            start = rng.randrange(max(len(text := rng.choice(self._texts)) - 1, 1))
            words = [self.word() if rng.random() < 0.3 else w for w in text[start : start + rng.randint(1, 6)]] or value
            if value[0].islower():
                return [word.lower() for word in words]
            return [
                w.lower() if n and w.lower() in self._common and rng.random() < 0.6 else w.capitalize()
                for n, w in enumerate(words)
            ]
        made_up = []
        for word in value:
            if word.isalpha() and word.isupper() and len(word) <= 3:  # an abbreviation
                made_up.append(self.word()[: len(word)].upper())
            elif word.isalpha() and (len(value) == 1 or rng.random() < 0.6):
                made_up.append(self.word().capitalize() if word[0].isupper() else self.word())
            else:
                made_up.append(word)
        return made_up
