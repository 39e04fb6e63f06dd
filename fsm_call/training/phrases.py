"""Other dates, times, durations and numbers to put in an example's place, in the examples' language."""

import random
from typing import Any

from babel import Locale

from fsm_call.encoder.tagger.words import split_words
from fsm_call.values.kinds import Kind
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.units import SECOND


class Phrases:
    def __init__(self, language: str, rng: random.Random) -> None:
        self._table, self._rng, self._cldr = lexicon_of(language).language, rng, Locale.parse(language)
        self._words = {whole.number: words.split(",")[0] for words, whole in self._table.words["whole"].items()}

    def number(self, value: Any) -> list[str]:
        """A number as words of a request: in digits, or spelled out."""
        return split_words(self._words[value] if value in self._words and self._rng.random() < 0.5 else str(value))[0]

    def of(self, kind: Kind, value: list[str], keeps_unit: bool) -> list[str] | None:
        """Other words for a value of this kind. None leaves it to the other examples' values."""
        rng, is_span_of_time = (
            self._rng,
            kind.sort == "duration" or bool(kind.unit and kind.unit.dimension == SECOND.dimension),
        )
        if rng.random() < 0.4 and not keeps_unit:
            return None
        if kind.is_moment or (kind.sort in ("recurrence", "duration") and not keeps_unit):
            has_zone = kind.sort in ("time", "datetime") and rng.random() < 0.06
            return split_words(f"{self.text_of(kind.sort)} {self.text_of('zone') if has_zone else ''}")[0]
        has_unit = any(word.isalpha() for word in value[1:])
        if is_span_of_time and has_unit and not keeps_unit and rng.random() < 0.6:
            return split_words(self.text_of("duration"))[0]
        digits = [place for place, word in enumerate(value) if word.isdecimal()]
        if kind.sort != "number" or len(digits) != 1:
            return None
        number = self.number(rng.randrange(1, 10 ** min(len(value[digits[0]]), 8)))
        number += [".", rng.choice(["5", "25"])] * (number[0].isdecimal() and rng.random() < 0.1)
        return [*value[: digits[0]], *number, *value[digits[0] + 1 :]]

    def text_of(self, sort: str, noun: str = "") -> str:
        """A phrase of one of the sorts in the language's table, or a date with a time. `noun` is what a list holds."""
        rng = self._rng
        if sort == "datetime":
            joint = rng.choice([" ", f" {self._table.links['at'].split(',')[0]} "])
            day, time = self.text_of("date"), self.text_of("time")
            return day + joint + time if rng.random() < 0.8 else f"{time} {day}"
        fields = {
            "n": rng.randint(2, 9),
            "day": rng.randint(4, 20),
            "hour": rng.randint(1, 11),
            "minute": rng.choice([10, 15, 20, 30, 45]),
            "month": self._cldr.months["format"]["wide"][rng.randint(1, 12)],
            "noun": noun,
            "weekday": self._cldr.days["format"]["wide"][rng.randrange(7)],
        }
        return rng.choice(self._table.phrases[sort].split(", ")).format(**fields)
