"""Periods, zones, repeats, changes and lists, as calls get them. It is Tuesday, 10 March 2026, in Berlin."""

import random
from datetime import datetime, timedelta
from itertools import product

import pytest
from dateutil.rrule import rrulestr
from holidays import country_holidays

from fsm_call.values.evidence import Evidence
from fsm_call.values.holidays import Holiday
from fsm_call.values.languages import CODES
from fsm_call.values.lexicon import lexicon_of
from fsm_call.values.names import Names, contrasts
from fsm_call.values.reader import read
from fsm_call.values.setting import Place
from tests.judging.recorded import DAY, MOMENT, PEOPLE, TEXT, Read, function, proposal_of, tools_of
from tests.support import SETTING

ROOMS = {"type": "array", "items": {"enum": ["kitchen", "north_bedroom", "east_bedroom", "hall"], "type": "string"}}
LENGTH, NUMBER = {"type": "string", "format": "duration"}, {"type": "number"}
TOOLS = tools_of(
    [
        function("report", "Show the sales.", "from to", "readOnlyHint", True, **{"from": DAY, "to": DAY}),
        function("agenda", "List the events.", "", "readOnlyHint", True, **{"from": DAY, "to": DAY}),
        function("rooms", "Find a room.", "", "readOnlyHint", True, check_in=DAY, check_out=DAY),
        function("delay", "Move the alarm.", "change", change=NUMBER | {"description": "Minutes to add."}),
        function("move_event", "Move an event.", "day", day=DAY),
        function("shift", "Add a shift.", "start end", start=MOMENT, end=MOMENT),
        function("stay", "Book a stay.", "start_date", start_date=DAY, end_date=DAY),
        function("visit", "Book a room.", "arrival_date departure_date", arrival_date=DAY, departure_date=DAY),
        function("meet", "Add a meeting.", "at", at=MOMENT, length=LENGTH, rule=TEXT | {"description": "An RRULE."}),
        function("note", "Note a delivery.", "day", day=DAY),
        function("payment", "Save a payment.", "paid_on", paid_on=DAY, due=DAY),
        function(
            "repeat", "Repeat a task.", "unit", interval={"type": "integer"}, unit={"enum": ["day", "week", "month"]}
        ),
        function("bill", "Bill someone.", "cycle", cycle={"enum": ["weekly", "biweekly", "monthly"]}),
        function("set_level", "Set the heating.", "celsius", celsius=NUMBER),
        function("set_discount", "Set it.", "percent", percent={"type": "integer"}),
        function("adjust", "Adjust it.", "delta", delta=NUMBER),
        function("lights", "Switch lights off.", "rooms", rooms=ROOMS),
        function("dine", "Find a restaurant.", "", price_range={"enum": ["cheap", "moderate"]}),
        function("invite", "Invite people.", "people", people={"type": "array", "items": PEOPLE}),
    ]
)
BERLIN = Place("Europe/Berlin", "en_US").at("2026-03-10T09:00")


def sure_values(name, marked):
    """None stands for a value that is in doubt."""
    arguments = proposal_of(Read(name, marked), TOOLS, BERLIN).arguments
    return [
        None if argument.is_ambiguous else argument.value for _, argument in sorted(arguments.items(), key=_place(name))
    ]


def _place(name):
    return lambda entry: [parameter.name for parameter in TOOLS.outline.signatures[name].parameters].index(entry[0])


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("last week", "2026-03-02", "2026-03-08"),
        ("february", "2026-02-01", "2026-02-28"),
        ("October", "2025-10-01", "2025-10-31"),
        ("Q3 2026", "2026-07-01", "2026-09-30"),
        ("since Monday", "2026-03-09", "2026-03-10"),
        ("the past 30 days", "2026-02-08", "2026-03-10"),
        ("yesterday", "2026-03-09", "2026-03-09"),
        ("December 28 to January 3", "2025-12-28", "2026-01-03"),
        ("letzten Monat", "2026-02-01", "2026-02-28"),
        ("el año pasado", "2025-01-01", "2025-12-31"),
        ("la semaine dernière", "2026-03-02", "2026-03-08"),
    ],
)
def test_one_phrase_fills_both_ends(words, first, last):
    assert sure_values("report", f"[from:{words}]") == [first, last]


