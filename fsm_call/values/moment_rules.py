"""The rules for dates and times that all languages share."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta
from dateutil.relativedelta import weekday as dateutil_weekday

from fsm_call.values.chart import Rule
from fsm_call.values.holidays import Holiday
from fsm_call.values.moments import MIDNIGHT, NOON, Clock, Day, Days, Moment, dates_of, fixed, occurrences
from fsm_call.values.numbers import Amount, Whole, same
from fsm_call.values.setting import Setting
from fsm_call.values.units import DAY, HOUR, MINUTE, MONTH, WEEK, YEAR, Unit


def in_part_of_day(_: Any, clock: Clock, part: str) -> Clock | None:
    early = clock.seconds % NOON
    if clock.is_settled and clock.seconds >= 13 * 3600:
        return clock if part != "morning" else None
    if part == "morning":
        return Clock(early, True, clock.zones)
    is_past_midnight = early < {"evening": 3600, "night": 6 * 3600}.get(part, 0)
    return Clock(early + (MIDNIGHT if is_past_midnight else NOON), True, clock.zones)


def clock_at(setting: Setting, hour: int, minute: int = 0, second: int = 0, is_padded: bool = False) -> Clock | None:
    """`is_padded` is for "08:15", which only a 24-hour clock shows."""
    if not (hour <= 24 and minute < 60 and second < 60):
        return None
    return Clock(hour * 3600 + minute * 60 + second, is_padded or not 0 < hour < 12)


def _hour(setting: Setting, hour: Whole) -> Clock | None:
    return clock_at(setting, hour.number)


def on_the_hour(setting: Setting, amount: Amount) -> Clock | None:
    """ "8 heures" and "8h30" are times as well as durations."""
    seconds = amount.readings[0] * 3600
    return (
        clock_at(setting, *divmod(int(seconds) // 60, 60))
        if amount.unit == HOUR and seconds % 60 == 0 <= seconds
        else None
    )


def minutes_of(value: Any) -> int | None:
    """The minutes in "ten past", "a quarter to" or "20 minutes past"."""
    if isinstance(value, Amount):
        minutes = value.readings[0] if value.unit == MINUTE else 0
    else:
        minutes = value.number if isinstance(value, Whole) else value * 60
    return int(minutes) if 0 < minutes < 60 and minutes == int(minutes) else None


def shifted(clock: Clock, value: Any, sign: int) -> Clock | None:
    if clock.seconds % 1800 or (sign < 0 and not clock.seconds) or not (minutes := minutes_of(value)):
        return None
    seconds = (clock.seconds + sign * minutes * 60) % MIDNIGHT
    return Clock(seconds, clock.is_settled)


def _on_day(setting: Setting, days: Days) -> date | None:
    return next(iter(dates_of(days, setting.now.date())), None)


def _moved(setting: Setting, span: Amount, sign: int, start: Moment | None = None) -> Moment | None:
    """Days and longer go by the calendar, and hours by the time that passes, so both hold across a change of clocks."""
    if (
        not span.unit
        or span.unit.dimension != DAY.dimension
        or not 0 < (seconds := span.readings[0] * span.unit.size) < 1e10
    ):
        return None
    if span.unit.size < DAY.size:
        moved = (setting.now.astimezone(UTC) + timedelta(seconds=sign * round(seconds))).astimezone(setting.now.tzinfo)
        return None if start else Moment(exact=moved)
    years, months = divmod(span.months, 12)
    rest = round((seconds - years * YEAR.size - months * MONTH.size) / DAY.size)
    day = _on_day(setting, start.days) if start else setting.now.date()
    with suppress(ValueError, OverflowError):
        return Moment(fixed(day + relativedelta(months=sign * span.months, days=sign * rest))) if day else None
    return None


def _from_moment(setting: Setting, span: Amount, start: Moment, sign: int) -> Moment | None:
    """ "Two days before Christmas", or "half an hour after 3pm"."""
    if start.exact:
        return _moved(setting._replace(now=start.exact), span, sign)
    if not start.clock:
        return _moved(setting, span, sign, start)
    if not (span.unit and span.unit.dimension == DAY.dimension):
        return None
    if span.unit.size >= DAY.size:
        moved = _moved(setting, span, sign, start) if start.days else None
        return moved and moved._replace(clock=start.clock)
    seconds = start.clock.seconds + sign * round(span.readings[0] * span.unit.size)
    is_within = 0 <= seconds < 2 * MIDNIGHT
    return start._replace(clock=start.clock._replace(seconds=seconds)) if is_within else None


def _day_beside(sign: int) -> Callable[[Setting, Days], Days | None]:
    def build(setting: Setting, days: Days) -> Days | None:
        return fixed(*(day + timedelta(sign) for day in dates_of(days, setting.now.date()))) or None

    return build


def _weekday_beside(sign: int) -> Callable[[Setting, int, Days], Days | None]:
    """The rule for "the Friday after Easter" and "the Monday before the 20th"."""

    def build(setting: Setting, weekday: int, days: Days) -> Days | None:
        day = _on_day(setting, days)
        return fixed(*occurrences(Day(weekday=weekday), day + timedelta(sign), sign)) if day else None

    return build


def twice_shifted(_: Any, shift: str) -> str | None:
    return {"next": "after next", "last": "before last"}.get(shift)


def _weekday_in(start: date, weekday: int) -> date:
    return start + timedelta(weekday - start.weekday())


def shifted_weekday(setting: Setting, shift: str, weekday: int) -> Days:
    """Said on a Monday, "next Thursday" is in three days for some and in ten for others."""
    today = setting.now.date()
    coming = today + timedelta((weekday - today.weekday() - 1) % 7 + 1)
    passed = today - timedelta((today.weekday() - weekday - 1) % 7 + 1)
    this_week = _weekday_in(today, weekday)
    return {
        "next": fixed(this_week + timedelta(7), coming),
        "last": fixed(this_week - timedelta(7), passed),
        "this": fixed(this_week) if this_week >= today else fixed(coming, this_week),
        "coming": fixed(coming),
        "passed": fixed(passed),
        "after next": fixed(coming + timedelta(7), this_week + timedelta(14)),
        "before last": fixed(passed - timedelta(7), this_week - timedelta(14)),
    }[shift]


STEPS = {"this": 0, "next": 1, "coming": 1, "after next": 2, "last": -1, "passed": -1, "before last": -2}


def _shifted_date(setting: Setting, shift: str, days: Days) -> Days | None:
    if days[0].year or days[0].day is None or abs(STEPS[shift]) > 1:
        return None
    today, step = setting.now.date(), STEPS[shift] or 1
    if shift == "this" and days[0].month:
        return with_fields(days, year=today.year)
    return fixed(*(next(occurrences(day, today + timedelta(step), step)) for day in days[:1]))


def _within(setting: Setting, days: Days, period: tuple[Unit, int]) -> Days | None:
    """ "Friday next week", "the 5th of this month" or "March 3rd last year"."""
    (unit, step), today, first = period, setting.now.date(), days[0]
    if unit == WEEK and first.day is None:
        return fixed(_weekday_in(today, first.weekday or 0) + timedelta(7 * step))
    if unit == MONTH and first.day and not first.month:
        there = today + relativedelta(months=step)
        return with_fields(days, year=there.year, month=there.month)
    return with_fields(days, year=today.year + step) if unit == YEAR and first.month else None


def with_fields(days: Days, **fields: int) -> Days | None:
    """None if they have other values for these, or there is no such date."""
    fitting = [day._replace(**fields) for day in days if all(getattr(day, key) is None for key in fields)]
    return tuple(day for day in fitting if is_possible(day)) or None


def is_possible(day: Day) -> bool:
    with suppress(ValueError, OverflowError):
        return bool(date(day.year or 2000, day.month or 1, 1 if day.day is None else day.day))
    return False


def day_and_month(_: Any, day: int, month: int) -> Days | None:
    return with_fields((Day(day=day),), month=month)


def _impossible(context: Any, day: int, month: int) -> bool | None:
    """ "September 31" is no date, and it is no month either."""
    return None if day_and_month(context, day, month) else True


def _on_weekday(_: Any, weekday: int, days: Days) -> Days | None:
    return with_fields(days, weekday=weekday) if days[0].day else None


def _weekday_near(setting: Setting, weekday: int, moment: Moment) -> Days | None:
    """ "Monday in two weeks"."""
    day = _on_day(setting, moment.days)
    return fixed(_weekday_in(day, weekday)) if day else None


def _nth_weekday(setting: Setting, count: int, weekday: int, month: int | tuple[Unit, int]) -> Days | None:
    """ "The first Monday of May", or "the last Friday of next month"."""
    today = setting.now.date()
    if count > 4 or (not isinstance(month, int) and month[0] != MONTH):
        return None
    there = (
        relativedelta(month=month, years=month < today.month)
        if isinstance(month, int)
        else relativedelta(months=month[1])
    )
    return fixed(today + there + relativedelta(day=1 if count > 0 else 31, weekday=dateutil_weekday(weekday, count)))


def full_year(setting: Setting, year: int) -> int:
    """Two digits stand for the year that ends so and is at most 30 years ahead."""
    return year if year > 99 else setting.now.year + 30 - (setting.now.year + 30 - year) % 100


def _holiday(setting: Setting, holiday: Holiday, year: int | None = None) -> Days | None:
    today = setting.now.date()
    days = filter(None, map(holiday.in_year, [year] if year else [today.year, today.year + 1]))
    return fixed(*[day for day in days if year or day >= today][:1]) or None


def _shifted_holiday(setting: Setting, shift: str, holiday: Holiday) -> Days | None:
    today, step = setting.now.date(), STEPS[shift]
    has_passed = (holiday.in_year(today.year) or today) < today
    return _holiday(setting, holiday, today.year + (step + has_passed - (step > 0) if step else 0))


def _together(_: Any, days: Days, clock: Clock) -> Moment:
    return Moment(days, clock)


def _on_part(context: Any, named: tuple[Days, str], clock: Clock) -> Moment | None:
    is_noon = clock.seconds == NOON and named[1] == "morning"  # a morning may last until then
    settled = clock if is_noon else in_part_of_day(context, clock, named[1])
    return settled and Moment(named[0], settled)


def swapped(build: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, first, second: build(context, second, first)


def _day_number(_: Any, number: Whole | int) -> int | None:
    if number == Whole(1):  # "this one may" has no date
        return None
    day = number.number if isinstance(number, Whole) else number
    return day if 1 <= day <= 31 else None


def _unit_shift(_: Any, shift: str, unit: Unit) -> tuple[Unit, int] | None:
    return (unit, STEPS[shift]) if unit in (WEEK, MONTH, YEAR) else None


DATE_RULES = [
    Rule("day_number", "whole|ordinal", _day_number),
    Rule("year", "whole", lambda _, whole: whole.number if 1000 <= whole.number <= 2999 else None),
    Rule("year", "pair", lambda _, pair: pair[0] * 100 + pair[1] if pair[0] in (19, 20) else None),
    Rule(
        "year",
        "of|' whole",
        lambda setting, whole: full_year(setting, whole.number) if 31 < whole.number < 100 else None,
    ),
    Rule("month", "month .", same),
    Rule("weekday", "day_name|short_day_name", same),
    Rule("weekday", "short_day_name .", same),
    Rule("date", "day_name", lambda _, weekday: (Day(weekday=weekday),)),
    Rule("date", "the ordinal", lambda _, day: (Day(day=day),) if 1 <= day <= 31 else None),
    Rule("date", "the? day_number day_word? of|-|/|.? month", day_and_month),
    Rule("date", "month ,|-|/? the? day_number", swapped(day_and_month)),
    Rule("impossible_date", "the? day_number of|.? month", _impossible),
    Rule("impossible_date", "month the? day_number", swapped(_impossible)),
    Rule(
        "date",
        "date ,|of|in|-|/? year_word? year",
        lambda _, days, year: with_fields(days, year=year) if days[0].month else None,
    ),
    Rule("date", "the? weekday ,|-? date|unlikely_date", _on_weekday),
    Rule("date", "the? weekday ,? the? day_number", lambda _, weekday, day: (Day(day=day, weekday=weekday),)),
    Rule("date", "the day_number weekday", lambda _, day, weekday: (Day(day=day, weekday=weekday),)),
    Rule("date", "relative_day", lambda setting, days: fixed(setting.now.date() + timedelta(days))),
    Rule("date", "the? shift weekday", shifted_weekday),
    Rule("date", "the? weekday shift_after", swapped(shifted_weekday)),
    Rule("date", "the? shift date|unlikely_date", _shifted_date),
    Rule("shifted_unit", "the? shift unit", _unit_shift),
    Rule(
        "shifted_unit", "the unit", lambda context, unit: _unit_shift(context, "this", unit) if unit == MONTH else None
    ),
    Rule("shifted_unit", "the? unit shift_after", swapped(_unit_shift)),
    Rule("partial_date", "weekday", lambda _, weekday: (Day(weekday=weekday),)),
    Rule("partial_date", "day_number day_word?", lambda _, day: (Day(day=day),)),
    Rule("partial_date", "the day_number day_word?", lambda _, day: (Day(day=day),)),
    Rule("date", "date|partial_date ,|of|in? shifted_unit", _within),
    Rule(
        "date",
        "shifted_unit ,|-|on? weekday",
        lambda setting, period, day: _within(setting, (Day(weekday=day),), period),
    ),
    Rule("date", "weekday ,? relative", _weekday_near),
    Rule("date", "relative ,|on weekday", swapped(_weekday_near)),
    Rule("date", "the? ordinal|final weekday of|in month|shifted_unit", _nth_weekday),
    Rule("final", "shift", lambda _, shift: -1 if shift == "last" else None),
    Rule("date", "the? holiday", _holiday),
    Rule("date", "the? holiday of|in? year_word? year", _holiday),
    Rule("date", "the? shift holiday", _shifted_holiday),
    Rule(
        "date",
        "holiday of? shifted_unit",
        lambda s, rule, period: _holiday(s, rule, s.now.year + period[1]) if period[0] == YEAR else None,
    ),
    Rule("relative", "in amount", lambda setting, span: _moved(setting, span, 1)),
    Rule("relative", "amount later", lambda setting, span: _moved(setting, span, 1)),
    Rule("relative", "amount ago", lambda setting, span: _moved(setting, span, -1)),
    Rule("relative", "ago_before amount", lambda setting, span: _moved(setting, span, -1)),
    Rule("relative", "amount after moment", lambda setting, span, start: _from_moment(setting, span, start, 1)),
    # "A week from Friday" is a day, and "two hours from 2pm" a length with its start.
    Rule(
        "relative",
        "amount from moment",
        lambda setting, span, start: None if start.clock else _from_moment(setting, span, start, 1),
    ),
    Rule("relative", "amount before moment", lambda setting, span, start: _from_moment(setting, span, start, -1)),
    Rule("date", "relative", lambda _, moment: None if moment.clock else moment.days or None),
    Rule("date", "the? day_word after date", _day_beside(1)),
    Rule("date", "the? day_word before date", _day_beside(-1)),
    Rule("date", "the? weekday after date", _weekday_beside(1)),
    Rule("date", "the? weekday before date", _weekday_beside(-1)),
    Rule("shift_after", "after|before shift", twice_shifted),
    Rule("date", "on short_day_name", lambda _, weekday: (Day(weekday=weekday),)),
]
TIME_RULES = [
    Rule("hour", "whole", _hour),
    Rule("hour", "pair", lambda setting, pair: clock_at(setting, *pair)),
    Rule("hour", "whole oh digit", lambda setting, hour, digit: clock_at(setting, hour.number, int(digit))),
    Rule("time", "hour|time oclock", same),
    Rule("time", "at about? hour", same),
    Rule("time", "at|about time", same),
    Rule(
        "time",
        "hour|time .? meridiem",
        lambda _, clock, part: (
            in_part_of_day(_, clock, part) if clock.seconds < 13 * 3600 or part != "morning" else None
        ),
    ),
    Rule("time", "hour|time in|at|of? the? part_of_day", in_part_of_day),
    Rule("time", "in|at|of? the? part_of_day ,? hour|time", swapped(in_part_of_day)),
    Rule("minutes", "whole|fraction|amount", lambda _, value: value if minutes_of(value) else None),
    Rule("time", "minutes past hour|time", lambda _, minutes, clock: shifted(clock, minutes, 1)),
    # "5 to 7" is a range, and "five to seven" a time.
    Rule(
        "time",
        "minutes to hour|time",
        lambda _, minutes, clock: shifted(clock, minutes, -1) if _is_spoken(minutes) else None,
    ),
    Rule("day_part", "date in|at|of? the? part_of_day", lambda _, days, part: (days, part)),
    Rule(
        "day_part", "relative_part", lambda setting, named: (fixed(setting.now.date() + timedelta(named[0])), named[1])
    ),
    Rule(
        "day_part",
        "shift part_of_day",
        lambda s, shift, part: (fixed(s.now.date() + timedelta(STEPS[shift])), part) if abs(STEPS[shift]) < 2 else None,
    ),
    Rule("moment", "date", lambda _, days: Moment(days)),
    Rule("moment", "day_part", lambda _, named: Moment(named[0])),
    Rule("moment", "time", lambda _, clock: Moment(clock=clock)),
    Rule("moment", "relative", lambda _, moment: moment if moment.exact else None),
    Rule("moment", "now", lambda setting: Moment(exact=setting.now)),
    Rule("moment", "date ,|-? time", _together),
    Rule("moment", "date ,? starting from? time", _together),
    Rule("moment", "date about hour", _together),
    Rule("moment", "time ,|on|of? date", swapped(_together)),
    Rule("moment", "day_part ,|about? time|hour", _on_part),
    Rule("moment", "time|hour on|of? day_part", swapped(_on_part)),
    Rule("moment", "the? end_of the? date", lambda _, days: Moment(days, Clock(MIDNIGHT - 1, True))),
    Rule("moment", "the? end_of_day", lambda setting: Moment(fixed(setting.now.date()), Clock(MIDNIGHT - 1, True))),
    Rule("moment", "short_day_name .|,? time", lambda _, weekday, clock: Moment((Day(weekday=weekday),), clock)),
    Rule("moment", "time on? short_day_name", lambda _, clock, weekday: Moment((Day(weekday=weekday),), clock)),
    Rule("time", "time zone", lambda _, clock, zones: None if clock.zones else clock._replace(zones=zones)),
    Rule("moment", "amount after moment", lambda setting, span, start: _from_moment(setting, span, start, 1)),
    Rule("moment", "amount before moment", lambda setting, span, start: _from_moment(setting, span, start, -1)),
]


def _is_spoken(minutes: Any) -> bool:
    return not isinstance(minutes, Whole) or (minutes.is_spelled and minutes.number % 5 == 0)
