"""What a text offers for a parameter, and where it has a given value."""

import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import regex

from fsm_call.compiler.schema.parameters import Parameter
from fsm_call.proposal import Span
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import Kind, kind_of, may_take, spell_moment
from fsm_call.values.numbers import Amount
from fsm_call.values.reader import Mention, read
from fsm_call.values.setting import Setting
from fsm_call.values.units import CENT, DOLLAR, MONTH, PERCENT, SECOND, YEAR

# These scripts have no spaces between words, or join particles to them, so a value may end anywhere.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_INSIDE_A_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{2}}|\d\d|.\p{{M}}")
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN")
_ROUNDING = 0.005  # a converted amount may be off by this share


class Source(NamedTuple):
    """A value, and the words that give it."""

    value: Any
    span: Span
    is_ambiguous: bool = False  # they may mean another value too
    is_incidental: bool = False  # they are a piece of something else
    is_converted: bool = False  # from another unit


def folded(text: str) -> str:
    """Without the differences that a reader overlooks: case, width, and how accents are encoded."""
    return unicodedata.normalize("NFKD", text.casefold()).replace("’", "'")


class Evidence:
    def __init__(self, text: str, setting: Setting, is_one_value: bool = False) -> None:
        self.text, self.setting = text, setting
        self._is_one_value = is_one_value
        self._folded = folded(text)

    @cached_property
    def mentions(self) -> tuple[Mention, ...]:
        return read(self.text, self.setting, self._is_one_value)

    def sources(self, parameter: Parameter, kind: Kind | None = None) -> list[Source]:
        """Each reading of each mention that the parameter can take, in the order of the text."""
        found, kind = list[Source](), kind or kind_of(parameter)
        for mention in self.mentions if kind else ():
            assert kind
            options = [
                option for reading in mention.readings for option in self._values(mention, reading, kind, parameter)
            ]
            options = list(dict.fromkeys(option for option in options if may_take(parameter, option[0])))
            is_ambiguous = mention.is_vague or len({value for value, _ in options if not _is_share(value, mention)}) > 1
            found += [
                Source(value, mention.span, is_ambiguous, mention.is_incidental, changed) for value, changed in options
            ]
        return found

    def _values(self, mention: Mention, reading: Any, kind: Kind, parameter: Parameter) -> Iterator[tuple[Any, bool]]:
        """Each with whether it was converted."""
        if kind.is_moment and mention.sort == kind.sort:
            yield spell_moment(reading, kind.template, self.setting.now), False
        elif kind.sort == mention.sort == "digits":
            yield reading, False
        elif kind.sort == "currency" and mention.sort == "unit" and reading.is_money:
            home = self.setting.conventions.currency
            codes = (
                [reading.dimension]
                if reading != DOLLAR
                else [home]
                if home in _DOLLARS and home in parameter.choices
                else _DOLLARS
            )
            yield from ((code, False) for code in codes)
        elif (
            kind.sort == "duration"
            and mention.sort == "amount"
            and reading.unit
            and reading.unit.dimension == SECOND.dimension
        ):
            yield _iso_duration(reading), True
        elif kind.sort == "number" and mention.sort == "amount":
            # As money, "twelve fifty" is only 12.50. Of the pound's two meanings, the parameter's holds.
            fitting = [
                other
                for other in mention.readings
                if other.unit and kind.unit and other.unit.dimension == kind.unit.dimension
            ]
            if (reading in fitting or not fitting) and not (
                kind.is_money and reading.is_pair and reading != mention.readings[0]
            ):
                yield from _in_unit(reading, kind, parameter)

    def find(self, value: Any, parameter: Parameter | None = None) -> Source | None:
        """The words that give this string or number. A string may also stand there as it is, in any letter case."""
        sources = self.sources(parameter) if parameter else []
        found = [source for source in sources if source.value == value or _is_rounded(value, source)]
        if found:
            return min(found, key=lambda source: (source.is_incidental, source.is_ambiguous))
        if isinstance(value, str):
            spellings = (value, spaced(value)) if parameter and parameter.choices else (value,)
            span = next(
                filter(None, (self._find_words(folded(words).strip(" .!?") or words) for words in spellings)), None
            )
        else:  # the digits of "d6", or a number for a parameter of any type; not those of "-5" or "2 hours"
            span = self._find_words(str(int(value) if abs(value) < 1e20 and value == int(value) else value))
            amounts = [
                mention
                for mention in self.mentions
                if mention.sort == "amount" and span and mention.span[0] <= span[0] < mention.span[1]
            ]
            is_typed = parameter and kind_of(parameter)
            span = (
                span
                if not amounts or not is_typed and any(a.readings[0] == value for m in amounts for a in m.readings)
                else None
            )
        return span and Source(value, span)

    def _find_words(self, words: str) -> Span | None:
        start = self._folded.find(words) if words else -1
        while start >= 0:
            end = start + len(words)
            if not any(edge and _INSIDE_A_WORD.match(self._folded, edge - 1) for edge in (start, end)):
                return (start, end) if self.text.isascii() else (self._origins[start], self._origins[end - 1] + 1)
            start = self._folded.find(words, start + 1)
        return None

    @cached_property
    def _origins(self) -> list[int]:
        """For each folded character, its place in the text."""
        return [place for place, character in enumerate(self.text) for _ in folded(character)]


def _in_unit(amount: Amount, kind: Kind, parameter: Parameter) -> Iterator[tuple[int | float, bool]]:
    (number,), stated, wanted = amount.readings, amount.unit, kind.unit
    if stated and wanted and stated != wanted and stated.dimension == wanted.dimension:
        converted = stated.convert(number, wanted)
        if wanted in (MONTH, YEAR) and amount.months:
            converted = Fraction(amount.months, 12 if wanted == YEAR else 1)
        is_rounded = stated.dimension != SECOND.dimension and not parameter.may_take(as_json(converted))
        yield round(converted) if is_rounded else as_json(converted), True
    elif stated and stated.is_money and (stated == CENT) != (wanted == CENT):
        yield as_json(number / 100 if stated == CENT else number * 100), True
    else:
        yield as_json(number), False
        if stated == PERCENT and wanted != PERCENT:
            yield as_json(number / 100), False


def as_json(number: Fraction) -> int | float:
    return (
        int(number)
        if number.denominator == 1
        else float(f"{float(number):.15g}" if 10**15 % number.denominator == 0 else f"{float(number):.6g}")
    )


def _is_share(value: Any, mention: Mention) -> bool:
    """40% as 0.4 is another spelling of it, and no other meaning."""
    amount = mention.readings[0]
    return mention.sort == "amount" and amount.unit == PERCENT and value == as_json(amount.readings[0] / 100)


def _is_rounded(value: Any, source: Source) -> bool:
    is_inexact = isinstance(source.value, float) and isinstance(value, int | float) and abs(value) < 1e300
    return is_inexact and source.is_converted and abs(source.value - value) <= _ROUNDING * abs(source.value)


def _iso_duration(amount: Amount) -> str:
    """RFC 3339 allows no gaps, so an hour and five seconds is PT1H0M5S."""
    assert amount.unit
    minutes, seconds = divmod(round(abs(amount.readings[0]) * amount.unit.size), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    clock = regex.sub(r"^(0[HM])+|(?<=[HM])(0[MS])+$", "", f"{hours}H{minutes}M{seconds}S")
    return f"P{days}D" + f"T{clock}" * (clock != "0S") if days else f"PT{clock}"
