"""Between a parameter's values and the words for them."""

import math
import random
from typing import Any

from fsm_call.encoder.tagger.slots import Unreadable, choice_words, folded, names_choice
from fsm_call.signature import Parameter
from fsm_call.training.phrases import Phrases
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import kind_of, may_take
from fsm_call.values.roles import role_of
from fsm_call.values.setting import Place

NOW = "2031-03-12T09:00"  # when every drawn sentence is said
_TRIES = 60


class Wording:
    def __init__(self, language: str, rng: random.Random) -> None:
        self.phrases, self.setting, self._rng = Phrases(language, rng), Place("UTC", language).at(NOW), rng
        self.language = language
        self.lexicon = ["alpha", "river", "table", "morgan", "yellow"]  # training gives the encoder's own words

    def value_of(self, text: str, parameter: Parameter) -> Any:
        """What the words mean by themselves."""
        kind, words = kind_of(parameter), folded(text)
        if listed := [choice for choice in parameter.choices if choice == text or names_choice(words, choice)]:
            return listed[0]
        if kind and not kind.is_loose and not (kind.sort == "recurrence" and "FREQ=" in text):
            sources = Evidence(text, self.setting, is_one_value=True).sources(parameter)
            if sources := [source for source in sources if not source.is_incidental] or sources:
                return sources[0].value
        if (
            "string" in parameter.types
            and not parameter.choices
            and not (kind and kind.is_moment and not kind.is_loose)
        ):
            return text
        raise Unreadable

    def draw(self, parameter: Parameter) -> tuple[str, Any]:
        """Some words and their value, going by the schema alone."""
        if worded := [choice for choice in parameter.choices if choice_words(choice)]:
            choice = self._rng.choice(worded)
            return (spaced(choice) if isinstance(choice, str) else " ".join(self.phrases.number(choice))), choice
        for _ in range(_TRIES * (not parameter.choices)):
            text = self._words_for(parameter)
            try:
                if may_take(parameter, value := self.value_of(text, parameter)):
                    return text, value
            except Unreadable:
                continue
        raise Unreadable

    def _words_for(self, parameter: Parameter) -> str:
        rng, kind = self._rng, kind_of(parameter)
        if kind and (kind.is_moment or kind.sort in ("duration", "recurrence")):
            return self.phrases.text_of(kind.sort)
        if kind and kind.sort == "digits":
            return "".join(rng.choices("0123456789", k=rng.randint(3, 11)))
        if not parameter.is_numeric:
            words = rng.choices(self.lexicon, k=rng.choice([1, 1, 2, 2, 3]))
            return " ".join(map(str.capitalize, words) if rng.random() < 0.4 else words)
        number = rng.choice([rng.randint(1, 12), rng.randint(1, 100), round(math.exp(rng.uniform(0, 9)))])
        if role_of(parameter).measure == "signed change":  # its sign is in the template's words
            number = rng.choice([rng.randint(1, 5), number])
        if not parameter.may_take(number):  # its range may be far from the usual numbers
            bounds = [bound for shape in parameter.numbers for bound in (shape.low, shape.high) if bound]
            number = int(rng.choice(bounds).value) + rng.randint(-12, 12) if bounds else number
        return " ".join(self.phrases.number(number))
