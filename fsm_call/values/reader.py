"""Find the dates, times, amounts and numbers in a text, each with its place and what it may mean."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple

from fsm_call.proposal import Span
from fsm_call.values.chart import Item
from fsm_call.values.figures import figures
from fsm_call.values.lexicon import Lexicon, Token, language_of, lexicon_of, tokens_of
from fsm_call.values.moment_rules import in_part_of_day
from fsm_call.values.moments import Clock, Moment, dates_of, datetimes_of, times_of
from fsm_call.values.numbers import plain
from fsm_call.values.setting import Conventions, Setting, conventions_of
from fsm_call.values.units import DEGREE

Sort = Literal["date", "time", "datetime", "amount", "unit", "digits"]
_LONGEST = 20_000  # characters of a text that are read
_MOMENTS, _AMOUNTS = ("moment", "range"), ("amount", "number", "ordinal")
_DATES, _TIMES = ("date", "day_part", "day_number", "unlikely_date"), ("time", "hour")


class Mention(NamedTuple):
    sort: Sort
    span: Span
    readings: tuple[Any, ...]  # several if the words are ambiguous, the likeliest first
    is_incidental: bool = False  # it is a piece of something else, as the 3 of "March 3" is
    is_vague: bool = False  # the words leave some of it open, as "a few minutes" does


@lru_cache(maxsize=256)
def read(text: str, setting: Setting, is_one_value: bool = False, language: str | None = None) -> tuple[Mention, ...]:
    """In the order of the text. If it `is_one_value`, a bare "6" may also be a time or a day of the month."""
    tokens = tokens_of(text := text[:_LONGEST])
    lexicon = lexicon_of(language or language_of(tokens, setting.conventions.language))
    setting = setting._replace(conventions=_conventions(setting.conventions, lexicon, tokens))
    if lexicon.language.has_compounds:
        tokens = [token._replace(key=key) for token in tokens for key in lexicon.split(token.key) or [token.key]]
    items = lexicon.grammar.parse(_words(text, tokens, lexicon, setting), len(tokens), setting)
    if is_one_value and not any(item.kind in _MOMENTS and item.end - item.start == len(tokens) for item in items):
        items += _stretched(items, len(tokens))
    return tuple(sorted(_Selection(text, tokens, items, setting).mentions(), key=lambda mention: mention.span))


def _conventions(user: Conventions, lexicon: Lexicon, tokens: Sequence[Token]) -> Conventions:
    """The user's locale, and for what that leaves open, the custom of the text's language."""
    custom = conventions_of(lexicon.language.locale)
    if user.language:
        return user._replace(is_day_first=custom.is_day_first if user.is_day_first is None else user.is_day_first)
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
            if start in starts and (end := len(text[:end].rstrip()) if kind == "minus" else end) in ends:
                words.append(Item(kind, starts[start], ends[end], value))
    return words


def _stretched(items: Sequence[Item], length: int) -> Iterator[Item]:
    """Readings that only hold where something else has said that these words are one value."""
    for item in [item for item in items if item.end - item.start == length]:
        if item.kind == "hour":
            yield Item("lone_moment", 0, length, Moment(clock=item.value))
        elif item.kind in ("partial_date", "unlikely_date"):
            yield Item("lone_moment", 0, length, Moment(item.value))
        elif item.kind == "a":
            yield Item("number", 0, length, plain(1))


def _longest(items: Sequence[Item]) -> list[Item]:
    """Those that no longer one overlaps. Of equally long ones, the first stays."""
    kept, taken = [], set[int]()
    for item in sorted(items, key=lambda item: (item.start - item.end, item.start)):
        if taken.isdisjoint(range(item.start, item.end)):
            kept.append(item)
            taken.update(range(item.start, item.end))
    return sorted(kept, key=lambda item: item.start)


class _Selection:
    """From all that the grammar found to what the text most plainly says."""

    def __init__(self, text: str, tokens: Sequence[Token], items: Sequence[Item], setting: Setting) -> None:
        self._text, self._tokens, self._items, self._now = text, tokens, items, setting.now
        self._past = [
            item
            for item in _longest([item for item in items if item.kind in ("past_tense", "politeness")])
            if item.kind == "past_tense"
        ]
        self._amounts = _longest(
            [item for kind in _AMOUNTS for item in items if item.kind == kind and self._stands_alone(item)]
        )
        # In "at 5 percent" and "at 20,5" the amount reaches further than the time does.
        moments = [
            item for item in items if item.kind in _MOMENTS and not any(map(partial(_runs_past, item), self._amounts))
        ]
        self._moments = _longest(moments) + [item for item in items if item.kind == "lone_moment"]

    def _stands_alone(self, item: Item) -> bool:
        """The digits of "mp3" or of an id are no number."""
        start = self._tokens[item.start].start
        return not (
            self._text[start].isdigit()
            and start
            and self._text[start - 1].isalpha()
            and self._text[start - 1].isascii()
        )

    def _span(self, item: Item) -> Span:
        while len(item.parts) > 1 and item.parts[0].kind in ("at", "about"):
            item = item._replace(
                start=item.parts[1].start, parts=item.parts[1:] if len(item.parts) > 2 else item.parts[1].parts
            )
        return self._tokens[item.start].start, self._tokens[item.end - 1].end

    def mentions(self) -> Iterator[Mention]:
        for item in self._amounts:
            amount = plain(item.value) if item.kind == "ordinal" else item.value
            if (
                not amount.unit
                and item.parts
                and self._text[self._tokens[item.end - 1].start :][:2].strip() in ("K", "K.", "K,")
            ):
                amount = amount._replace(readings=(amount.readings[0] / 1000, *amount.readings))  # kelvin, or thousands
            rivals = [other.value for other in self._items if other[:3] == item[:3] and item.kind == "amount"]
            readings = tuple(
                dict.fromkeys(
                    a._replace(readings=(n,))
                    for a in (amount, *rivals)
                    for n in a.readings
                    if a.unit != amount.unit or a is amount
                )
            )
            is_incidental = any(
                m.start <= item.start and item.end <= m.end and (m.start, m.end) != (item.start, item.end)
                for m in self._moments
            )
            yield Mention("amount", self._span(item), readings, is_incidental, amount.is_vague)
            if not amount.unit and re.fullmatch(
                r"\d+([,/ ]\d+)+", self._text[slice(*self._span(item))]
            ):  # it may be a list
                pieces = [
                    piece
                    for piece in self._items
                    if piece.kind == "whole" and item.start <= piece.start == piece.end - 1 < item.end
                ]
                yield from (
                    Mention("amount", self._span(piece), (plain(piece.value.number),), True, True) for piece in pieces
                )
        for item in _longest([item for item in self._items if item.kind == "unit"]):
            units = tuple(other.value for other in self._items if other[:3] == item[:3])
            is_counted = any(
                amount.start < item.start < amount.end
                for amount in self._amounts
                if amount.parts and amount.parts[0].kind == "number"
            )
            if (
                item.value.is_money or item.value != DEGREE and self._span(item)[1] - self._span(item)[0] > 1
            ):  # a lone letter says little
                yield Mention("unit", self._span(item), units, is_counted and not item.value.is_money)
        for item in _longest([item for item in self._items if item.kind == "digits" and len(item.value) > 2]):
            yield Mention("digits", self._span(item), (item.value,))
        found = [part for item in self._moments for part in self._ends(item)]
        for item, moment in found:
            yield from self._moment(item, moment, [other for _, other in found if other is not moment])

    def _ends(self, item: Item) -> list[tuple[Item, Moment]]:
        if item.kind != "range":
            return [(item, item.value)]
        while inner := next((part for part in item.parts if part.kind in ("range", "hour_range")), None):
            item = inner._replace(value=item.value)
        ends = [part for part in item.parts if part.value is not None]
        return list(zip(ends, item.value, strict=True))

    def _moment(self, item: Item, moment: Moment, others: Sequence[Moment]) -> Iterator[Mention]:
        if moment.exact:
            is_now = moment.exact == self._now  # "now" is often only a figure of speech
            yield Mention("datetime", self._span(item), (moment.exact,), is_now)
            yield Mention("date", self._span(item), (moment.exact.date(),), True)
            yield Mention("time", self._span(item), (moment.exact.time(),), is_now)
            return
        days, clock = (
            dates_of(moment.days, self._now.date(), self._is_past(item)),
            moment.clock and self._settled(moment.clock),
        )
        if days:
            yield Mention("date", self._span(_piece(item, _DATES) if clock else item), tuple(days))
        if clock:
            yield Mention("time", self._span(_piece(item, _TIMES) if days else item), tuple(times_of(clock)))
            # "Tomorrow I need a call at five" has its day apart from its time.
            apart = [other.days for other in others if other.days]
            days = days or (dates_of(apart[0], self._now.date(), self._is_past(item)) if len(apart) == 1 else [])
            yield Mention(
                "datetime",
                self._span(item),
                tuple(datetimes_of(days, clock, self._now)),
                is_vague=not moment.days and len(apart) > 1,
            )
        elif days and not any(other.clock and not other.days for other in others):
            midnight = datetimes_of(days, Clock(0, True), self._now)
            yield Mention("datetime", self._span(item), tuple(midnight), is_vague=True)

    def _is_past(self, item: Item) -> bool:
        """Whether its sentence has a verb in the past."""
        between = (self._tokens[min(verb.end, item.end) : max(verb.start, item.start)] for verb in self._past)
        return any(all(token.key not in ".?!" for token in tokens) for tokens in between)

    def _settled(self, clock: Clock) -> Clock:
        """ "In the evening" says what "at 7" means, wherever it stands."""
        parts = {
            item.value if item.kind == "part_of_day" else item.value[1]
            for item in self._items
            if item.kind in ("part_of_day", "relative_part")
        }
        return clock if clock.is_settled or len(parts) != 1 else in_part_of_day(None, clock, parts.pop()) or clock


def _runs_past(moment: Item, amount: Item) -> bool:
    return (
        moment.start <= amount.start < moment.end < amount.end
        and amount.kind != "ordinal"
        or amount.start < moment.start < amount.end >= moment.end
    )


def _piece(item: Item, kinds: Sequence[str]) -> Item:
    return next((part for part in item.parts if part.kind in kinds), item)