@pytest.mark.parametrize(
    ("marked", "start", "end"),
    [
        ("[start:friday at 3pm] for 2 hours", "13T15:00", "13T17:00"),
        ("a 6 hour shift from [start:19:30]", "10T19:30", "11T01:30"),
        ("[start:saturday 10pm] to [end:2am]", "14T22:00", "15T02:00"),
        ("[start:wed 8am] until [end:noon]", "11T08:00", "11T12:00"),
        ("[start:tomorrow 9-11am] New York time", "11T14:00", "11T16:00"),
        ("[start:friday at 3pm], ending [end:5pm]", "13T15:00", "13T17:00"),
    ],
)
def test_an_end_follows_its_start(marked, start, end):
    wanted = [f"2026-03-{moment}:00+01:00" for moment in (start, end)]
    assert sure_values("shift", marked) == wanted


@pytest.mark.parametrize(
    ("name", "marked", "wanted"),
    [
        ("meet", "[at:2pm London time]", ["2026-03-10T15:00:00+01:00"]),
        ("meet", "[at:3pm] on", [None]),
        ("shift", "from [start:2pm] to [end:3pm] on", [None, None]),
        ("meet", "from [at:3pm] on", ["2026-03-10T15:00:00+01:00"]),
        ("meet", "[at:14:30 UTC]", ["2026-03-10T15:30:00+01:00"]),
        ("meet", "[at:March 1 2027 at 11am EST]", ["2027-03-01T17:00:00+01:00"]),
        ("meet", "[at:friday 8pm Pacific time]", ["2026-03-14T04:00:00+01:00"]),
        ("meet", "[at:tomorrow 9am] GMT+5:30", ["2026-03-11T04:30:00+01:00"]),
        ("meet", "[at:tomorrow 3pm] IST", [None]),
        ("meet", "[at:tomorrow 3pm] Narnia time", [None]),
        ("meet", "[at:half an hour after 3pm]", ["2026-03-10T15:30:00+01:00"]),
        ("meet", "[at:tonight at half eight]", ["2026-03-10T20:30:00+01:00"]),
        ("meet", "[at:morgen abend um dreiviertel acht]", ["2026-03-11T19:45:00+01:00"]),
        ("meet", "[at:friday 2pm] to 3:30pm", ["2026-03-13T14:00:00+01:00", "PT1H30M"]),
        ("meet", "[at:noon] for [length:48 hours]", ["2026-03-10T12:00:00+01:00", "PT48H"]),
        ("meet", "[at:noon] for [length:two weeks]", ["2026-03-10T12:00:00+01:00", "P14D"]),
        (
            "meet",
            "[rule:every other Friday] at [at:5pm]",
            ["2026-03-13T17:00:00+01:00", "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR"],
        ),
        ("shift", "[start:tomorrow] starting [end:10am]", ["2026-03-11T10:00:00+01:00"]),
        ("shift", "every friday [end:5pm] beginning [start:march 20]", ["2026-03-20T17:00:00+01:00"]),
        ("shift", "start at [end:5pm]", ["2026-03-10T17:00:00+01:00"]),
        ("report", "[from:Q1] time report", ["2026-01-01", "2026-03-31"]),
        ("report", "[from:yesterdays] sales", ["2026-03-09", "2026-03-09"]),
        ("note", "[day:friday-mar-20]", ["2026-03-20"]),
        ("stay", "[start_date:thursday] - [end_date:april 2]", ["2026-03-12", "2026-04-02"]),
        ("meet", "[at:april 31 at 5pm]", [None]),
        ("note", "[day:31 April]", []),
        ("note", "three boxes for [day:may 7]", ["2026-05-07"]),
        ("agenda", "events [from:sat]", ["2026-03-14", "2026-03-14"]),
        ("meet", "[at:noon] for [length:45m]", ["2026-03-10T12:00:00+01:00", "PT45M"]),
        ("meet", "[rule:every tue + thu] [at:8am]", ["2026-03-12T08:00:00+01:00", "FREQ=WEEKLY;BYDAY=TU,TH"]),
        ("set_discount", "[percent:20%] off", [20]),
        ("stay", "[start_date:friday] for 3 nights", ["2026-03-13", "2026-03-16"]),
        ("visit", "[arrival_date:friday] for 3 nights", ["2026-03-13", "2026-03-16"]),
        ("stay", "[start_date:friday] for 3 days", ["2026-03-13", "2026-03-15"]),
        ("note", "[day:the day before Christmas]", ["2026-12-24"]),
        ("note", "[day:the Friday after Easter]", ["2026-04-10"]),
        ("note", "[day:end of month]", ["2026-03-31"]),
        ("note", "[day:next week]", [None]),
        ("note", "the boxes arrived on [day:monday]", ["2026-03-09"]),
        ("note", "it was approved, so ship on [day:monday]", ["2026-03-16"]),
        ("payment", "[paid_on:friday], and it was due [due:thursday]", ["2026-03-06", "2026-03-12"]),
        ("repeat", "[unit:quarterly]", [3, "month"]),
        ("repeat", "every [interval:other] week", [2, "week"]),
        ("bill", "[cycle:every other Friday]", ["biweekly"]),
        ("agenda", "what is on [from:tomorrow]", ["2026-03-11", "2026-03-11"]),
        ("agenda", "events starting [from:tomorrow]", ["2026-03-11"]),
        ("agenda", "everything from [from:tomorrow] on", ["2026-03-11"]),
        ("agenda", "events [from:tomorrow] onwards", ["2026-03-11"]),
        ("rooms", "a room for [check_in:tomorrow]", ["2026-03-11"]),
        ("delay", "shave [change:ten mins] off", [-10]),
        ("delay", "[change:half an hour] shorter", [-30]),
        ("set_level", "heating off in [celsius:ten] minutes", [None]),
        ("meet", "[at:friday 4pm] at the hall", ["2026-03-13T16:00:00+01:00"]),
        ("meet", "[at:friday 4pm] west wing", ["2026-03-13T16:00:00+01:00"]),
        ("move_event", "we missed it, so [day:monday]", ["2026-03-16"]),
        ("adjust", "lower it by [delta:3]", [-3]),
        ("adjust", "[delta:3] warmer", [3]),
        ("adjust", "take [delta:1.50] off", [-1.5]),
        ("adjust", "change it by [delta:3]", [None]),
        ("adjust", "raise it to [delta:22]", [None]),
        ("set_level", "raise it to [celsius:22]", [22]),
        ("set_level", "up by [celsius:3]", [None]),
        ("set_level", "[celsius:1234567.123456789012345678]", [1234567.1234567890]),
        ("lights", "all rooms but the [rooms:kitchen]", [["north_bedroom", "east_bedroom", "hall"]]),
        ("lights", "everywhere", [["kitchen", "north_bedroom", "east_bedroom", "hall"]]),
        ("lights", "both bedrooms", [["north_bedroom", "east_bedroom"]]),
        ("lights", "[rooms:kitchen] hall", [["kitchen", "hall"]]),
        ("lights", "all but the attic", [None]),
        ("lights", "the [rooms:south bedroom]", []),
        ("lights", "the [rooms:summer kitchen]", [None]),
        ("dine", "somewhere [price_range:moderate priced]", ["moderate"]),
        ("dine", "in the [price_range:moderate price range]", ["moderate"]),
        ("dine", "somewhere [price_range:above moderate]", [None]),
        ("invite", "everyone except [people:bob] and priya", [["Ann Lee", "Ann Roth"]]),
        ("invite", "[people:bob] and [people:shah]", [["Robert Miller", "Priya Shah"]]),
        ("invite", "[people:josé]", []),
    ],
)
def test_phrases(name, marked, wanted):
    assert sure_values(name, marked) == wanted


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("every other Friday", ["03-13", "03-27", "04-10"]),
        ("weekdays until March 12", ["03-10", "03-11", "03-12"]),
        ("first Monday of the month", ["04-06", "05-04", "06-01"]),
        ("on the 15th of every month", ["03-15", "04-15", "05-15"]),
        ("every day except Wednesday", ["03-10", "03-12", "03-13"]),
        ("every Thursday for 2 weeks", ["03-12", "03-19"]),
        ("jeden zweiten Montag", ["03-16", "03-30", "04-13"]),
        ("los lunes y los jueves", ["03-12", "03-16", "03-19"]),
        ("tous les samedis", ["03-14", "03-21", "03-28"]),
    ],
)
def test_dateutil_gives_a_repeats_dates_from_its_first(words, days):
    said, parameters = Evidence(words, BERLIN), TOOLS.outline.signatures
    (rule,), (first,) = said.sources(parameters["meet"].parameters[2]), said.sources(parameters["note"].parameters[0])
    dates = rrulestr(rule.value, dtstart=datetime.fromisoformat(first.value))
    assert [f"{day:%m-%d}" for day in dates[:3]] == days


