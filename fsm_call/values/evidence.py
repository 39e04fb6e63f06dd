"""Find a value in a text, in any script and letter case."""

import unicodedata
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import regex

from fsm_call.proposal import Span
from fsm_call.values.units import UNITS, Unit

# These scripts have no spaces between words, or join particles to them, so a value may end anywhere.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_INSIDE_A_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{2}}|\d\d|.\p{{M}}")
_AMOUNT = regex.compile(
    r"((?:(?<!\w)[-−])?(?:\d{1,40}(?:,\d{3}(?!\d))*(?:\.\d{1,40})?|(?<!\w)\.\d{1,40})(?:[eE][-+]?\d{1,2}(?!\d))?)"
    r"(?=[ -]?(?:degrees |° ?)?(%|\p{L}+)|)"
)
_ROUNDING = 0.005  # a converted amount may be off by this share


class Amount(NamedTuple):
    number: Fraction
    word: str  # that follows it, which may be its unit
    span: Span

    def readings(self, unit: Unit | None) -> list[float]:
        """What it is for a parameter in this unit."""
        stated = UNITS.get(self.word.lower())
        if stated and unit and stated.dimension == unit.dimension:
            return [float(stated.convert(self.number, unit))]
        return [float(self.number), *([float(self.number / 100)] if self.word in ("%", "percent") else [])]

    def gives(self, value: float, unit: Unit | None) -> bool:
        return any(
            reading == value or (reading != float(self.number) and abs(reading - value) <= _ROUNDING * abs(reading))
            for reading in self.readings(unit)
        )


def folded(text: str) -> str:
    """Without the differences that a reader overlooks: case, width, and how accents are encoded."""
    return unicodedata.normalize("NFKD", text.casefold()).replace("’", "'")


class Evidence:
    def __init__(self, text: str) -> None:
        self._text = text
        self._folded = folded(text)

    @cached_property
    def amounts(self) -> list[Amount]:
        return [
            Amount(Fraction(found[1].replace(",", "").replace("−", "-")), found[2] or "", found.span(1))
            for found in _AMOUNT.finditer(self._text)
        ]

    def find(self, value: object, unit: Unit | None = None) -> Span | None:
        """Where the text has this string as whole words, or this number."""
        if isinstance(value, str):
            return self._find_words(folded(value).strip(" .!?") or value)
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300:
            return next((amount.span for amount in self.amounts if amount.gives(float(value), unit)), None)
        return None

    def _find_words(self, words: str) -> Span | None:
        start = self._folded.find(words) if words else -1
        while start >= 0:
            end = start + len(words)
            if not any(edge and _INSIDE_A_WORD.match(self._folded, edge - 1) for edge in (start, end)):
                return (start, end) if self._text.isascii() else (self._origins[start], self._origins[end - 1] + 1)
            start = self._folded.find(words, start + 1)
        return None

    @cached_property
    def _origins(self) -> list[int]:
        """For each folded character, its place in the text."""
        return [place for place, character in enumerate(self._text) for _ in folded(character)]
