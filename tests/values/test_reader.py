"""What words mean for a parameter. Random dates and numbers are spelled by Babel, and must read back."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal

from benchmarks.accuracy.phrases import SETS, verdicts
from benchmarks.outside import SHARED
from benchmarks.robustness.fuzz import phrases
from fsm_call import InputError
from fsm_call.values.evidence import Evidence
from fsm_call.values.setting import Place
from tests.support import needs_shared, parameter_of

DATE, MOMENT, LENGTH = (parameter_of({"type": "string", "format": name}) for name in ("date", "date-time", "duration"))
TIME, NUMBER = parameter_of({"type": "string", "pattern": r"^\d\d:\d\d$"}), parameter_of({"type": "number"})
MINUTES, PRICE = parameter_of({"type": "integer"}, "minutes"), parameter_of({"type": "number"}, "price")
LOCALES = ("en_US", "en_GB", "de_DE", "es_ES", "fr_FR")


def sources(text, parameter, locale="en_US", now="2026-03-10T09:00", zone="Europe/Berlin"):
    return [s for s in Evidence(text, Place(zone, locale).at(now)).sources(parameter) if not s.is_incidental]


def values(*arguments, **options):
    return [source.value for source in sources(*arguments, **options)]


@pytest.mark.parametrize(
    ("text", "parameter", "locale", "wanted"),
    [
        ("from the 15th until the 18th", DATE, "en_US", ["2026-03-15", "2026-03-18"]),
        ("the day after tomorrow", DATE, "en_US", ["2026-03-12"]),
        ("übermorgen", DATE, "de_DE", ["2026-03-12"]),
        ("el 3 de abril", DATE, "es_ES", ["2026-04-03"]),
        ("dans deux semaines", DATE, "fr_FR", ["2026-03-24"]),
        ("on 3/4", DATE, "en_GB", ["2026-04-03"]),
        ("on February 30th", DATE, "en_US", []),
        ("a quarter to five in the afternoon", TIME, "en_US", ["16:45"]),
        ("um halb acht abends", TIME, "de_DE", ["19:30"]),
        ("an hour and a half", MINUTES, "en_US", [90]),
        ("anderthalb Stunden", MINUTES, "de_DE", [90]),
        ("two hours and 5 minutes", LENGTH, "en_US", ["PT2H5M"]),
        ("it cost twelve fifty", PRICE, "en_US", [12.5]),
        ("minus seventeen", NUMBER, "en_US", [-17]),
        ("es sind 1.249,90 €", NUMBER, "de_DE", [1249.9]),
        ("12 400,00 €", NUMBER, "fr_FR", [12400]),
        ("$3,324.00", NUMBER, "en_US", [3324]),
        ("oh seven one two", parameter_of({"type": "string", "pattern": r"^\d{4}$"}), "en_US", ["0712"]),
        ("pay £20", parameter_of({"enum": ["USD", "GBP", "EUR"]}), "en_US", ["GBP"]),
    ],
)
def test_phrases(text, parameter, locale, wanted):
    assert values(text, parameter, locale) == wanted


@pytest.mark.parametrize(
    ("text", "now", "wanted"),
    [
        ("tomorrow at 12:30", "2026-03-28T09:00", "2026-03-29T12:30:00+02:00"),
        ("in 24 hours", "2026-03-28T09:00", "2026-03-29T10:00:00+02:00"),
        ("in 24 hours", "2026-10-24T09:00", "2026-10-25T08:00:00+01:00"),
        ("January 2nd at 8 pm", "2026-12-30T09:00", "2027-01-02T20:00:00+01:00"),
        ("tomorrow at noon", "2026-12-31T23:30:00Z", "2027-01-02T12:00:00+01:00"),
    ],
)
def test_daylight_saving_and_the_end_of_the_year(text, now, wanted):
    assert values(text, MOMENT, now=now) == [wanted]


@pytest.mark.parametrize(
    ("text", "parameter", "wanted"),
    [("on 5/4", DATE, {"2026-05-04", "2026-04-05"}), ("at 7", TIME, {"07:00", "19:00"})],
)
def test_what_is_ambiguous_keeps_both_readings(text, parameter, wanted):
    assert {source.value for source in sources(text, parameter, "en") if source.is_ambiguous} == wanted


def test_bounds_settle_an_ambiguous_time():
    (source,) = sources("at 7", parameter_of({"type": "string", "pattern": r"^(1[2-9]|2\d):\d\d$"}))
    assert (source.value, source.is_ambiguous) == ("19:00", False)


@pytest.mark.parametrize("locale", LOCALES)
def test_random_dates_and_numbers_read_back(locale):
    rng = random.Random(locale)
    for _ in range(60):
        day = date(2000, 1, 1) + timedelta(rng.randrange(15_000))
        for form in ("medium", "long", "full"):
            assert values(format_date(day, form, locale), DATE, locale) == [day.isoformat()]
        number = Decimal(rng.randrange(-(10**9), 10**9)) / rng.choice([1, 100])
        assert values(format_decimal(number, locale=locale), NUMBER, locale) == [float(number)]


def test_days_from_a_random_now():
    rng = random.Random(0)
    for _ in range(100):
        today, days = date(2020, 1, 1) + timedelta(rng.randrange(5000)), rng.randint(2, 400)
        now = f"{today}T{rng.randrange(24):02}:30"
        assert values(f"in {days} days", DATE, now=now) == [(today + timedelta(days)).isoformat()]
        assert values(f"{days} days ago", DATE, now=now) == [(today - timedelta(days)).isoformat()]


def test_jumbled_words_are_read_within_the_text():
    assert sum(phrases(str(seed).encode()) for seed in range(400)) > 400


@pytest.mark.parametrize(
    ("place", "now", "cause"),
    [
        (Place("Mars/Olympus"), None, "no time zone"),
        (Place(None, "xx_YY"), None, "no locale"),
        (Place(), "soon", "now"),
    ],
)
def test_a_wrong_setting_is_named(place, now, cause):
    with pytest.raises(InputError, match=cause):
        place.at(now)


MEASURED = dict(zip(SETS, [203, 256, 86, 199, 94, 136, 23, 100, 16], strict=True))  # right phrases; these may only rise


@needs_shared
@pytest.mark.parametrize("name", SETS)
def test_outside_phrases(name):
    found = verdicts(SHARED / name, SETS[name][0])
    assert found.count(True) >= MEASURED[name] and found.count(False) <= 0.03 * len(found)
