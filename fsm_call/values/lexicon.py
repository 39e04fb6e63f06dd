"""A language's table, made ready for use: its phrases by their tokens, and its grammar."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from importlib import import_module
from itertools import groupby
from typing import Any

from fsm_call.values import moment_rules, numbers, period_rules, recurrences
from fsm_call.values.chart import Grammar, Item
from fsm_call.values.languages import CODES
from fsm_call.values.languages.table import Language
from fsm_call.values.numbers import Whole
from fsm_call.values.units import CURRENCIES, SIGNS, UNITS, Unit
from fsm_call.values.words import Token, keys_of, tokens_of

_SYMBOLS = {mark: mark for mark in "-/.,'"} | {"–": "-", "+": "&", "&": "&"}
_AMBIGUOUS_UNITS = {"in", "a", "y", "j", "m.", "go", "to", "mo", "ko"}  # abbreviations that are common words too
_SHORTEST_PART = 3  # letters, of a compound
Entry = tuple[str, Any]  # a kind and its value


def _keys(phrase: str) -> set[tuple[str, ...]]:
    """German is also typed with "ue" for "ü"."""
    spelled_out = phrase.translate({ord("ä"): "ae", ord("ö"): "oe", ord("ü"): "ue"})
    return {keys_of(spelling) for spelling in (phrase, spelled_out)} - {()}


class Lexicon:
    def __init__(self, language: Language) -> None:
        self.language = language
        self._entries: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for phrases, kind, value in self._listed():
            for keys in (keys for phrase in phrases.split(",") for keys in _keys(phrase)):
                self._entries[keys] += [(kind, value)] * ((kind, value) not in self._entries[keys])
        for mark, kind in _SYMBOLS.items():
            self._entries[mark,].append((kind, None))
        self._entries = dict(self._entries)
        self._beginnings = {keys[:count] for keys in self._entries for count in range(1, len(keys))}
        self._endings = {keys for ending in language.ordinal_endings.split(",") for keys in _keys(ending)}
        self.months = {
            keys[0]: value for keys, entries in self._entries.items() for kind, value in entries if kind == "month"
        }
        self.common_words = {keys[0] for word in language.common_words.split(",") for keys in _keys(word)}
        self.split = lru_cache(maxsize=5000)(self._split)

    @cached_property
    def grammar(self) -> Grammar:
        moments = [*moment_rules.DATE_RULES, *moment_rules.TIME_RULES, *period_rules.RULES, *recurrences.RULES]
        return Grammar([*numbers.RULES, *moments, *self.language.rules])

    def _listed(self) -> Iterator[tuple[str, str, Any]]:
        from babel import Locale
        from babel.numbers import get_currency_name
        from babel.units import format_unit

        language, cldr = self.language, Locale.parse(self.language.locale)
        yield from ((phrases, kind, None) for kind, phrases in language.links.items())
        yield from (
            (phrases, kind, value) for kind, words in language.words.items() for phrases, value in words.items()
        )
        for width, day_kind in (("wide", "day_name"), ("abbreviated", "short_day_name")):
            yield from ((name.rstrip("."), "month", month) for month, name in cldr.months["format"][width].items())
            yield from ((name.rstrip("."), day_kind, day) for day, name in cldr.days["format"][width].items())
        for day, name in cldr.days["format"]["wide"].items() if language.habitual_day else ():
            yield language.habitual_day.format(name.removesuffix("s")), "habitual_days", (day,)
        for name, unit in UNITS.items():
            for count, length in ((1, "long"), (2, "long"), (2, "short")):
                words = format_unit(count, name, length, locale=cldr).removeprefix(str(count)).strip()  # type: ignore[arg-type]
                yield from [(words.rstrip("."), "unit", unit)] * (words.lower() not in _AMBIGUOUS_UNITS)
        for name in ("celsius", "fahrenheit"):
            yield from (
                (name, "unit", UNITS[f"temperature-{name}"]),
                (name[0], "temperature_letter", UNITS[f"temperature-{name}"]),
            )
        for code in CURRENCIES:
            yield from ((get_currency_name(code, count, cldr), "unit", Unit(code)) for count in (1, 2))
        for sign, unit in (SIGNS | {code: Unit(code) for code in CURRENCIES}).items():
            yield from ((sign, "unit", unit), (sign, "sign", unit))

    def knows(self, key: str) -> bool:
        return (key,) in self._entries or bool(self.split(key))

    def meanings(self, phrase: str, kind: str) -> list[Any]:
        entries = self._entries.get(keys_of(phrase), ())
        return [value for known, value in entries if known == kind]

    def _split(self, key: str) -> tuple[str, ...]:
        """The table's words that make up a compound, if it is one. It must hold a number or a weekday."""

        def parts(rest: str) -> tuple[str, ...] | None:
            for length in range(len(rest), _SHORTEST_PART - 1, -1):
                if (rest[:length],) in self._entries and (
                    others := parts(rest[length:]) if rest[length:] else ()
                ) is not None:
                    return rest[:length], *others
            return None

        found = (
            parts(key) if self.language.has_compounds and 6 < len(key) < 80 and (key,) not in self._entries else None
        )
        kinds = {kind for part in found or () for kind, _ in self._entries[part,]}
        return found if found and kinds & {"whole", "scale", "day_name", "ordinal", "half"} else ()

    def items(self, tokens: Sequence[Token], text: str) -> Iterator[Item]:
        """The words and the runs of digits."""
        keys = [token.key for token in tokens]
        for start, key in enumerate(keys):
            end = start + 1
            while end <= len(keys):
                phrase = tuple(keys[start:end])
                yield from (Item(kind, start, end, value) for kind, value in self._entries.get(phrase, ()))
                if phrase not in self._beginnings:
                    break
                end += 1
            if key.isdecimal():
                yield Item("whole", start, start + 1, Whole(int(key), is_spelled=False))
                for ending in self._endings:
                    last = start + len(ending)
                    if (
                        tuple(keys[start + 1 : last + 1]) == ending
                        and tokens[start + 1].start == tokens[start].end
                        and len(key) < 4
                    ):
                        yield from [Item("ordinal", start, last + 1, int(key))] * (
                            int(key) > 0 and not text[tokens[last].end : tokens[last].end + 1].isdigit()
                        )