def test_a_modifier_that_no_rule_takes_leaves_no_sure_value():
    before = ["the eve of", "shortly before", "sometime after", "not", "the week of", "no later than", "mid", "except"]
    after = ["or so", "at the earliest", "week", "plus a bit", "or the like", "after lunch"]
    phrases, rng = ["Friday", "March 20", "tomorrow", "Christmas", "the 25th", "4/17", "next Monday"], random.Random(0)
    (day,) = TOOLS.outline.signatures["note"].parameters
    for phrase in phrases * 12:
        (plain, *_) = Evidence(f"ship it {phrase}", BERLIN).sources(day)
        changed = rng.choice([f"{rng.choice(before)} {phrase}", f"{phrase} {rng.choice(after)}"])
        sources = Evidence(f"ship it {changed}", BERLIN).sources(day)
        assert sources and all(source.is_ambiguous for source in sources if source.value == plain.value), changed


@pytest.mark.parametrize(
    ("typed", "name"),
    [("west", "east"), ("Maria", "Mario"), ("Ireland", "Iceland"), ("south bedroom", "north_bedroom")],
)
def test_another_real_word_is_no_typo(typed, name):
    assert Names([name, "other"]).match(typed) == () and contrasts(f"take the {typed}", name)


def test_a_typo_is_one_unless_it_is_a_word():
    names = Names(["kitchen", "trail"])
    assert [names.match(word, "trial".__eq__) for word in ("kitchn", "kitchne", "trial")] == [
        ("kitchen",),
        ("kitchen",),
        (),
    ]


