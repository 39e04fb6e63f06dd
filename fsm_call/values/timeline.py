"""From the dates, times, periods and repeats that the grammar found to their mentions.

Their pieces may stand apart, as a day and its time do in "tomorrow I need a call at five".
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Any

from fsm_call.proposal import Span
from fsm_call.values.chart import Item
from fsm_call.values.mentions import Edge, Mention
from fsm_call.values.moment_rules import in_part_of_day
from fsm_call.values.moments import (
    MIDNIGHT,
    Clock,
    Moment,
    dates_of,
    datetimes_of,
    fixed,
    occurrences,
    period_meant,
    times_of,
)
from fsm_call.values.numbers import Amount, in_unit, plain
from fsm_call.values.period_rules import length_of
from fsm_call.values.recurrences import Recurrence
from fsm_call.values.setting import Tense
from fsm_call.values.surroundings import Surroundings
from fsm_call.values.units import DAY, SECOND

_DATES, _TIMES = ("date", "day_part", "day_number", "unlikely_date"), ("time", "hour")
_LEADING = ("at", "about", "in", "on", "during")  # links that are no part of a value's own words
_RANGES = ("range", "hour_range", "loose_range")
_PERIODS = ("period", "weak_period")
_FIRST_SECOND, _LAST_SECOND = Clock(0, True), Clock(MIDNIGHT - 1, True)
_ONE_DAY = timedelta(1)


class Timeline:
    def __init__(
        self, items: Sequence[Item], every: Sequence[Item], around: Surroundings, now: datetime, tense: Tense
    ) -> None:
        """`items` are those that the text most plainly says, among `every` item of the chart."""
        self._items, self._around, self._now, self._tense = items, around, now, tense
        self._nights = {item.end for item in every if item.kind == "nights"}
        self._parts_of_day = {
            item.value if item.kind == "part_of_day" else item.value[1]
            for item in every
            if item.kind in ("part_of_day", "relative_part")
        }
        said = [item for item in items if not around.is_denied(item.start)]
        moments = [(item, item.value[0] if item.kind in _RANGES else item.value) for item in said]
        self._dated = [item for item, moment in moments if isinstance(moment, Moment) and moment.days]
        self._timed = [
            moment for _, moment in moments if isinstance(moment, Moment) and moment.clock and not moment.days
        ]
        self._repeats = [item for item in said if item.kind == "recurrence"]
        self._limits = [item for item in said if item.kind.endswith("_limit")]

    def span(self, item: Item) -> Span:
        """An item's words, without a leading link such as "at"."""
        start, parts = item.start, item.parts
        while parts and "relative" not in (item.kind, parts[0].kind):
            if parts[0].kind in _LEADING and parts[1:]:
                start, parts = parts[1].start, parts[1:]
            else:
                parts = parts[0].parts
        return self._around.span(start, item.end)

    def mentions(self, lengths: Sequence[Mention]) -> Iterator[Mention]:
        """`lengths` are the text's amounts of time. One of them, and one start, give an end."""
        starts = []
        for item in self._items:
            found = list(self._mentions_of(item))
            has_clock = any(mention.sort == "time" for mention in found)
            modifier = self._around.modifier(item.start, item.end, False, has_clock)
            modifier = modifier or self._around.dangling(item.start, item.end, item.kind in _RANGES) * has_clock
            is_denied = self._around.is_denied(item.start)
            yield from (mention._replace(modifier=modifier, is_denied=is_denied) for mention in found)
            starts += [m for m in found if item.kind == "moment" and not (m.is_incidental or is_denied)]
        for sort in ("date", "time", "datetime"):
            if len(own := [mention for mention in starts if mention.sort == sort]) == 1:
                yield from filter(None, (self._end_after(own[0], length) for length in lengths))

    def _mentions_of(self, item: Item) -> Iterator[Mention]:
        if item.kind in _PERIODS:
            return self._period(item)
        if item.kind in _RANGES:
            return self._range(item)
        if item.kind == "recurrence":
            return self._recurrence(item)
        return iter(()) if item.kind.endswith("_limit") else self._moment(item, item.value, item)

    def _tense_of(self, item: Item) -> Tense:
        is_open = self._tense in (None, "ahead")
        return "past" if is_open and self._around.is_past(item.start, item.end) else self._tense

    def _dates(self, item: Item, moment: Moment) -> list[date]:
        return dates_of(moment.days, self._now.date(), self._tense_of(item))

    def _moment(self, item: Item, moment: Moment, whole: Item) -> Iterator[Mention]:
        """`whole` is the item itself, or the range that it starts."""
        span = self.span(item)
        if moment.exact:
            is_now = moment.exact == self._now and item is whole  # "now" is often only a figure of speech
            yield Mention("datetime", span, (moment.exact,), is_now)
            yield Mention("date", span, (moment.exact.date(),), item is whole)
            yield Mention("time", span, (moment.exact.time(),), is_now)
            return
        days = self._dates(whole, moment)
        if not moment.clock:
            yield from [Mention("date", span, tuple(days))] if days else []
            if days and not self._timed:
                yield Mention("datetime", span, tuple(datetimes_of(days, _FIRST_SECOND, self._now)), half="day")
            return
        clock, borrowed = self._settled(moment.clock), () if moment.days else self._day_apart(moment.clock)
        moments = datetimes_of(days or [day for _, own in borrowed for day in own], clock, self._now)
        if days:
            dates = dict.fromkeys(found.date() for found in moments) if clock.zones else days
            yield Mention("date", self.span(_piece(item, _DATES, item is whole)), tuple(dates))
        times = dict.fromkeys(found.time() for found in moments) if clock.zones else times_of(clock)
        yield Mention("time", self.span(_piece(item, _TIMES, item is whole) if days else item), tuple(times))
        if days or not moment.days:
            yield Mention(
                "datetime",
                span,
                tuple(moments),
                is_vague=not moment.days and len(self._dated) > 1,
                borrows=tuple(words for words, _ in borrowed),
                half=None if days or borrowed else "time",
            )

    def _day_apart(self, clock: Clock) -> tuple[tuple[Span, list[date]], ...]:
        """The words and the dates of the text's only day, or else of its only repeat's first occurrence."""
        if len(self._dated) == 1 and (item := self._dated[0]).kind not in (*_RANGES, "lone_moment"):
            days = self._dates(item, item.value)
            if len(self._repeats) == 1:  # "every Friday, starting tomorrow"
                days = [self._repeats[0].value.first_date(day) or day for day in days]
            return ((self.span(item), list(dict.fromkeys(days))),)
        if len(self._repeats) == 1 and not self._dated:
            earliest = datetimes_of([], self._settled(clock), self._now)[0].date()
            if first := self._repeats[0].value.first_date(earliest):
                return ((self.span(self._repeats[0]), [first]),)
        return ()

    def _settled(self, clock: Clock) -> Clock:
        """ "In the evening" says what "at 7" means, wherever it stands."""
        if clock.is_settled or len(self._parts_of_day) != 1:
            return clock
        return in_part_of_day(None, clock, *self._parts_of_day) or clock

    def _period(self, item: Item) -> Iterator[Mention]:
        periods, span = period_meant(item.value, self._now.date(), self._tense_of(item)), self.span(item)
        ends: dict[Edge, tuple[list[date], Clock]] = {
            "start": ([period.first for period in periods], _FIRST_SECOND),
            "end": ([period.last for period in periods], _LAST_SECOND),
        }
        for edge, (days, clock) in ends.items():
            found = Mention("date", span, tuple(days), item.kind == "weak_period", edge=edge, phrase=span)
            yield found
            yield found._replace(sort="datetime", readings=tuple(datetimes_of(days, clock, self._now)), half="day")

    def _range(self, item: Item) -> Iterator[Mention]:
        inner, (first, last), phrase = item, item.value, self.span(item)
        while nested := next((part for part in inner.parts if part.kind in _RANGES), None):
            inner = nested
        parts = [part for part in inner.parts if part.value is not None]
        is_one_phrase = len(parts) != 2 or any(part.kind in ("shift", "shift_after") for part in parts)
        start_item, end_item = (item, item) if is_one_phrase else parts
        # A day before or after two times goes with the nearer one, so that each end has all its words.
        start_item = start_item._replace(start=item.start, parts=()) if inner.start > item.start else start_item
        end_item = end_item._replace(end=item.end) if inner.end < item.end else end_item
        first = self._under_way(first, last)
        starts = list(self._moment(start_item, first, item._replace(kind="range")))
        yield from (mention._replace(edge="start", phrase=phrase) for mention in starts)
        by_sort = {mention.sort: mention for mention in starts}
        if not (start := by_sort.get("datetime") or by_sort.get("date")):
            return
        begins = [day if isinstance(day, datetime) else self._on(day, _FIRST_SECOND)[0] for day in start.readings]
        pairs = [(begin, end) for begin in begins if (end := self._end_of(begin, last))]
        ends = tuple(dict.fromkeys(end for _, end in pairs))
        has_time, has_day = bool(last.clock or last.exact), bool(last.days or last.exact or "date" in by_sort)
        found = Mention("datetime", self.span(end_item), ends, False, start.is_vague, "end", phrase, start.borrows)
        if not ends:
            return
        yield found._replace(half="day" if not has_time else None if has_day else start.half)
        if has_day:
            yield found._replace(sort="date", readings=tuple(dict.fromkeys(end.date() for end in ends)))
        if has_time:
            order = by_sort["time"].readings if "time" in by_sort else ()  # so that the first readings go together
            pairs.sort(key=lambda pair: pair[0].time() not in order[:1])
            yield found._replace(sort="time", readings=tuple(dict.fromkeys(end.time() for _, end in pairs)))
        lengths = (_length(begin, end, has_time) for begin, end in pairs)
        yield found._replace(sort="amount", readings=tuple(dict.fromkeys(lengths)), edge=None, is_derived=True)

    def _under_way(self, first: Moment, last: Moment) -> Moment:
        """A range's start, if it has begun already: "October 1 to November 7" has, when it is said between them."""
        today, pattern = self._now.date(), first.days[0] if first.days else None
        if not (pattern and last.days) or self._tense == "future":
            return first
        begun = [day for day in dates_of(first.days, today, "past") if day < today][:1]
        if not any(end >= today for day in begun for end in islice(occurrences(last.days[0], day, 1), 1)):
            return first
        if pattern.month or self._tense == "past":
            return first._replace(days=fixed(*begun))
        # "Monday to Friday" on a Tuesday may be this week or the next, but a plan is for the next.
        return first if self._tense else first._replace(days=fixed(*begun, *dates_of(first.days, today)))

    def _on(self, day: date, clock: Clock) -> list[datetime]:
        return datetimes_of([day], clock, self._now)

    def _end_of(self, start: datetime, last: Moment) -> datetime | None:
        """The first moment after the start that fits. None if the words put the end before it."""
        if last.exact:
            return last.exact if last.exact >= start else None
        day, clock = start.date(), last.clock or _LAST_SECOND
        if last.days:  # "Monday to Monday" is a week
            earliest = day + _ONE_DAY * (last.days[0].day is None and not last.clock)
            days = [found for pattern in last.days for found in islice(occurrences(pattern, earliest, 1), 1)][:1]
        else:
            days = [day - _ONE_DAY, day, day + _ONE_DAY]  # in another zone it may be another day
        return min((end for day in days for end in self._on(day, clock) if end > start), default=None)

    def _end_after(self, start: Mention, length: Mention) -> Mention | None:
        """Three days from Monday end on Wednesday, and three nights on Thursday."""
        amount: Amount = length.readings[0]
        if not ((span := length_of(amount)) and amount.unit):
            return None
        is_in_days, has_time = amount.unit.size >= DAY.size, start.sort != "date" and start.half != "day"
        if (start.sort == "time" and is_in_days) or not (has_time or is_in_days):
            return None
        span += _ONE_DAY * -(not has_time and self._around.places(length.span)[1] not in self._nights)

        def later(value: Any) -> Any:
            if isinstance(value, time):
                return (datetime.combine(self._now.date(), value) + span).time()
            return value + span if is_in_days else (value.astimezone(UTC) + span).astimezone(value.tzinfo)

        try:
            ends = tuple(map(later, start.readings))
        except (OverflowError, ValueError):  # past the year 9999
            return None
        found = start._replace(span=length.span, readings=ends, edge="end", borrows=(), is_derived=True)
        return found._replace(is_vague=start.is_vague or length.is_vague)

    def _recurrence(self, item: Item) -> Iterator[Mention]:
        repeat: Recurrence = item.value
        span, limits = self.span(item), self._limits if len(self._repeats) == 1 else []
        readings = [repeat]
        for limit in limits:
            readings = [limited for reading in readings for limited in self._limited(reading, limit)]
        # Some take "every second Friday" for the second one of each month.
        is_vague = not readings or (any(part.kind == "ordinal" for part in item.parts) and repeat.interval > 2)
        yield Mention(
            "recurrence", span, tuple(readings or [repeat]), False, is_vague, borrows=tuple(map(self.span, limits))
        )
        if not self._dated and (first := repeat.first_date(self._now.date())):
            for mention in self._moment(item, Moment(fixed(first)), item):
                yield mention._replace(is_derived=True)
        for limit in (limit for limit in limits if limit.kind in ("date_limit", "period_limit")):
            days = tuple(reading.until for reading in readings)
            yield from [Mention("date", self.span(limit), days, edge="end", is_derived=True)] if days else []

    def _limited(self, repeat: Recurrence, limit: Item) -> list[Recurrence]:
        today = self._now.date()
        if limit.kind == "count_limit":
            return [repeat._replace(times=limit.value)]
        if limit.kind == "length_limit":
            return [lasting] if (lasting := repeat.lasting(limit.value)) else []
        if limit.kind == "date_limit":
            return [repeat._replace(until=day) for day in dates_of(limit.value, today, "future")]
        period = period_meant(limit.value, today, "future")[0]  # "until June" may end before it, or with it
        return [repeat._replace(until=day) for day in (period.first - _ONE_DAY, period.last) if day >= today]


def _length(start: datetime, end: datetime, has_time: bool) -> Amount:
    if has_time:
        return in_unit(None, plain(round(end.timestamp() - start.timestamp())), SECOND)
    return in_unit(None, plain((end.date() - start.date()).days + 1), DAY)


def _piece(item: Item, kinds: Sequence[str], is_alone: bool) -> Item:
    """The part of a moment that has its day or its time. One end of a range stays whole."""
    return next((part for part in item.parts if part.kind in kinds and is_alone), item)
