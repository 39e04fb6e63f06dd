"""Find the dates, times, amounts and numbers in a text, each with its place and what it may mean."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from fsm_call.values.chart import Item
from fsm_call.values.figures import figures
from fsm_call.values.lexicon import Lexicon, language_of, lexicon_of
from fsm_call.values.mentions import Mention
from fsm_call.values.moments import Moment
from fsm_call.values.numbers import plain
from fsm_call.values.setting import Conventions, Setting, Tense, conventions_of
from fsm_call.values.surroundings import Surroundings
from fsm_call.values.timeline import Timeline
from fsm_call.values.units import DAY, DEGREE
from fsm_call.values.words import Token, tokens_of
from fsm_call.values.zones import zone_items

_MOMENTS, _AMOUNTS = ("range", "period", "moment"), ("amount", "number", "ordinal")


class _Chart(NamedTuple):
    tokens: list[Token]
    items: list[Item]
    around: Surroundings


def read(
    text: str, setting: Setting, is_one_value: bool = False, language: str | None = None, tense: Tense = None
) -> tuple[Mention, ...]:
    """The mentions in the order of the text. If it `is_one_value`, a bare "6" may also be a time or a day.

    A `tense` overrides the text's own.
    """
    # Two equal times may be in different zones, so the zone is a part of the caches' keys.
    return _mentions(text, setting, repr(setting.now.tzinfo), is_one_value, language, tense)


@lru_cache(maxsize=256)
def _mentions(
    text: str, setting: Setting, zone: str, is_one_value: bool, language: str | None, tense: Tense
) -> tuple[Mention, ...]:
    chart = _parse(text, setting, zone, is_one_value, language)
    return tuple(sorted(_Selection(text, chart, setting, tense).mentions(), key=lambda mention: mention.span))


@lru_cache(maxsize=8)
def _parse(text: str, setting: Setting, _zone: str, is_one_value: bool, language: str | None) -> _Chart:
    tokens = tokens_of(text)
    lexicon = lexicon_of(language or language_of(tokens, setting.conventions.language))
    setting = setting._replace(conventions=_conventions(setting.conventions, lexicon, tokens))
    if lexicon.language.has_compounds:
        tokens = [token._replace(key=key) for token in tokens for key in lexicon.split(token.key) or [token.key]]
    items = lexicon.grammar.parse(_words(text, tokens, lexicon, setting), len(tokens), setting)
    if is_one_value and not any(item.kind in _MOMENTS and item.end - item.start == len(tokens) for item in items):
        items += _stretched(items, len(tokens))
    return _Chart(tokens, items, Surroundings(tokens, lexicon.language))


def _conventions(user: Conventions, lexicon: Lexicon, tokens: Sequence[Token]) -> Conventions:
    """The user's locale, and for what that leaves open, the custom of the text's language."""
    custom = conventions_of(lexicon.language.locale)
    if user.language:
        is_day_first = custom.is_day_first if user.is_day_first is None else user.is_day_first
        return user._replace(language=custom.language, is_day_first=is_day_first)
    return (
        custom
        if any(
            token.key.isalpha() and (token.key in lexicon.common_words or lexicon.knows(token.key)) for token in tokens
        )
        else user
    )


def _words(text: str, tokens: Sequence[Token], lexicon: Lexicon, setting: Setting) -> list[Item]:
    words = list(lexicon.items(tokens, text))
    if any(not token.key.isalpha() and token.key not in ".?!,'" for token in tokens):
        starts = {token.start: index for index, token in reversed(list(enumerate(tokens)))}
        ends = {token.end: index + 1 for index, token in enumerate(tokens)}
        for kind, start, end, value in figures(text, setting, lexicon.months):
            if start in starts and (end := start + 1 if kind == "minus" else end) in ends:
                words.append(Item(kind, starts[start], ends[end], value))
    return [*words, *zone_items(text, tokens, words, lexicon, setting.now.year)]


def _stretched(items: Sequence[Item], length: int) -> Iterator[Item]:
    """Readings that only hold where something else has said that these words are one value."""
    for item in [item for item in items if item.end - item.start == length]:
        if item.kind == "hour":
            yield Item("lone_moment", 0, length, Moment(clock=item.value))
        elif item.kind in ("partial_date", "unlikely_date"):
            yield Item("lone_moment", 0, length, Moment(item.value))
        elif item.kind in ("hour_range", "loose_range"):
            yield item._replace(kind="range")
        elif item.kind == "a":
            yield Item("number", 0, length, plain(1))


def _longest(items: Iterable[Item]) -> list[Item]:
    """Those that no longer one overlaps. Of equally long ones, the first stays."""
    kept, taken = [], set[int]()
    for item in sorted(items, key=lambda item: (item.start - item.end, item.start)):
        if taken.isdisjoint(range(item.start, item.end)):
            kept.append(item)
            taken.update(range(item.start, item.end))
    return sorted(kept, key=lambda item: item.start)


class _Selection:
    """From all that the grammar found to what the text most plainly says."""

    def __init__(self, text: str, chart: _Chart, setting: Setting, tense: Tense) -> None:
        self._text, self._tokens, self._around = text, chart.tokens, chart.around
        self._by_kind, self._by_place = defaultdict[str, list[Item]](list), defaultdict[tuple, list[Item]](list)
        for item in chart.items:
            self._by_kind[item.kind].append(item)
            self._by_place[item[:3]].append(item)
        self._amounts = _longest(filter(self._stands_alone, self._of(*_AMOUNTS)))
        self._amount_at = {place: item for item in self._amounts for place in range(item.start, item.end)}
        moments = self._moments()
        self._moment_at = {place: item for item in moments for place in range(item.start, item.end)}
        self._timeline = Timeline(moments, chart.items, chart.around, setting.now, tense)

    def _of(self, *kinds: str) -> list[Item]:
        return [item for kind in kinds for item in self._by_kind[kind]]

    def _moments(self) -> list[Item]:
        """A repeat goes first, since "every Friday at 3" has no "Friday at 3" in it. Its limits follow."""
        found, taken = list[Item](), set[int]()

        def take(items: Iterable[Item]) -> None:
            free = (i for i in items if taken.isdisjoint(range(i.start, i.end)) and not self._is_outrun(i))
            found.extend(kept := _longest(free))
            taken.update(place for item in kept for place in range(item.start, item.end))

        taken.update(place for item in self._of("impossible_date") for place in range(item.start, item.end))
        take(self._of("recurrence"))
        if len(found) == 1:
            ranged = {
                place for item in self._of("range") if item.value[0].days for place in range(item.start, item.end)
            }
            limits = self._of("count_limit", "date_limit", "period_limit")
            limits += [i for i in self._of("length_limit") if i.value.unit and i.value.unit.size >= DAY.size]
            take(item for item in limits if item.start not in ranged or self._follows_a_time(item))
        inside_dates = {place for item in self._of("date") for place in range(item.start + 1, item.end)}
        take(
            item
            for item in self._of(*_MOMENTS)
            # "For May" is no period in "for May 7".
            if not (self._is_one_moment(item) or (item.kind == "period" and item.end in inside_dates))
        )
        take(self._of("weak_period"))
        return sorted(found + self._of("lone_moment"), key=lambda item: item.start)

    def _is_one_moment(self, item: Item) -> bool:
        """Whether a range is none, since its joint is the "a" of "viernes a las 5" or the hyphen of "twenty-seven"."""
        if item.kind != "range" or not self._by_place["moment", item.start, item.end]:
            return False
        dashes = self._around.keys[item.start : item.end].count("-")
        if self._by_place["date", item.start, item.end] and dashes > (item.parts[0].kind != "period"):
            return True  # "Fri-Jun-15" and "next week - Monday" are days; "Friday - June 15" may be a range
        is_at = any(self._by_place["at", p.start, p.end + n] for p in item.parts if p.kind == "until" for n in (0, 1))
        return is_at or any(
            self._tokens[place + 1].key == "-" and self._by_place["whole", place, place + 3]
            for place in range(item.start, item.end - 2)
        )

    def _follows_a_time(self, limit: Item) -> bool:
        """Whether it is "at 5pm until June 3", which is no range from that time to that day."""
        return any(item.end == limit.start for item in self._of("time", "recurrence"))

    def _is_outrun(self, moment: Item) -> bool:
        """Whether an amount reaches further than it does, as in "at 5 percent" and "at 20,5"."""
        if not (amount := self._amount_at.get(moment.end - 1)):
            return False
        return amount.start < moment.start or (moment.end < amount.end and amount.kind != "ordinal")

    def _stands_alone(self, item: Item) -> bool:
        """The digits of "mp3" or of an id are no number."""
        start = self._tokens[item.start].start
        return not (start and re.match(r"[A-Za-z]\d", self._text[start - 1 : start + 1]))

    def mentions(self) -> Iterator[Mention]:
        amounts = [mention for item in self._amounts for mention in self._amount(item)]
        yield from amounts
        for item in _longest(self._of("unit")):
            units, span = (
                tuple(other.value for other in self._by_place[item[:3]]),
                self._around.span(item.start, item.end),
            )
            amount = self._amount_at.get(item.start)
            is_counted = bool(
                amount and amount.start < item.start and amount.parts and amount.parts[0].kind == "number"
            )
            if item.value.is_money or (item.value != DEGREE and span[1] - span[0] > 1):  # a lone letter says little
                yield Mention("unit", span, units, is_counted and not item.value.is_money)
        for item in _longest(item for item in self._of("digits") if len(item.value) > 2):
            yield Mention("digits", self._around.span(item.start, item.end), (item.value,))
        for mention in self._timeline.mentions([mention for mention in amounts if not mention.is_incidental]):
            lacks_its_day = mention.half == "time" and bool(self._of("impossible_date"))
            yield mention._replace(is_vague=True) if lacks_its_day else mention

    def _amount(self, item: Item) -> Iterator[Mention]:
        around, place = self._around, (item.start, item.end)
        amount, span = plain(item.value) if item.kind == "ordinal" else item.value, around.span(*place)
        last = self._tokens[item.end - 1].start
        if not amount.unit and item.parts and self._text[last : last + 2].strip() in ("K", "K.", "K,"):
            amount = amount._replace(readings=(amount.readings[0] / 1000, *amount.readings))  # kelvin, or thousands
        rivals = [other.value for other in self._by_place[item[:3]] if item.kind == "amount"]
        options = [amount, *(rival for rival in rivals if rival.unit != amount.unit)]
        readings = tuple(dict.fromkeys(a._replace(readings=(n,)) for a in options for n in a.readings))
        moment = self._moment_at.get(item.start)
        is_part = bool(moment and item.end <= moment.end and (moment.start, moment.end) != place)
        is_compound = re.match(r"[^\W\d]-[^\W\d]", self._text[span[1] - 1 : span[1] + 2])
        is_part |= bool(is_compound) and amount == plain(1)  # "one-way" and "one-off" count nothing
        yield Mention(
            "amount",
            span,
            readings,
            is_part or around.is_pronoun(*place),
            amount.is_vague,
            modifier=around.modifier(*place, True),
            is_denied=around.is_denied(item.start),
            change=around.change(*place),
            direction=around.direction(*place),
        )
        if not amount.unit and re.fullmatch(r"\d+([,/ ]\d+)+", self._text[slice(*span)]):  # it may be a list
            for piece in (piece for start in range(*place) for piece in self._by_place["whole", start, start + 1]):
                yield Mention("amount", around.span(piece.start, piece.end), (plain(piece.value.number),), True, True)