@pytest.mark.parametrize("code", CODES)
def test_the_library_has_every_holiday(code):
    listed: dict[str, Holiday] = lexicon_of(code).language.words["holiday"]
    assert listed
    for (country, name, days_later), year in product(listed.values(), range(2025, 2033)):
        kinds = country_holidays(country).supported_categories
        known = country_holidays(country, years=year, observed=False, language="en_US", categories=kinds)
        days = [day + timedelta(days_later) for day in known if name in known.get_list(day)]
        assert Holiday(country, name, days_later).in_year(year) in days


@pytest.mark.parametrize(
    ("variables", "system", "text", "number", "day"),
    [
        ({}, "en_US", "es sind 1.340 am 3.4.", 1340, "04-03"),
        ({"LANG": "en_US.UTF-8", "LC_TIME": "en_DK.UTF-8"}, None, "it is 1,500 on 3/4", 1500, "04-03"),
        ({}, "English_United Kingdom", "it is 1,500 on 3/4", 1500, "04-03"),
    ],
)
def test_the_machines_locale(monkeypatch, variables, system, text, number, day):
    for name in ("LANG", "LC_ALL", "LC_TIME", "LC_NUMERIC", "LC_MESSAGES", "LC_MONETARY"):
        monkeypatch.setenv(name, variables.get(name, ""))
    monkeypatch.setattr("locale.getlocale", lambda: (system, "UTF-8"))
    amount, *_, date = (
        m
        for m in read(text, Place("UTC").at("2026-03-10T09:00"))
        if m.sort in ("amount", "date") and not m.is_incidental
    )
    assert [reading.readings[0] for reading in amount.readings] == [number] and [
        f"{d:%m-%d}" for d in date.readings
    ] == [day]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("el viernes a las 5 de la tarde", "13 17:00"),
        ("demain à 9h30", "11 09:30"),
        ("friday at six twenty-two pm", "13 18:22"),
    ],
)
def test_a_day_with_its_time_is_no_range(text, moment):
    (found,) = (mention for mention in Evidence(text, SETTING).mentions if mention.sort == "datetime")
    assert (f"{found.readings[0]:%d %H:%M}", found.edge) == (moment, None)


def test_a_posix_zone(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST")
    assert [Place().at(f"2026-{month}-15T12:00").now.isoformat()[-6:] for month in ("01", "07")] == ["+01:00", "+02:00"]


def test_equal_times_in_two_zones_are_read_apart():
    settings = [Place(zone, "en_US").at("2026-03-10T12:00Z") for zone in ("Asia/Tokyo", "Europe/Lisbon")]
    assert (
        len({m.readings[0].utcoffset() for s in settings for m in read("tomorrow 3pm", s) if m.sort == "datetime"}) == 2
    )


def test_a_long_text_is_read_to_its_end():
    text = "On March 3 at 5pm we paid 12.50 for 2 hours. " * 600
    assert sum(mention.sort == "date" for mention in read(text, BERLIN)) == 600


def test_what_starts_after_until_is_still_the_end():
    proposal = proposal_of(Read("stay", "away until school starts on [end_date:april 7]"), TOOLS, BERLIN)
    assert proposal.values == {"end_date": "2026-04-07"}
