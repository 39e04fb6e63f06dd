"""Time zones by the names that people say: offsets, abbreviations, cities and regions. From tzdata and CLDR."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import regex

from fsm_call.values.chart import Item
from fsm_call.values.lexicon import Lexicon
from fsm_call.values.words import Token, keys_of

Zones = tuple[tzinfo, ...]
_OFFSET = regex.compile(r"(?:utc|gmt)\b(?: ?([-+−]) ?(1[0-4]|0?\d)(?::?([0-5]\d))?(?!\d))?", regex.I)
_ALSO_WORDS = ("hat", "wet", "west")
_LONGEST = 3  # words of a place


def zone_items(
    text: str, tokens: Sequence[Token], words: Sequence[Item], lexicon: Lexicon, year: int
) -> Iterator[Item]:
    """Each zone that follows what may be a time. The tables load only where the words suggest one."""
    time_ends = {word.end for word in words if word.kind in ("time", "meridiem", "oclock", "hour", "unit")}
    keys, language = [token.key for token in tokens], lexicon.language
    for start in sorted(time_ends - {len(tokens)}):
        token = tokens[start]
        if offset := _OFFSET.match(text, token.start):
            length = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
            end = start + sum(other.end <= offset.end() for other in tokens[start : start + 5])
            yield Item("zone", start, end, (timezone(length if offset[1] == "+" else -length),))
        elif _is_abbreviation(text[token.start : token.end], lexicon):
            zones = _by_abbreviation(language.locale, year).get(token.key)
            yield from [Item("zone", start, start + 1, zones)] if zones else []
    for word in (word for word in words if word.kind == "zone_word"):
        before = [(start, word.end, keys[start : word.start]) for start in range(word.start - _LONGEST, word.start)]
        after = [(word.start, end, keys[word.end : end]) for end in range(word.end + 1, word.end + _LONGEST + 1)]
        for start, end, place in before + after:
            if start in time_ends and end <= len(keys):
                places, name = _by_place(language.locale, year), " ".join(place)
                if zones := places.get(name) or places.get(name.removesuffix("er")):  # "Londoner Zeit"
                    yield Item("zone", start, end, zones)


def _is_abbreviation(word: str, lexicon: Lexicon) -> bool:
    """In lower case, only those count that CLDR has for the language, and that are no everyday words."""
    if word.lower() in lexicon.common_words or word in _ALSO_WORDS:
        return False
    return 2 <= len(word) <= 5 and word.isupper() or word in _short_names(lexicon.language.locale)


@cache
def _short_names(language: str) -> dict[str, str]:
    """CLDR's abbreviations in lower case, each with its metazone."""
    from babel import Locale

    locales = [Locale.parse(name) for name in ([language, "en_GB"] if language == "en" else [language])]
    return {
        name.lower(): metazone
        for known in locales
        for metazone, names in known.meta_zones.items()
        for name in names.get("short", {}).values()
        if name.isalpha()
    } | ({"bst": ""} if language == "en" else {})


def _rules(zone: tzinfo, year: int) -> tuple[timedelta | None, ...]:
    return tuple(datetime(year, month, 15, tzinfo=zone).utcoffset() for month in (1, 7))


def _distinct(names: Iterable[str], year: int) -> Zones:
    """One zone for each set of offsets among these, the most common first."""
    groups = defaultdict(list)
    for zone in map(ZoneInfo, sorted(_all_zones().intersection(names))):
        groups[_rules(zone, year)].append(zone)
    return tuple(group[0] for group in sorted(groups.values(), key=len, reverse=True))


@cache
def _all_zones() -> frozenset[str]:
    return frozenset(available_timezones())


@cache
def _metazones(year: int) -> dict[str, Zones]:
    from babel.core import get_global

    members = defaultdict(list)
    for name, metazone in get_global("meta_zones").items():
        members[metazone].append(name)
    return {metazone: _distinct(names, year)[:1] for metazone, names in members.items()}


@cache
def _by_abbreviation(language: str, year: int) -> dict[str, Zones]:
    """People say "EST" in July too, so it stands both for its own offset and for the clocks of its region."""
    offsets: dict[str, Counter[timedelta | None]] = defaultdict(Counter)
    for zone in map(ZoneInfo, sorted(_all_zones())):
        for moment in (datetime(year, month, 15, tzinfo=zone) for month in (1, 7)):
            offsets[str(moment.tzname()).lower()][moment.utcoffset()] += 1
    found: dict[str, Zones] = {}
    for name, counts in offsets.items():
        # One city that shares a continent's abbreviation, as Manila does PST, is not what people mean by it.
        usual = [offset for offset, count in counts.most_common() if 10 * count > max(counts.values())]
        found[name] = tuple(timezone(offset) for offset in usual if offset is not None)
    for name, metazone in (_short_names("en") | _short_names(language)).items():
        found[name] = (*_metazones(year).get(metazone, ()), *found.get(name, ()))
    return found


@cache
def _by_place(language: str, year: int) -> dict[str, Zones]:
    from babel import Locale
    from babel.core import get_global

    known, found = Locale.parse(language), dict[str, Zones]()
    for code, names in get_global("territory_zones").items():
        for name in (known.territories.get(code, code), {"GB": "UK"}.get(code, code)):
            found[" ".join(keys_of(name))] = _distinct(names, year)
    for metazone, names in known.meta_zones.items():
        for name in names.get("long", {}).values():  # such as "Pacific Time" and "hora del Pacífico"
            place = regex.sub(r" time$| zeit$|^(hora|heure) (del?|du|d ') ", "", " ".join(keys_of(name)))
            found.setdefault(place, _metazones(year).get(metazone, ()))
    for name in sorted(name for name in _all_zones() if "/" in name):
        for city in (name.rpartition("/")[2].replace("_", " "), known.time_zones.get(name, {}).get("city", "")):
            found.setdefault(" ".join(keys_of(city)), (ZoneInfo(name),))
    return {place: zones for place, zones in found.items() if place}
