"""What a language's table holds. Phrases are separated by commas, and matched without case and accents."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fsm_call.values.chart import Rule


class Cues(NamedTuple):
    """Words near a value that bear on its meaning, though they are no part of it."""

    modifiers_before: str  # change a date or a time that they stand before
    modifiers_after: str
    comparisons: str  # stand before an amount that is only a bound or a part of the value
    denials: str
    past: str  # verbs that put their clause in the past
    politeness: str  # has such a verb, and isn't about the past
    clause_breaks: str
    up: str  # the direction of a change
    down: str
    more: str  # make a change of the amount before them
    less: str
    by: str  # stand before a change
    to: str  # stand before a level
    all: str  # of a list
    everyone: str  # the same, with no noun after it
    both: str
    exceptions: str
    past_verb: str = ""  # a regex for the start of a clause with a regular verb in the past
    pronoun: str = ""  # a pattern for the last words up to a number word that stands for a thing


class Language(NamedTuple):
    """CLDR adds the names of months, weekdays, units and currencies."""

    locale: str  # whose conventions hold where the user's aren't known
    common_words: str  # which tell a text's language
    ordinal_endings: str  # after digits
    links: dict[str, str]  # for each kind of word that has no value, its phrases
    words: dict[str, dict[str, Any]]  # for each kind of word that has one, its phrases with their values
    rules: Sequence[Rule]  # beside those that all languages share
    # For training, phrases of each sort of value, with {n}, {day}, {hour}, {minute}, {month} and {weekday}.
    phrases: dict[str, str]
    cues: Cues
    habitual_day: str = ""  # the form of a weekday's name that means each such day, as "{}s" does in English
    has_compounds: bool = False  # a word may be several of the table's, as "dreiundzwanzig" is


def counted(phrases: str, first: int = 0, step: int = 1) -> dict[str, int]:
    """Phrases for consecutive numbers, separated by spaces; "/" parts those for one number."""
    return {phrase.replace("/", ","): first + step * index for index, phrase in enumerate(phrases.split())}
