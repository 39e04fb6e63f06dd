"""Dates and times as far as they were said, and what they mean at a given moment."""

from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice
from typing import NamedTuple

from fsm_call.values.setting import Tense

NOON, MIDNIGHT = 12 * 3600, 24 * 3600
LAST_DAY = -1  # as `Day.day`, of a month whose length depends on the year
_RECENT = timedelta(60)  # a date with no year that passed so lately may be the one that is meant


class Day(NamedTuple):
    """A date, as far as it was said."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None


Days = tuple[Day, ...]  # several if the words are ambiguous, the likeliest first


class Clock(NamedTuple):
    seconds: int  # since midnight; from `MIDNIGHT` on, it is in the night after the day that was named
    is_settled: bool  # otherwise it may be twelve hours later
    zones: tuple[tzinfo, ...] = ()  # that its zone's name may mean; none for the user's


class Moment(NamedTuple):
    days: Days = ()
    clock: Clock | None = None
    exact: datetime | None = None  # "in an hour" needs neither


class Period(NamedTuple):
    """Some whole days."""

    first: date
    last: date


Periods = tuple[Period, ...]  # in order; several if the words name no year, as "in March"


def period_meant(periods: Periods, today: date, tense: Tense) -> list[Period]:
    """The current one, or else the next. The last one is meant in the past tense, and may be if it is the nearer."""
    passed = [period for period in periods if period.last < today][-1:]
    coming = [period for period in periods if period.last >= today][:1]
    if not (passed and coming) or coming[0].first <= today or tense == "future":
        return coming or passed
    if tense == "past":
        return passed
    if today - passed[0].last >= coming[0].first - today:
        return coming
    return coming + passed if tense == "ahead" else passed + coming


def fixed(*days: date) -> Days:
    return tuple(dict.fromkeys(Day(day.year, day.month, day.day) for day in days))


def occurrences(pattern: Day, start: date, step: int) -> Iterator[date]:
    """The dates that fit, from `start` on, going forward or back. A weekday only counts where no month is given."""
    if pattern.day is None:
        yield start + timedelta(step * (step * ((pattern.weekday or 0) - start.weekday()) % 7))
        return
    for count in range(1 if pattern.year else 9 if pattern.month else 15):
        year, month = divmod(start.year * 12 + start.month - 1 + step * count * (12 if pattern.month else 1), 12)
        with suppress(ValueError):
            year, month = pattern.year or year, pattern.month or month + 1
            found = date(year, month, monthrange(year, month)[1] if pattern.day == LAST_DAY else pattern.day)
            if (pattern.year or (found - start).days * step >= 0) and (
                pattern.month or pattern.weekday in (None, found.weekday())
            ):
                yield found


def dates_of(days: Days, today: date, tense: Tense = None) -> list[date]:
    """A date that isn't given in full is the next such one, and in the past tense the last."""
    if tense == "past":
        coming = dates_of(days, today)
        last = [day for pattern in days for day in islice(occurrences(pattern, today, -1), 1)]
        last += [today - timedelta(7)] * (last == [today] and days[0].day is None)
        is_far = bool(coming and last) and today - last[0] > max(coming[0] - today, 3 * _RECENT)
        is_at_odds = any(day.weekday is not None and day.day for day in days)  # the weekday may fit only one
        return list(dict.fromkeys(coming + last if is_far or is_at_odds or not last else last))
    found = []
    for pattern in days:
        for first in occurrences(pattern, today, 1):
            found.append(first)
            if pattern.day is None and first == today:
                found.append(first + timedelta(7))
            elif pattern.weekday not in (None, first.weekday()):  # "Monday, March 3rd" in a year where that is wrong
                found.append(first + timedelta(((pattern.weekday or 0) - first.weekday() + 3) % 7 - 3))
            elif pattern.weekday is not None and pattern.day and not pattern.month:  # "Tuesday the 4th" may be far off
                found += [
                    day
                    for day in islice(occurrences(pattern, today, -1), 1)
                    if 3 * (today - day) < first - today > _RECENT
                ]
                found.sort(key=lambda day: abs(day - today))
            elif pattern.month and not pattern.year and tense != "future":
                found += [day for day in occurrences(pattern, today, -1) if today - day <= _RECENT]
            break
    return list(dict.fromkeys(found))


def seconds_of(clock: Clock) -> list[int]:
    """With no word on the half of the day, the one in waking hours is likelier."""
    early = clock.seconds % NOON
    return [clock.seconds] if clock.is_settled else sorted([early, early + NOON], reverse=early < 7 * 3600)


def times_of(clock: Clock) -> list[time]:
    return [(datetime.min + timedelta(seconds=seconds)).time() for seconds in seconds_of(clock)]


def datetimes_of(days: list[date], clock: Clock, now: datetime) -> list[datetime]:
    """With no day, the next time that the clock shows this. An hour that a change of clocks repeats gives both."""
    found = []
    for zone in clock.zones or [now.tzinfo]:
        for day in days or [now.astimezone(zone).date()]:
            for seconds in seconds_of(clock):
                local = datetime.combine(day, time(), zone) + timedelta(seconds=seconds)
                local += timedelta(not days and local < now)
                for fold in (0, 1):  # through UTC, which also mends a time that the change skips
                    found.append(local.replace(fold=fold).astimezone(UTC))
    unique = list(dict.fromkeys(found))
    return [moment.astimezone(now.tzinfo) for moment in (unique if days else sorted(unique))]
