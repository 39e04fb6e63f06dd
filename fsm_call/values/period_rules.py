"""The rules for periods, such as "last week", and for ranges between two dates or times."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from fsm_call.values.chart import Rule
from fsm_call.values.moment_rules import STEPS, full_year, swapped, with_fields
from fsm_call.values.moments import (
    LAST_DAY,
    MIDNIGHT,
    Clock,
    Day,
    Days,
    Moment,
    Period,
    Periods,
    dates_of,
    fixed,
    period_meant,
    seconds_of,
)
from fsm_call.values.numbers import Amount, Whole, in_unit, plain, same
from fsm_call.values.setting import Setting
from fsm_call.values.units import DAY, MONTH, WEEK, YEAR, Unit

Range = tuple[Moment, Moment]
_MONTHS = {"month": 1, "quarter": 3, "half year": 6, "year": 12, "decade": 120, "century": 1200}
_WEEKDAYS = {"week": (0, 6), "workweek": (0, 4), "weekend": (5, 6)}
_GRAINS = {WEEK: "week", MONTH: "month", YEAR: "year", Unit(YEAR.dimension, 10 * YEAR.size): "decade"}
_ONE_DAY = timedelta(1)


def around(day: date, grain: str, step: int = 0) -> Period:
    """The week, month or other such period of the calendar that has this day, or one that is some steps from it."""
    if grain in _WEEKDAYS:
        first, last = (day + timedelta(7 * step + weekday - day.weekday()) for weekday in _WEEKDAYS[grain])
        return Period(first, last)
    year, month = divmod(((12 * day.year + day.month - 1) // _MONTHS[grain] + step) * _MONTHS[grain], 12)
    return Period(first := date(year, month + 1, 1), first + relativedelta(months=_MONTHS[grain]) - _ONE_DAY)


def _near(setting: Setting) -> Periods:
    """The years that a period without one may be in."""
    return tuple(around(setting.now.date(), "year", step) for step in (-1, 0, 1))


def _year(_: Any, year: int) -> Periods:
    return (around(date(year, 1, 1), "year"),)


def _nth(_: Any, place: int, grain: str, within: Periods, count: int = 1) -> Periods | None:
    """The first or another part of each period, or its last for -1. A week belongs where its Thursday is."""
    found = []
    for period in within:
        edge, step = (period.first, 1) if place > 0 else (period.last, -1)
        if grain in _WEEKDAYS:
            deciding = 5 if grain == "weekend" else 3
            edge += timedelta(step * (step * (deciding - edge.weekday()) % 7))
        ends = sorted(around(edge, grain, place - step + step * more) for more in (0, count - 1))
        if all(part.first <= period.last and period.first <= part.last for part in ends):
            found.append(Period(ends[0].first, ends[1].last))
    return tuple(found) or None


def _several(context: Any, place: int, count: Whole, grain: str, within: Periods) -> Periods | None:
    return _nth(context, place, grain, within, count.number) if abs(place) == 1 and count.number else None


def _month_in(context: Any, month: int, years: Periods) -> Periods | None:
    return _nth(context, month, "month", years) if years[0] == around(years[0].first, "year") else None


def _numbered(grain: str) -> Callable[..., Periods | None]:
    """The rule for "Q3" and "week 10", with their year or without."""

    def build(setting: Setting, number: Whole, years: Periods | None = None) -> Periods | None:
        return _nth(setting, number.number, grain, years or _near(setting)) if number.number else None

    return build


def _shifted(setting: Setting, shift: str, grain: str) -> Periods | None:
    """ "The past week" is the days up to today, which `_rolling` gives."""
    if shift == "passed" and grain in ("week", "month", "year") and setting.conventions.language == "en":
        return _rolling(setting, shift, in_unit(None, plain(1), next(u for u in _GRAINS if _GRAINS[u] == grain)))
    return (around(setting.now.date(), grain, STEPS[shift]),)


def _shifted_month(setting: Setting, shift: str, month: int) -> Periods | None:
    step, today = STEPS[shift], setting.now.date()
    years = step - (month > today.month) if step > 0 else step + (month < today.month) if step else 0
    return _month_in(setting, month, _year(setting, today.year + years))


def length_of(span: Amount) -> relativedelta | None:
    """A duration as the calendar counts it."""
    if not (span.unit and span.unit.dimension == DAY.dimension and 0 < span.readings[0] * span.unit.size < 1e10):
        return None
    years, months = divmod(span.months, 12)
    seconds = span.readings[0] * span.unit.size - years * YEAR.size - months * MONTH.size
    return relativedelta(months=span.months, seconds=round(seconds))


def _rolling(setting: Setting, shift: str, span: Amount) -> Periods | None:
    """ "The past 30 days" end today, and "the next five" start tomorrow."""
    today, step = setting.now.date(), STEPS[shift]
    if not ((length := length_of(span)) and span.unit and span.unit.size >= DAY.size and abs(step) == 1):
        return None
    days = relativedelta(months=span.months, days=length.days)
    return (Period(today - days, today) if step < 0 else Period(today + _ONE_DAY, today + days),)


def _rolling_hours(setting: Setting, shift: str, span: Amount) -> Range | None:
    if not ((length := length_of(span)) and span.unit and span.unit.size < DAY.size and abs(STEPS[shift]) == 1):
        return None
    first, last = sorted([setting.now, setting.now + STEPS[shift] * length])
    return Moment(exact=first), Moment(exact=last)


def _working_days(setting: Setting, shift: str, count: Whole, weekdays: tuple[int, ...]) -> Periods | None:
    """ "The next four business days"."""
    if abs(step := STEPS[shift]) != 1 or not 0 < count.number < 400:
        return None
    days = (setting.now.date() + timedelta(step * away) for away in range(1, 7 * count.number + 1))
    chosen = [day for day in days if day.weekday() in weekdays][: count.number]
    return (Period(min(chosen), max(chosen)),)


def _several_shifted(setting: Setting, shift: str, count: Whole, grain: str) -> Periods | None:
    """ "The past two quarters"."""
    if abs(step := STEPS[shift]) != 1 or not count.number or grain in ("week", "month", "year"):
        return None
    ends = sorted(around(setting.now.date(), grain, step * away) for away in (1, count.number))
    return (Period(ends[0].first, ends[1].last),)


def _decade(setting: Setting, whole: Whole) -> Periods | None:
    is_round = whole.number % 10 == 0 and (20 <= whole.number < 100 or 1000 <= whole.number < 3000)
    return (around(date(whole.number + 1900 * (whole.number < 100), 1, 1), "decade"),) if is_round else None


def _week_from(setting: Setting, grain: str, days: Days) -> Periods | None:
    starts = dates_of(days, setting.now.date(), "past") + dates_of(days, setting.now.date())
    starts = [day for day in starts if day.weekday() in (0, 6)] or starts
    return tuple(sorted({Period(day, day + timedelta(6)) for day in starts})) or None if grain == "week" else None


def _since(setting: Setting, start: Moment) -> Range | None:
    today = setting.now.date()
    days = fixed(*dates_of(start.days, today, "past")) or fixed(today)
    end = Moment(exact=setting.now) if start.clock or start.exact else Moment(fixed(today))
    return start if start.exact else start._replace(days=days), end


def _lasting(setting: Setting, span: Amount, start: Moment) -> Range | None:
    """ "For three days from Monday" ends on Wednesday."""
    length, days = length_of(span), dates_of(start.days, setting.now.date())
    if start.clock or not (length and days and span.unit and span.unit.size >= DAY.size):
        return None
    return Moment(fixed(days[0])), Moment(fixed(days[0] + length - _ONE_DAY))


def _first_day(_: Any, periods: Periods) -> Moment:
    first = periods[0].first
    return Moment((Day(month=first.month, day=first.day),) if len(periods) > 1 else fixed(first))


def _last_day(setting: Setting, periods: Periods) -> Days:
    """A week may end on its Friday, or on its Sunday."""
    ends = [period.last for period in period_meant(periods, setting.now.date(), "future")]
    is_week = periods[0].last - periods[0].first == timedelta(6)
    return fixed(*[ends[0] - timedelta(2)] * is_week, *ends)


def _period_range(setting: Setting, first: Moment | Periods, last: Moment | Periods) -> Range | None:
    start = first if isinstance(first, Moment) else _first_day(setting, first)
    if not isinstance(last, Moment):
        end = last[0].last
        last = Moment((Day(month=end.month, day=LAST_DAY),) if len(last) > 1 else fixed(end))
    return _range(setting, start, last)


def _range(_: Any, first: Moment, last: Moment) -> Range | None:
    """Each end lends the other what it leaves unsaid. `selection` then puts the end after the start."""
    if not (first.days or first.exact or last.days or last.exact):
        return None
    if first.days and last.days:
        if last.clock and not first.clock and not first.days[0].month:  # "las 3 y las 8" are hours
            return None
        start, end = first.days, last.days
        if end[0].month and start[0].day and not start[0].month and start[0].day <= (end[0].day or 0):
            start = with_fields(start, month=end[0].month) or start
        if end[0].year and start[0].month and not start[0].year:
            start = with_fields(start, year=end[0].year - (start[0].month > (end[0].month or 0))) or start
        return first._replace(days=start), last
    if first.clock and last.clock:
        return _range_on(_, first.days or last.days, _clock_range(_, first.clock, last.clock))
    return (first, last) if first.exact or last.exact else None


def _clock_range(_: Any, first: Clock, last: Clock) -> Range:
    """In "from 2 to 4 pm" the start is the last such hour before the end. One zone holds for both."""
    first, last = first._replace(zones=first.zones or last.zones), last._replace(zones=last.zones or first.zones)
    if first.is_settled or last.is_settled:
        start, end = min(
            ((a, b) for a in seconds_of(first) for b in seconds_of(last)),
            key=lambda pair: (pair[1] - pair[0] - 1) % MIDNIGHT,
        )
        first, last = Clock(start, True, first.zones), Clock(end, True, last.zones)
    return Moment(clock=first), Moment(clock=last)


def _range_on(_: Any, days: Days, ends: Range) -> Range | None:
    return (ends[0]._replace(days=days), ends[1]) if ends[0].clock and not ends[0].days else None


def _to_day_number(context: Any, first: Moment, day: int) -> Range | None:
    start = first.days[0] if first.days and not first.clock else Day()
    is_dated = start.day and (start.month or start.weekday is None)  # "Monday 3-8" has hours
    return _range(context, first, Moment((Day(day=day),))) if is_dated else None


def _from_day_number(context: Any, day: int, last: Moment) -> Range | None:
    is_dated = last.days and last.days[0].day and not last.clock
    return _range(context, Moment((Day(day=day),)), last) if is_dated else None


def _whole_amount(build: Callable[..., Any], is_shift_last: bool) -> Callable[..., Any]:
    """The rule for a shift that stands inside or after its amount, as in "3 prochaines semaines"."""

    def rule(setting: Setting, count: Whole, first: Any, second: Any) -> Any:
        unit, shift = (first, second) if is_shift_last else (second, first)
        return build(setting, shift, in_unit(setting, plain(count.number), unit))

    return rule


RULES = [
    Rule("grain", "unit", lambda _, unit: _GRAINS.get(unit)),
    Rule("period", "the? shift grain", _shifted),
    Rule("period", "the? grain shift_after", swapped(_shifted)),
    Rule("period", "the? shift amount", _rolling),
    Rule("period", "the? shift whole grain", _several_shifted),
    Rule("period", "the? shift month", _shifted_month),
    Rule("period", "the? shift whole day_group", _working_days),
    Rule("range", "the? shift amount", _rolling_hours),
    Rule("range", "the? shift unit", lambda s, shift, unit: _rolling_hours(s, shift, in_unit(s, plain(1), unit))),
    *(
        Rule(kind, pattern, _whole_amount(build, "after" in pattern))
        for kind, build in (("period", _rolling), ("range", _rolling_hours))
        for pattern in ("the? whole shift unit", "the? whole unit shift_after")
    ),
    # A bare year, month or "the week" is as often something else, such as a number, a name or "may".
    Rule("weak_period", "the? grain", lambda setting, grain: _shifted(setting, "this", grain)),
    Rule("weak_period", "year", lambda _, year: _year(_, year) if 1500 <= year < 2200 else None),
    Rule("weak_period", "month", lambda setting, month: _month_in(setting, month, _near(setting))),
    Rule("period", "in|during weak_period", same),
    Rule("period", "on|at the? grain", lambda s, grain: _shifted(s, "this", grain) if grain == "weekend" else None),
    Rule("period", "year_word year", _year),
    Rule("years", "year", _year),
    Rule("years", "period|weak_period", lambda _, found: found if found[0] == around(found[0].first, "year") else None),
    Rule("period", "month ,|-|/|of|in? years", _month_in),
    Rule("period", "year -|/? month", lambda _, year, month: _month_in(_, month, _year(_, year))),
    Rule("month_number", "whole", lambda _, whole: whole.number if 1 <= whole.number <= 12 else None),
    Rule("period", "month_number -|/ year", lambda _, month, year: _month_in(_, month, _year(_, year))),
    Rule("period", "year -|/ month_number", lambda _, year, month: _month_in(_, month, _year(_, year))),
    Rule(
        "period",
        "month whole",
        lambda s, month, n: _month_in(s, month, _year(s, full_year(s, n.number))) if 31 < n.number < 100 else None,
    ),
    Rule("period", "the? whole '? decade_ending", _decade),
    *(
        rule
        for word, grain in (("quarter_letter", "quarter"), ("half_letter", "half year"), ("week_word", "week"))
        for rule in (
            Rule("period", f"{word} whole", _numbered(grain)),
            Rule("period", f"{word} whole ,|-|/|of? years", _numbered(grain)),
            Rule("period", f"year -|/? {word} whole", lambda s, year, n, g=grain: _numbered(g)(s, n, _year(s, year))),
        )
    ),
    Rule("period", "the? ordinal|final grain of|in? period|weak_period", _nth),
    Rule("period", "the? ordinal|final whole grain of|in? period|weak_period", _several),
    Rule(
        "period",
        "the? ordinal grain",
        lambda s, place, grain: _nth(s, place, grain, _near(s)) if grain in ("quarter", "half year") else None,
    ),
    Rule("period", "the? grain starting date", _week_from),
    Rule("period", "grain to_date", lambda s, grain: (Period(around(s.now.date(), grain).first, s.now.date()),)),
    Rule(
        "period",
        "the? rest_of period|weak_period",
        lambda s, found: (
            tuple(Period(s.now.date(), p.last) for p in found if p.first <= s.now.date() <= p.last) or None
        ),
    ),
    Rule("date", "the? end_of period|weak_period", _last_day),
    Rule("date", "the? start_of period|weak_period", lambda _, periods: _first_day(_, periods).days),
    Rule("range", "for amount from moment", _lasting),
    Rule("range", "since moment", _since),
    Rule("range", "since period|weak_period", lambda setting, periods: _since(setting, _first_day(setting, periods))),
    Rule("range", "moment until|- moment", _range),
    Rule("range", "between moment and moment", _range),
    Rule("range", "period|weak_period until|- period|moment", _period_range),
    Rule("range", "moment until|- period", _period_range),
    Rule("range", "from weak_period until|- weak_period", _period_range),
    Rule("months", "month", lambda setting, month: _month_in(setting, month, _near(setting))),
    Rule("range", "months until|- months", _period_range),
    Rule("range", "between period|weak_period and period|weak_period|moment", _period_range),
    Rule("range", "moment until|- the? day_number", _to_day_number),
    Rule("range", "the? day_number .? until|- moment", _from_day_number),
    Rule("range", "between the? day_number and moment", _from_day_number),
    Rule("range", "hour|time until|- time", _clock_range),
    Rule("range", "time until|- hour", _clock_range),
    Rule("range", "between hour|time and time", _clock_range),
    Rule("range", "between time and hour", _clock_range),
    Rule("range", "between time|hour and now", lambda s, clock: _since(s, Moment(clock=clock))),
    Rule("hour_range", "from hour until|- hour", _clock_range),
    Rule("hour_range", "between hour and hour", _clock_range),
    Rule("loose_range", "hour until|- hour", _clock_range),
    Rule("range_days", "date", same),
    Rule("range_days", "day_part", lambda _, named: named[0]),
    Rule("range_days", "short_day_name", lambda _, weekday: (Day(weekday=weekday),)),
    Rule("range", "range_days ,? from|at? range|hour_range|loose_range", _range_on),
    Rule("range", "range|hour_range|loose_range ,|on|of? range_days", swapped(_range_on)),
]
