"""What a text offers for a parameter, and where it has a given value."""

import unicodedata
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import regex

from fsm_call.proposal import Argument, Origin, Span
from fsm_call.signature import Parameter
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import Kind, kind_of, may_take, spell_moment
from fsm_call.values.lexicon import language_of, lexicon_of
from fsm_call.values.mentions import Mention
from fsm_call.values.names import names_of
from fsm_call.values.numbers import Amount
from fsm_call.values.reader import read
from fsm_call.values.recurrences import Recurrence
from fsm_call.values.roles import Role, role_of
from fsm_call.values.setting import Setting
from fsm_call.values.surroundings import Surroundings
from fsm_call.values.units import CENT, DAY, DOLLAR, MONTH, PERCENT, SECOND, WEEK, YEAR, Unit
from fsm_call.values.words import tokens_of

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
    mention: Mention | None = None  # None for words that spell the value as it is
    rivals: tuple[Any, ...] = ()  # every value that its words may mean

    @property
    def is_derived(self) -> bool:
        return bool(self.mention and self.mention.is_derived)

    @property
    def borrows(self) -> tuple[Span, ...]:
        return self.mention.borrows if self.mention else ()

    def argument(self, probability: float, origin: Origin) -> Argument:
        found = Argument(self.value, probability, origin, self.span, is_ambiguous=self.is_ambiguous)
        return found._replace(borrows=self.borrows, half=self.mention and self.mention.half, rivals=self.rivals)


def folded(text: str) -> str:
    """Without the differences that a reader overlooks: case, width, and how accents are encoded."""
    return unicodedata.normalize("NFKD", text.casefold()).replace("’", "'")


class Evidence:
    def __init__(self, text: str, setting: Setting, is_one_value: bool = False, language: str | None = None) -> None:
        self.text, self.setting = text, setting
        self._is_one_value, self._language = is_one_value, language
        self._folded = folded(text)

    @cached_property
    def language(self) -> str:
        return self._language or language_of(tokens_of(self.text), self.setting.conventions.language)

    @cached_property
    def mentions(self) -> tuple[Mention, ...]:
        return read(self.text, self.setting, self._is_one_value, self.language)

    @cached_property
    def surroundings(self) -> Surroundings:
        return Surroundings(tokens_of(self.text), lexicon_of(self.language).language)

    def without(self, spans: Iterable[Span]) -> "Evidence":
        """The same text with some words struck out, such as a title. The others keep their places."""
        text = self.text
        for start, end in spans:
            text = text[:start] + "x" * (end - start) + text[end:]
        return self if text == self.text else Evidence(text, self.setting, self._is_one_value, self.language)

    def alone(self, span: Span) -> "Evidence":
        """Just these words, as one value."""
        return Evidence(" " * span[0] + self.text[slice(*span)], self.setting, True, self.language)

    def sources(self, parameter: Parameter, kind: Kind | None = None) -> list[Source]:
        """Each reading of each mention that the parameter can take, in the order of the text."""
        if not (kind := kind or kind_of(parameter) or frequency_kind(parameter)):
            return []
        found, role, mentions = list[Source](), role_of(parameter), self.mentions
        if kind.is_moment and role.tense and any(mention.sort == "date" for mention in mentions):
            mentions = read(self.text, self.setting, self._is_one_value, self.language, role.tense)
        for mention in (mention for mention in mentions if _suits(mention, kind, role)):
            readings = [_signed(reading, mention, role) for reading in mention.readings]
            if mention.half == "day" and role.edge == "end":  # a day that ends something is included
                readings = [reading.replace(hour=23, minute=59, second=59) for reading in readings]
            fitted = mention._replace(readings=tuple(readings))
            options = [option for reading in readings for option in self._values(fitted, reading, kind, parameter)]
            options = list(dict.fromkeys(option for option in options if may_take(parameter, option[0])))
            meanings = tuple(dict.fromkeys(value for value, _ in options if not _is_share(value, mention)))
            rivals = meanings if len(meanings) > 1 else ()
            is_ambiguous = bool(rivals) or _is_open(mention, kind, role, parameter)
            found += [
                Source(value, mention.span, is_ambiguous, mention.is_incidental, is_converted, mention, rivals)
                for value, is_converted in options
            ]
        return found

    def _values(self, mention: Mention, reading: Any, kind: Kind, parameter: Parameter) -> Iterator[tuple[Any, bool]]:
        """What one reading is for the parameter, each with whether it was converted."""
        if kind.is_moment and mention.sort == kind.sort:
            yield spell_moment(reading, kind.template, self.setting.now), False
        elif mention.sort == "recurrence":
            has_time = any(other.sort == "time" for other in self.mentions)
            yield from ((value, False) for value in _repeat_values(reading, kind, parameter, has_time))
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
        elif kind.sort in ("number", "interval") and mention.sort == "amount":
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
            return min(found, key=lambda source: (source.is_incidental, source.is_ambiguous, source.is_derived))
        if parameter and value in parameter.names:
            named = [name for name in names_of(parameter.names).mentioned_in(self.text) if value in name.names]
            if best := min(named, key=lambda name: len(name.names), default=None):
                rivals = best.names if len(best.names) > 1 else ()
                return Source(value, best.span, bool(rivals), rivals=rivals)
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


