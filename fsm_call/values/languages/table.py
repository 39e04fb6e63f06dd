"""What a language's table holds. Phrases are separated by commas, and matched without case and accents."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekday

from fsm_call.values.chart import Rule


class Language(NamedTuple):
    """CLDR adds the names of months, weekdays, units and currencies."""

    locale: str  # whose conventions hold where the user's aren't known
    common_words: str  # which tell a text's language
    ordinal_endings: str  # after digits
    links: dict[str, str]  # for each kind of word that has no value, its phrases
    words: dict[str, dict[str, Any]]  # for each kind of word that has one, its phrases with their values
    rules: Sequence[Rule]  # beside those that all languages share
    phrases: dict[
        str, str
    ]  # for training: dates, times and durations, with {n}, {day}, {hour}, {minute}, {month} and {weekday}
    has_compounds: bool = False  # a word may be several of the table's, as "dreiundzwanzig" is


def counted(phrases: str, first: int = 0, step: int = 1) -> dict[str, int]:
    """Phrases for consecutive numbers, separated by spaces; "/" parts those for one number."""
    return {phrase.replace("/", ","): first + step * index for index, phrase in enumerate(phrases.split())}


def on(month: int, day: int) -> Callable[[int], date]:
    return lambda year: date(year, month, day)


def from_easter(days: int) -> Callable[[int], date]:
    return lambda year: easter(year) + timedelta(days)


def nth(count: int, day_of_week: int, month: int, later: int = 0) -> Callable[[int], date]:
    """A month's first, second or other such weekday, or its last for -1."""
    start = 1 if count > 0 else 31
    return lambda year: (
        date(year, month, 1) + relativedelta(day=start, weekday=weekday(day_of_week, count)) + timedelta(later)
    )