@cache
def lexicon_of(code: str) -> Lexicon:
    return Lexicon(import_module(f"fsm_call.values.languages.{code}").LANGUAGE)


def language_of(tokens: Sequence[Token], preferred: str | None) -> str:
    """The one that knows most of the words. The user's own, or else English, wins a tie."""
    # A title such as "El Mejor Pop" has capitals, and the "s" of "Ann's" is no word.
    words = [token.key for token in tokens if token.key.isalpha() and token.key != "s"]
    plain = [token.key for place, token in enumerate(tokens) if not (place and token.is_capitalised)]
    first = preferred if preferred in CODES else CODES[0]

    def known(code: str) -> int:
        lexicon = lexicon_of(code)
        return sum(word in lexicon.common_words and word in plain or lexicon.knows(word) for word in words)

    # Most requests are in the user's language, and then no other table is loaded.
    count, common = known(first), lexicon_of(first).common_words.intersection(words)
    if count == len(words) or (len(common) >= 3 and 3 * count >= len(words)):
        return first
    return max(CODES, key=lambda code: (known(code), code == first))


def language_name(code: str, language: str) -> str | None:
    """What one of the reader's languages calls the language with this ISO code."""
    from babel import Locale

    return Locale.parse(language).languages.get(code)


def joints(text: str, preferred: str | None) -> list[tuple[int, int]]:
    """Where one clause may end and the next begin: each run of commas, stops and words for "and" and "then"."""
    tokens = tokens_of(text)
    lexicon, found = lexicon_of(language_of(tokens, preferred)), []
    for is_joint, group in groupby(
        tokens,
        lambda token: (
            token.key in ",;.!?&" or bool(lexicon.meanings(token.key, "and") or lexicon.meanings(token.key, "then"))
        ),
    ):
        if is_joint and (run := list(group))[0].start and text[run[-1].end : run[-1].end + 1].isspace():
            found.append((run[0].start, run[-1].end))
    return found


def clauses_of(text: str, preferred: str | None) -> list[tuple[int, int]]:
    """The stretches of a text between its joints."""
    edges = [0, *(edge for joint in joints(text, preferred) for edge in joint), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if text[start:end].strip()]
