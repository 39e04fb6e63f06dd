"""Numbers, dates and times that are written in digits. Patterns find them, since spaces matter here."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from typing import Any

import regex

from fsm_call.values.moment_rules import clock_at, full_year, is_possible
from fsm_call.values.moments import Clock, Day, Days, Moment
from fsm_call.values.numbers import Amount, Whole, written
from fsm_call.values.setting import Setting

Found = tuple[str, int, int, Any]  # a kind, the characters that it covers, and its value
_START = r"(?<![\p{Latin}\d_]|\d[.,:/])"
_NUMBER = regex.compile(
    rf"{_START}(\d{{1,3}}(?:[ '’\u00a0\u202f]\d{{3}}(?!\d)){{1,6}}(?:[.,]\d{{1,20}})?"
    rf"|\d{{1,40}}(?:[.,]\d{{1,20}}){{0,6}}+|(?<![\w.,])[.,]\d{{1,20}})"
    r"(?:[eE]([-+]?\d\d?))?(?![\d]|[.,]\d)"
)
_FRACTION = regex.compile(rf"{_START}(\d{{1,4}})[/⁄](\d{{1,4}})(?![\d/])|(\p{{No}})")
_MINUS = regex.compile(r"(?:^- *|(?<![\w)%-])[-−–]|−)(?=[\p{Sc}]?[.,]?\d)")
_CLOCK = regex.compile(
    rf"{_START}(\d\d?)([:.])(\d\d)(?::(\d\d))?(?![\d]|[.:/]\d)|(?<=^|\s)(\d\d?)(\d\d)(?= ?[ap]\.?m\b)", regex.I
)
_SHORT_MORNING = regex.compile(r"(?<=\d:\d\d)a\b")  # after a space it is the article, and "4a" is a seat
_DATE = regex.compile(
    rf"{_START}(\d{{1,4}}|\p{{L}}{{3,10}})([-/.])(\d{{1,4}}|\p{{L}}{{3,10}})(?:\2(\d{{1,4}}|\p{{L}}{{3,10}})|(?<=\..+)\.)?"
    r"(?![\d]|[/.:]\d|-(?!\d\d?/\d)\d)"  # a dash may lead on to the other end, as in 5/1-5/7
)
_ISO = regex.compile(
    rf"{_START}\d{{4}}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?(?![\d:]| ?[ap]\.?m\b)", regex.I
)
_COMPACT = regex.compile(rf"{_START}(?:((?:19|20)\d\d)(\d\d)(\d\d)|(\d\d) (\d\d) ((?:19|20)?\d\d))(?!\d)")


def figures(text: str, setting: Setting, months: dict[str, int]) -> Iterator[Found]:
    yield from (("minus", *found.span(), None) for found in _MINUS.finditer(text))
    for found in _NUMBER.finditer(text):
        around = text[max(found.start() - 1, 0)] + text[found.end() : found.end() + 1]
        is_listed = (
            "," in found[0] and setting.conventions.decimal_mark != "," and around.strip("([]) ,") != around.strip(" ,")
        )
        if (
            found[0].isdecimal() or is_listed and not regex.fullmatch(r"\d{1,3}(,\d{3})(\.\d+)?", found[0])
        ):  # as in (3,4)
            continue
        readings = tuple(
            n * Fraction(10) ** int(found[2] or 0) for n in written(found[1], setting.conventions.decimal_mark)
        )
        if len(readings) == 1 and readings[0].denominator == 1 and readings[0] >= 1000:
            yield "whole", *found.span(), Whole(int(readings[0]), is_spelled=False)
        elif readings:
            yield "number", *found.span(), Amount(readings)
    for found in _FRACTION.finditer(text):
        if found[3] and "FRACTION" in unicodedata.name(found[3], ""):
            yield "written_fraction", *found.span(), Fraction(unicodedata.numeric(found[3])).limit_denominator(10)
        elif found[2] and int(found[2]):
            yield "written_fraction", *found.span(), Fraction(int(found[1]), int(found[2]))
    yield from _clocks(text, setting)
    yield from _dates(text, setting, months)


def count_figures(text: str) -> int:
    """How many numbers a text has in figures."""
    return len(_NUMBER.findall(text))


def number_in(text: str) -> Fraction | None:
    """The number that a text is, if it is nothing but figures with a decimal point."""
    found = _NUMBER.fullmatch(digits := text.removeprefix("-"))
    readings = written(digits, ".") if found and not found[2] and not regex.search(r",(?!\d{3})", digits) else ()
    return (readings[0] if digits == text else -readings[0]) if readings else None


def _clocks(text: str, setting: Setting) -> Iterator[Found]:
    for found in _CLOCK.finditer(text):
        hour, minute = found[1] or found[5], found[3] or found[6]
        is_24_hours = len(hour) == 2 and hour[0] == "0" or (setting.conventions.has_24_hours and found[2] == ":")
        if clock := clock_at(setting, int(hour), int(minute), int(found[4] or 0), is_24_hours):
            yield "time" if found[2] == ":" else "hour", *found.span(), clock  # "3.50" needs "at" or "pm"
    for found in _SHORT_MORNING.finditer(text):
        yield "meridiem", *found.span(), "morning"
    for found in _ISO.finditer(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(found[0].upper())
            clock = Clock(moment.hour * 3600 + moment.minute * 60 + moment.second, True)
            day = Day(moment.year, moment.month, moment.day)
            yield "moment", *found.span(), Moment(exact=moment) if moment.tzinfo else Moment((day,), clock)


def _dates(text: str, setting: Setting, months: dict[str, int]) -> Iterator[Found]:
    for found in _DATE.finditer(text, overlapped=True):
        parts = [part for part in found.group(1, 3, 4) if part]
        if days := _days(parts, setting, months, is_dotted=found[2] == "."):
            # "5-8" and "5.12" are more often a range and a number, so they need a weekday or a tagger's word for it.
            is_plain = (
                len(parts) == 3 or found[2] == "/" or found[0].endswith(".") and setting.conventions.decimal_mark == ","
            )
            yield "date" if is_plain else "unlikely_date", *found.span(), days
    for found in _COMPACT.finditer(text):
        if days := _days([part for part in found.groups() if part], setting, months, False):
            yield "unlikely_date", *found.span(), days


def _days(parts: list[str], setting: Setting, months: dict[str, int], is_dotted: bool) -> Days:
    """Every order of day, month and year that people use, and that gives a date."""
    is_day_first = setting.conventions.is_day_first
    if is_day_first is None and is_dotted and len(parts) == 3:
        is_day_first = True
    if not all(part.isdecimal() for part in parts):
        orders = ["dmy", "mdy", "ymd", "ydm", "myd", "dym"] if len(parts) == 3 else ["dm", "md"]
    elif len(parts[0]) == 4:
        orders = ["ymd"] * (len(parts) == 3)
    else:
        orders = [order[: len(parts)] for order in (["dmy", "mdy"] if is_day_first else ["mdy", "dmy"])]
    found = []
    for order in orders:
        day, month, year = (parts[order.index(field)] if field in order else "" for field in "dmy")
        number = int(month) if month.isdecimal() else months.get(month.lower(), 0)
        if number and day.isdecimal() and len(day) < 3 and (not year or year.isdecimal() and len(year) in (2, 4)):
            found.append(Day(full_year(setting, int(year)) if year else None, number, int(day)))
    possible = tuple(dict.fromkeys(filter(is_possible, found)))
    return possible if is_day_first is None and all(map(str.isdecimal, parts)) else possible[:1]
