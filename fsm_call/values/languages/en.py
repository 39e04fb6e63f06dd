"""English."""

from fractions import Fraction

from fsm_call.values import holidays
from fsm_call.values.chart import Rule
from fsm_call.values.holidays import Holiday, from_easter
from fsm_call.values.languages.table import Cues, Language, counted
from fsm_call.values.moment_rules import shifted
from fsm_call.values.moments import Clock
from fsm_call.values.numbers import Amount, Whole, in_unit, plain
from fsm_call.values.recurrences import Recurrence
from fsm_call.values.units import CENT, DAY, DOLLAR, HOUR, MINUTE, MONTH, PERCENT, SECOND, UNITS, WEEK, YEAR, Unit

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
        "oclock": "oclock, o'clock, o clock, ish, sharp",
        "past": "past, after",
        "to": "to, before, till",
        "day_word": "day",
        "year_word": "year, the year, calendar year",
        "now": "now, right now, at the moment, at the minute, at the present time, asap, as soon as possible",
        "later": "later, hence, from now",
        "ago": "ago, earlier",
        "after": "after",
        "before": "before, prior to, ahead of",
        "from": "from",
        "until": "to, until, till, til, through, thru, up to",
        "between": "between",
        "end_of": "end of",
        "end_of_day": "end of day, end of the day, eod",
        "during": "during, for, throughout, over",
        "for": "for",
        "with": "with",
        "onwards": "onward, onwards, forward, and later, or later, and after",
        "since": "since",
        "starting": "starting, beginning, commencing, start, starts, begin, begins",
        "ending": "until, till, til, through, thru, ending",
        "start_of": "start of, beginning of",
        "rest_of": "rest of, remainder of, remaining of",
        "to_date": "to date, -to-date, so far",
        "quarter_letter": "q",
        "half_letter": "h",
        "minute_letter": "m",
        "week_word": "week, calendar week",
        "decade_ending": "s",
        "zone_word": "time",
        "every": "every, each",
        "except": "except, but, but not, except for, apart from, other than",
        "times": "times, occurrences",
        "nights": "night, nights",
    },
    words={
        "whole": {word: Whole(n) for word, n in _SMALL.items()} | {word: Whole(n, 10) for word, n in _TENS.items()},
        "digit": {word: str(n) for word, n in _DIGITS.items()} | {"oh": "0"},
        "repeat": {"double": 2, "triple": 3},
        "scale": {
            "dozen, dozens, doz, dozs": 12,
            "hundred": 100,
            "thousand, grand": 1000,
            "lakh": 10**5,
            "crore": 10**7,
        }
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
            "today, todays, later today, current date": 0,
            "tomorrow, tomorrows, tmrw, tmr, tomorow, tommorow, tommorrow": 1,
            "day after tomorrow, the day after tomorrow": 2,
            "yesterday, yesterdays": -1,
            "day before yesterday, the day before yesterday": -2,
        },
        "relative_part": {"tonight, tonite": (0, "night")},
        "shift": {
            "this, current": "this",
            "next, following": "next",
            "last, previous": "last",
            "coming, upcoming, this coming, this upcoming": "coming",
            "this past, past": "passed",
        },
        "month": {"sept": 9},
        "day_name": {"tue, tues": 1, "weds": 2, "thu, thur, thurs": 3, "fri": 4},
        "grain": {
            "quarter, quarters": "quarter",
            "weekend": "weekend",
            "workweek, work week, working week": "workweek",
            "calendar year": "year",
            "century": "century",
        },
        "other": {"other, alternate": 2},
        "day_group": {
            "weekday, workday, working day, working days, business day, business days": (0, 1, 2, 3, 4),
            "weekend": (5, 6),
        },
        "habitual_days": {"weekdays, workdays": (0, 1, 2, 3, 4), "weekends": (5, 6)},
        "recurrence": {
            "hourly": Recurrence(HOUR),
            "daily, nightly, everyday, once a day": Recurrence(DAY),
            "weekly, once a week": Recurrence(WEEK),
            "biweekly, bi-weekly, fortnightly": Recurrence(WEEK, 2),
            "monthly, once a month": Recurrence(MONTH),
            "quarterly": Recurrence(MONTH, 3),
            "yearly, annually, once a year": Recurrence(YEAR),
        },
        "holiday": {
            "new year, new year's, new year's day, new years day": holidays.NEW_YEAR,
            "valentine's day, valentines day": holidays.VALENTINE,
            "saint patrick's day, st patrick's day, st. patrick's day": Holiday("US", "Saint Patrick's Day"),
            "good friday": from_easter(-2),
            "easter, easter sunday": from_easter(0),
            "easter monday": from_easter(1),
            "may day, international workers' day": holidays.MAY_DAY,
            "martin luther king day, mlk day": Holiday("US", "Martin Luther King Jr. Day"),
            "presidents' day, presidents day": Holiday("US", "Washington's Birthday"),
            "mother's day, mothers day": Holiday("US", "Mother's Day"),
            "father's day, fathers day": Holiday("US", "Father's Day"),
            "juneteenth": Holiday("US", "Juneteenth National Independence Day"),
            **{
                name: Holiday("US", name)
                for name in (
                    "Columbus Day",
                    "Veterans Day",
                    "Memorial Day",
                    "Independence Day",
                    "Labor Day",
                    "Halloween",
                )
            },
            "thanksgiving, thanksgiving day": Holiday("US", "Thanksgiving Day"),
            "black friday": Holiday("US", "Thanksgiving Day", 1),
            "cyber monday": Holiday("US", "Thanksgiving Day", 4),
            "christmas eve": holidays.CHRISTMAS_EVE,
            "christmas, christmas day, xmas": holidays.CHRISTMAS,
            "boxing day": holidays.BOXING_DAY,
            "new year's eve, new years eve": holidays.NEW_YEARS_EVE,
        },
    },
    rules=[
        Rule("amount", "half unit", lambda context, unit: in_unit(context, plain(Fraction(1, 2)), unit)),
        Rule("amount", "whole minute_letter", lambda context, n: in_unit(context, plain(n.number), MINUTE)),
        Rule("time", "half hour", lambda _, hour: shifted(hour, Whole(30), 1) if hour.seconds <= 12 * 3600 else None),
    ],
    habitual_day="{}s",
    cues=Cues(
        modifiers_before="before, after, prior to, ahead of, following, preceding, except, every, each, other, early, "
        "late, mid, middle of, end of, start of, beginning of, eve of, week of, month of, half of, last, next, "
        "previous, earlier, later, earlier than, later than, no later than, beyond, past, fiscal, lunar, shy of",
        modifiers_after="before, after, next, last, later, earlier, ago, week, fortnight, eve, or, or so, plus, minus, "
        "weekend, at the earliest, at the latest",
        comparisons="more than, less than, fewer than, at least, at most, under, above, below, twice, double, half of",
        denials="not, not on, not at, not for, instead of, rather than, anything but",
        past="was, were, did, had, spent, paid, bought, went, happened, dated, received, arrived, came, took, ran, "
        "ate, sold, made, met, gave, drove, slept, forgot to",
        politeness="was wondering, was hoping, was thinking, was looking, were hoping, were thinking, had better, "
        "i wanted, we wanted, i wondered, i needed, we needed",
        past_verb=r"(?:^|\b(?:i|we|he|she|they) (?:just |already )?)[a-z]{2,}[^\We]ed\b",
        pronoun=r"\b(the|this|that|which)( [a-z]+)? one$",
        clause_breaks="so, because, but, then",
        up="up, raise, increase, boost, bump, add, plus, extend, warm, heat, brighten, grow",
        down="down, lower, decrease, reduce, cut, drop, subtract, minus, shorten, cool, dim, knock, shave, trim, off",
        more="more, higher, warmer, hotter, louder, brighter, longer, faster, bigger, extra, up",
        less="less, fewer, lower, cooler, colder, quieter, softer, dimmer, darker, shorter, slower, smaller, down, off",
        by="by, another",
        to="to",
        all="all, every, any, each, whole, entire",
        everyone="everyone, everybody, everywhere, everything",
        both="both",
        exceptions="except, excepting, but, apart from, other than, besides, excluding, aside from, save for",
    ),
    phrases={
        "date": "today, tomorrow, the day after tomorrow, yesterday, {weekday}, next {weekday}, this {weekday}, "
        "{weekday} next week, last {weekday}, "
        "the {day}th, the {day}th of {month}, {month} {day}, {month} {day}th, {day} {month} 2031, in {n} days, "
        "in {n} weeks, {n} days from now, {hour}/{day}, 2031-11-1{n}, the {day}th of next month",
        "time": "{hour}:{minute}, {hour} pm, {hour}:{minute} am, 1{n}:{minute}, noon, midnight, "
        "half past {hour}, {hour} o'clock, "
        "{hour}pm, {hour}am, {hour}:{minute}pm, a quarter to {hour}, {hour} in the evening, seven thirty, "
        "ten in the morning",
        "duration": "{n} minutes, {minute} seconds, {n} hours, an hour, half an hour, an hour and a half, {n} days, "
        "{n} hours {minute} minutes, twenty minutes, two and a half hours, {minute} min, {n}h, {n}h {minute}m, {n} hrs",
        "period": "last week, this week, next week, last month, this month, {month}, {month} 2030, Q3, Q1 2031, "
        "last year, last quarter, the past {day} days, the last {n} weeks, since {weekday}, this weekend, yesterday, "
        "today, {month} {n} to {month} 2{n}, {weekday} through Sunday",
        "recurrence": "every day, daily, weekly, monthly, every {weekday}, every other {weekday}, on weekdays, "
        "{weekday}s, every {n} weeks, every {weekday} and Sunday, the first {weekday} of every month, "
        "every month on the {day}th, every {weekday} until {month} {day}, every weekend",
        "zone": "UTC, CET, PST, Eastern time, London time, Tokyo time, GMT+{n}",
        "all": "all, all {noun}, everyone, every {noun}, everywhere, both",
        "except": "all except, all {noun} except, all but, every {noun} but, everyone except, all {noun} apart from",
    },
)
