"""Repeats, such as "every other Friday": their rules, their RRULE and their dates."""

from datetime import date, datetime, time
from itertools import islice
from typing import Any, NamedTuple

from dateutil.rrule import rrulestr

from fsm_call.values.chart import Rule
from fsm_call.values.moments import Days
from fsm_call.values.numbers import Amount, Whole, same
from fsm_call.values.units import DAY, HOUR, MINUTE, MONTH, WEEK, YEAR, Unit

FREQUENCIES = {MINUTE: "MINUTELY", HOUR: "HOURLY", DAY: "DAILY", WEEK: "WEEKLY", MONTH: "MONTHLY", YEAR: "YEARLY"}
DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
Weekdays = tuple[int, ...]


class Recurrence(NamedTuple):
    unit: Unit
    interval: int = 1
    weekdays: Weekdays = ()
    place: int = 0  # of those weekdays in their month; -1 for the last
    day: int = 0  # of the month
    month: int = 0
    times: int = 0
    until: date | None = None

    def rrule(self, has_time: bool = False) -> str:
        """RFC 5545 wants an UNTIL with a time where the first occurrence has one."""
        parts = {
            "FREQ": FREQUENCIES[self.unit],
            "INTERVAL": self.interval > 1 and self.interval,
            "BYMONTH": self.month,
            "BYMONTHDAY": self.day,
            "BYDAY": ",".join(f"{self.place or ''}{DAY_CODES[weekday]}" for weekday in self.weekdays),
            "COUNT": self.times,
            "UNTIL": self.until and self.until.isoformat().replace("-", "") + "T235959" * has_time,
        }
        return ";".join(f"{key}={value}" for key, value in parts.items() if value)

    def first_date(self, earliest: date) -> date | None:
        """None if the words name no day, as "every week" doesn't."""
        if not (self.weekdays or self.day or (self.unit, self.interval) == (DAY, 1)):
            return None
        rule = rrulestr(self._replace(interval=1, until=None).rrule(), dtstart=datetime.combine(earliest, time()))
        return next((moment.date() for moment in islice(rule, 1)), None)

    def lasting(self, span: Amount) -> "Recurrence | None":
        """With the count of its occurrences in a length of time, if that is the same from any start."""
        if not span.unit or {span.unit, self.unit} - {DAY, WEEK} and span.unit != self.unit:
            return None
        times = span.readings[0] * span.unit.size / (self.unit.size * self.interval)
        is_whole = times.denominator == 1 and times > 0
        return self._replace(times=int(times) * (len(self.weekdays) or 1)) if is_whole else None


def _every(_: Any, unit: Unit, interval: int = 1) -> Recurrence | None:
    if unit.dimension == WEEK.dimension and unit.size == 2 * WEEK.size:  # a fortnight
        unit, interval = WEEK, 2 * interval
    return Recurrence(unit, interval) if unit in FREQUENCIES and 0 < interval < 1000 else None


def _every_amount(context: Any, span: Amount) -> Recurrence | None:
    count = span.readings[0]
    if span.unit == HOUR and count.denominator > 1:
        span, count = span._replace(unit=MINUTE), 60 * count
    return _every(context, span.unit, int(count)) if span.unit and count.denominator == 1 else None


def _on_weekdays(_: Any, repeat: Recurrence, weekdays: Weekdays) -> Recurrence | None:
    return repeat._replace(weekdays=weekdays) if repeat.unit == WEEK and not repeat.weekdays else None


def _but_on(_: Any, repeat: Recurrence, left_out: Weekdays) -> Recurrence | None:
    days = range(7) if (repeat.unit, repeat.interval) == (DAY, 1) else repeat.weekdays
    kept = tuple(day for day in days if day not in left_out)
    return repeat._replace(unit=WEEK, weekdays=kept) if kept and not repeat.place else None


def _in_month(_: Any, repeat: Recurrence, place: int, weekday: int | None = None) -> Recurrence | None:
    if repeat.unit != MONTH or repeat.day or repeat.weekdays or place > (31 if weekday is None else 5):
        return None
    return repeat._replace(day=place) if weekday is None else repeat._replace(weekdays=(weekday,), place=place)


def _on_date(_: Any, repeat: Recurrence, days: Days) -> Recurrence | None:
    year, month, day, _weekday = days[0]
    is_plain = repeat == Recurrence(YEAR, repeat.interval) and len(days) == 1 and not year
    return repeat._replace(month=month, day=day) if is_plain and month and day else None


def _joined(_: Any, first: Weekdays, second: Weekdays) -> Weekdays:
    return tuple(sorted({*first, *second}))


def _through(_: Any, first: int, last: int) -> Weekdays:
    return tuple(sorted((first + step) % 7 for step in range((last - first) % 7 + 1)))


def _weekly(_: Any, weekdays: Weekdays, interval: int = 1) -> Recurrence:
    return Recurrence(WEEK, interval, weekdays)


def _times(_: Any, count: Whole) -> int | None:
    return count.number or None


RULES = [
    Rule("weekdays", "weekday", lambda _, weekday: (weekday,)),
    Rule("weekdays", "weekday until|- weekday", _through),
    Rule("weekdays", "day_group|habitual_days", same),
    Rule("weekdays", "weekdays ,|/|&? and? the? weekdays", _joined),
    Rule("habitual_days", "habitual_days ,|/|&? and? the? habitual_days", _joined),
    Rule("recurrence", "on? habitual_days", _weekly),
    Rule("recurrence", "every weekdays", _weekly),
    Rule("recurrence", "every unit", _every),
    Rule("recurrence", "every grain", lambda _, grain: Recurrence(MONTH, 3) if grain == "quarter" else None),
    Rule("recurrence", "every part_of_day", lambda _, part: Recurrence(DAY)),
    Rule("recurrence", "every amount", _every_amount),
    Rule("recurrence", "every other|ordinal unit", lambda _, interval, unit: _every(_, unit, interval)),
    Rule("recurrence", "every other|ordinal weekdays", lambda _, interval, days: _weekly(_, days, interval)),
    Rule("recurrence", "recurrence ,|on? weekdays", _on_weekdays),
    Rule("recurrence", "weekdays ,? recurrence", lambda _, days, repeat: _on_weekdays(_, repeat, days)),
    Rule("recurrence", "recurrence ,? except on? weekdays", _but_on),
    Rule("monthly", "recurrence", same),
    Rule("monthly", "the|a? unit", lambda _, unit: Recurrence(MONTH) if unit == MONTH else None),
    Rule("recurrence", "every? on? the? ordinal|final weekday of|in monthly", lambda _, n, d, r: _in_month(_, r, n, d)),
    Rule("recurrence", "on? the? day_number|final day_word? of? recurrence", lambda _, day, r: _in_month(_, r, day)),
    Rule("recurrence", "every day_number|final day_word? of|in monthly", lambda _, day, r: _in_month(_, r, day)),
    Rule("recurrence", "recurrence ,? on? the ordinal|final weekday", _in_month),
    Rule("recurrence", "recurrence ,? on? the day_number", _in_month),
    Rule("recurrence", "recurrence ,|on? date", _on_date),
    Rule("recurrence", "every date", lambda _, days: _on_date(_, Recurrence(YEAR), days)),
    # These end a repeat, wherever they stand in its request.
    Rule("count_limit", "for? whole times", _times),
    Rule("length_limit", "for amount", same),
    Rule("date_limit", "ending date", same),
    Rule("period_limit", "ending period|weak_period", same),
]
