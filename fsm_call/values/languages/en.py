"""English."""

from fractions import Fraction

from fsm_call.values.chart import Rule
from fsm_call.values.languages.table import Language, counted, from_easter, nth, on
from fsm_call.values.moments import Clock
from fsm_call.values.numbers import Amount, Whole, in_unit, plain
from fsm_call.values.units import CENT, DAY, DOLLAR, HOUR, MINUTE, PERCENT, SECOND, UNITS, WEEK, YEAR, Unit

_ORDINALS = (
    counted("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth", 1)
    | counted("fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth", 14)
    | counted("thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth hundredth", 30, 10)
    | {"thousandth": 1000}
)
_DIGITS = counted("zero/nought/naught one two three four five six seven eight nine")
_SMALL = _DIGITS | counted("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
_TENS = counted("twenty thirty forty/fourty fifty sixty seventy eighty ninety", 20, 10)

LANGUAGE = Language(
    locale="en",
    common_words="the, to, for, and, is, my, me, i, you, of, on, at, in, it, please, what, with, from, a, set, "
    "this, that, no, not, do, don, did, are, was, will, would, can, could, should, there, by, when, where, who, "
    "why, how, we, he, she, they, them, your, have, has, if, or, but, so, up, off, out, let, put, add, play, any",
    ordinal_endings="st, nd, rd, th",
    links={
        "a": "a, an, another",
        "the": "the",
        "and": "and",
        "then": "then, also",
        "of": "of",
        "at": "at, @, by",
        "on": "on",
        "in": "in, within",
        "about": "about, around, approximately",
        "half": "half, halves",
        "point": "point",
        "over": "over, out of",
        "minus": "minus, negative",
        "below_zero": "below zero",
        "degrees": "degree, degrees, deg, °, º",
        "all": "all, a whole, the whole, a full",
        "few": "few, some, several",
        "couple": "couple",
        "oh": "oh, o",
        "oclock": "oclock, o'clock, o\"clock, o clock, ish, sharp",
        "past": "past, after",
        "to": "to, before, till",
        "day_word": "day",
        "year_word": "year, the year",
        "now": "now, right now, at the moment, at the present time, asap, as soon as possible",
        "later": "later, hence, from now",
        "ago": "ago, earlier",
        "after": "after",
        "before": "before",
        "from": "from",
        "until": "to, until, till, til, through, thru, up to",
        "between": "between",
        "end_of": "end of",
        "end_of_day": "end of day, end of the day, eod",
        "politeness": "was wondering, was hoping, was thinking, was looking, were hoping, were thinking, had better",
        "past_tense": "was, were, did, had, spent, paid, bought, went, happened, dated, received, since",
    },
    words={
        "whole": {word: Whole(n) for word, n in _SMALL.items()} | {word: Whole(n, 10) for word, n in _TENS.items()},
        "digit": {word: str(n) for word, n in _DIGITS.items()} | {"oh": "0"},
        "repeat": {"double": 2, "triple": 3},
        "scale": {"dozen, dozens": 12, "hundred": 100, "thousand, grand": 1000, "lakh": 10**5, "crore": 10**7}
        | {"million, millions": 10**6, "billion, billions": 10**9, "trillion": 10**12},
        "short_scale": {"k": 1000, "mn, mln, mil": 10**6, "bn, bln": 10**9},
        "money_scale": {"m": 10**6, "b": 10**9},
        "ordinal": _ORDINALS,
        "part": {"quarter": 4},
        "parts": {f"{word}s": n for word, n in _ORDINALS.items() if n > 2} | {"quarters": 4},
        "minutes": {"quarter": Fraction(1, 4)},
        "unit": {
            "secs": SECOND,
            "mins": MINUTE,
            "h, hrs": HOUR,
            "d, night, nights": DAY,
            "wks": WEEK,
            "fortnight, fortnights": Unit(WEEK.dimension, 2 * WEEK.size),
            "y, yrs": YEAR,
            "decade, decades": Unit(YEAR.dimension, 10 * YEAR.size),
            "metre, metres": UNITS["length-meter"],
            "kilometre, kilometres": UNITS["length-kilometer"],
            "centimetre, centimetres": UNITS["length-centimeter"],
            "litre, litres": UNITS["volume-liter"],
            "kilo, kilos": UNITS["mass-kilogram"],
            "lbs": UNITS["mass-pound"],
            "per cent": PERCENT,
            "dollar, dollars, buck, bucks": DOLLAR,
            "pound, pounds, quid": Unit("GBP"),
            "cent, cents, pence": CENT,
            "yen": Unit("JPY"),
        },
        "amount": {"quarter hour, quarter of an hour": Amount((Fraction(1, 4),), HOUR)},
        "time": {
            "noon, noonish, midday, 12 noon, twelve noon": Clock(12 * 3600, True),
            "midnight, 12 midnight": Clock(24 * 3600, True),
        },
        "meridiem": {"am, a.m., a.m, a m": "morning", "pm, p.m., p.m, p m, p": "afternoon"},
        "part_of_day": {
            "morning, early morning, late morning": "morning",
            "afternoon, early afternoon, late afternoon": "afternoon",
            "evening, early evening, late evening": "evening",
            "night": "night",
        },
        "relative_day": {
            "today, later today": 0,
            "tomorrow, tmrw, tomorow": 1,
            "day after tomorrow, the day after tomorrow": 2,
            "yesterday": -1,
            "day before yesterday, the day before yesterday": -2,
        },
        "relative_part": {"tonight, tonite": (0, "night")},
        "shift": {
            "this": "this",
            "next, following": "next",
            "last, previous": "last",
            "coming, upcoming, this coming, this upcoming": "coming",
            "this past": "passed",
        },
        "month": {"sept": 9},
        "short_day_name": {"tues": 1, "weds": 2, "thur, thurs": 3},
        "holiday": {
            "new year, new year's, new year's day, new years day": on(1, 1),
            "valentine's day, valentines day": on(2, 14),
            "saint patrick, saint patrick's day, st patrick's day, st. patrick's day": on(3, 17),
            "good friday": from_easter(-2),
            "easter, easter sunday": from_easter(0),
            "easter monday": from_easter(1),
            "earth day": on(4, 22),
            "may day, international workers' day": on(5, 1),
            "martin luther king day, mlk day": nth(3, 0, 1),
            "groundhog day": on(2, 2),
            "presidents' day, presidents day": nth(3, 0, 2),
            "april fools' day, april fools day": on(4, 1),
            "mother's day, mothers day": nth(2, 6, 5),
            "father's day, fathers day": nth(3, 6, 6),
            "columbus day": nth(2, 0, 10),
            "veterans day": on(11, 11),
            "cyber monday": nth(4, 3, 11, later=4),
            "memorial day": nth(-1, 0, 5),
            "juneteenth": on(6, 19),
            "independence day": on(7, 4),
            "labor day": nth(1, 0, 9),
            "halloween": on(10, 31),
            "thanksgiving, thanksgiving day": nth(4, 3, 11),
            "black friday": nth(4, 3, 11, later=1),
            "christmas eve": on(12, 24),
            "christmas, christmas day, xmas": on(12, 25),
            "boxing day": on(12, 26),
            "new year's eve, new years eve": on(12, 31),
        },
    },
    rules=[Rule("amount", "half unit", lambda context, unit: in_unit(context, plain(Fraction(1, 2)), unit))],
    phrases={
        "date": "today, tomorrow, the day after tomorrow, yesterday, {weekday}, next {weekday}, this {weekday}, "
        "{weekday} next week, "
        "the {day}th, the {day}th of {month}, {month} {day}, {month} {day}th, {day} {month} 2031, in {n} days, "
        "in {n} weeks, {n} days from now, {hour}/{day}, 2031-11-1{n}, the {day}th of next month",
        "time": "{hour}:{minute}, {hour} pm, {hour}:{minute} am, 1{n}:{minute}, noon, midnight, "
        "half past {hour}, {hour} o'clock, "
        "a quarter to {hour}, {hour} in the evening, seven thirty, ten in the morning",
        "duration": "{n} minutes, {minute} seconds, {n} hours, an hour, half an hour, an hour and a half, {n} days, "
        "{n} hours {minute} minutes, twenty minutes, two and a half hours, {minute} min",
    },
)