def _suits(mention: Mention, kind: Kind, role: Role) -> bool:
    """Whether a mention can be this parameter's at all. A change never fills a level, nor the other way round."""
    if mention.sort == "amount":
        is_length = kind.sort == "duration" or bool(kind.unit and kind.unit.dimension == SECOND.dimension)
        is_at_odds = (role.measure == "level") != (mention.change == "level") and role.measure and mention.change
        return not is_at_odds and (is_length or not mention.is_derived)
    if mention.edge and role.edge:
        return mention.edge == role.edge
    if mention.is_period:
        return mention.edge == "start" and not kind.is_loose
    return not (mention.is_derived and mention.edge)


def _signed(reading: Any, mention: Mention, role: Role) -> Any:
    is_down = mention.sort == "amount" and "down" in (mention.change, mention.change != "up" and mention.direction)
    return (
        reading._replace(readings=(-abs(reading.readings[0]),))
        if is_down and role.measure == "signed change"
        else reading
    )


def _is_open(mention: Mention, kind: Kind, role: Role, parameter: Parameter) -> bool:
    """Whether the words leave this parameter's value in doubt, though they have one reading."""
    if mention.is_vague or mention.is_denied:
        return True
    if mention.sort == "amount":
        has_sign = mention.change in ("up", "down") or mention.direction or mention.readings[0].readings[0] <= 0
        is_foreign = all(_is_foreign(amount.unit, kind.unit) for amount in mention.readings)
        return (
            is_foreign
            or bool(mention.modifier and not role.is_bound)
            or (role.measure == "signed change" and not has_sign)
        )
    is_taken = mention.modifier in role.words.split() and mention.modifier in ("before", "after")
    # A search may run over whole days. Anything else that starts on some day needs its time.
    takes_whole_days = role.partner and (parameter.owner.only_reads or role.tense == "past")
    return (
        bool(mention.modifier and not is_taken)
        or (mention.is_period and not role.partner)
        or (mention.half == "day" and not takes_whole_days)
    )


def _is_foreign(stated: Unit | None, wanted: Unit | None) -> bool:
    """Whether an amount is a time where another measure is wanted, or in another currency. No rates are known."""
    if stated and wanted and stated.dimension == SECOND.dimension:
        return wanted.dimension != SECOND.dimension
    if not (stated and wanted and stated.is_money and wanted.is_money) or CENT in (stated, wanted):
        return False
    return stated != wanted and not (
        DOLLAR in (stated, wanted) and {stated.dimension, wanted.dimension} & set(_DOLLARS)
    )


def frequency_kind(parameter: Parameter) -> Kind | None:
    """The kind of an enum such as daily, weekly and biweekly, or of day, week and month beside an interval."""
    return Kind("recurrence") if len(_frequencies(parameter.names[:30], _has_interval(parameter))) > 1 else None


def _has_interval(parameter: Parameter) -> bool:
    return any(spaced(key).lower().split()[-1:] in (["interval"], ["every"]) for key in parameter.owner.keys)


@lru_cache(maxsize=1024)
def _frequencies(names: tuple[str, ...], has_interval: bool) -> dict[Recurrence, str]:
    lexicon, found = lexicon_of("en"), dict[Recurrence, str]()
    for name, words in zip(names, map(spaced, names), strict=True):
        found |= dict.fromkeys(lexicon.meanings(words, "recurrence"), name)
        found |= {Recurrence(WEEK, 1, days): name for days in lexicon.meanings(words, "habitual_days")}
        found |= {Recurrence(unit): name for unit in lexicon.meanings(words, "unit") if has_interval}
    return found


def _repeat_values(repeat: Recurrence, kind: Kind, parameter: Parameter, has_time: bool) -> list[Any]:
    if kind.sort == "interval":
        return [repeat.interval]
    if kind.sort != "recurrence" or not parameter.names:
        return [kind.template + repeat.rrule(has_time)] if kind.sort == "recurrence" else []
    has_interval = _has_interval(parameter)
    listed, bare = (
        _frequencies(parameter.names[:30], has_interval),
        Recurrence(repeat.unit, repeat.interval, repeat.weekdays),
    )
    bare = bare._replace(interval=1) if has_interval else bare
    # One weekday needs no value of its own, since the first date has it.
    options = [bare, bare._replace(weekdays=())] if len(bare.weekdays) == 1 and not repeat.place else [bare]
    return [listed[option] for option in options if option in listed][:1]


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
    """A decimal keeps every digit that a float holds. A ratio such as 1/3 gets six, and at least two places."""
    if number.denominator == 1:
        return int(number)
    is_decimal = 10**120 % number.denominator == 0
    return float(number) if is_decimal else float(f"{float(number):.{max(6, len(str(abs(int(number)))) + 2)}g}")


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
    count = abs(amount.readings[0])
    if amount.unit in (MONTH, YEAR) and count.denominator == 1:
        return f"P{count}{'M' if amount.unit == MONTH else 'Y'}"
    minutes, seconds = divmod(round(count * amount.unit.size), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24) if amount.unit.size >= DAY.size else (0, hours)
    clock = regex.sub(r"^(0[HM])+|(?<=[HM])(0[MS])+$", "", f"{hours}H{minutes}M{seconds}S")
    return f"P{days}D" + (f"T{clock}" if hours or minutes or seconds else "") if days else f"PT{clock}"
