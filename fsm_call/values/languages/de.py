"""German."""

from fractions import Fraction

from fsm_call.values import holidays
from fsm_call.values.chart import Rule
from fsm_call.values.holidays import Holiday, from_easter
from fsm_call.values.languages.table import Cues, Language, counted
from fsm_call.values.moment_rules import clock_at, shifted
from fsm_call.values.moments import Clock
from fsm_call.values.numbers import Amount, Whole, in_unit, mixed, plain
from fsm_call.values.recurrences import Recurrence
from fsm_call.values.units import CENT, DAY, DOLLAR, HOUR, MONTH, SECOND, UNITS, WEEK, YEAR, Unit

_DIGITS = counted("null eins zwei/zwo drei vier fünf sechs sieben acht neun")
_SMALL = _DIGITS | counted("zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn", 10)
_TENS = counted("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10)
_STEMS = {f"{word}t": n for word, n in _SMALL.items() if n > 3 and n not in (7, 8)}
_STEMS |= {f"{word}st": n for word, n in _TENS.items()} | {"erst": 1, "zweit": 2, "dritt": 3, "siebt": 7, "acht": 8}
_PARTS = {f"{stem}el": n for stem, n in _STEMS.items() if n > 2} | {"hundertstel": 100}


def _inflected(stem: str) -> str:
    return ", ".join(stem + ending for ending in ("e", "en", "er", "es", "em"))


def _ones_and_tens(_: object, ones: Whole, tens: Whole) -> Whole | None:
    return Whole(tens.number + ones.number) if 0 < ones.number < 10 and tens.room == 10 and ones.is_spelled else None


LANGUAGE = Language(
    locale="de",
    common_words="der, die, das, den, dem, und, ich, mir, mich, bitte, für, ist, auf, mit, um, am, von, zu, ein, eine, "
    "einen, nicht, wie, was, im, mein, meine, bis, nach, kein, keine, nie, ja, nein, du, wir, er, sie, es, hat, hast, "
    "habe, wer, wenn, kannst, soll, wurde, aus, noch, schon, doch, mach",
    ordinal_endings=".",
    links={
        "a": "ein, eine, einen, einer, einem",
        "the": "der, des, den, dem, am, vom, zum, die, das",
        "and": "und",
        "then": "dann, danach",
        "of": "des",
        "at": "um, gegen",
        "on": "am",
        "in": "in, am, im, in der",
        "about": "etwa, ungefähr, circa",
        "half": f"halb, {_inflected('halb')}",
        "point": "komma",
        "minus": "minus",
        "below_zero": "unter null",
        "degrees": "grad, °",
        "all": f"{_inflected('ganz')}, den ganzen, die ganze",
        "few": "paar, einige, einigen, mehrere",
        "oclock": "uhr",
        "past": "nach",
        "to": "vor",
        "year_word": "jahr, kalenderjahr",
        "day_word": "tag",
        "now": "jetzt, sofort",
        "later": "später",
        "ago_before": "vor",
        "after": "nach",
        "before": "vor",
        "from": "von, ab",
        "until": "bis, bis zum",
        "between": "zwischen",
        "end_of_day": "ende des tages",
        "during": "während, für",
        "for": "für",
        "with": "mit",
        "onwards": "und danach, oder später",
        "since": "seit",
        "starting": "ab, vom",
        "ending": "bis",
        "end_of": "ende",
        "start_of": "anfang, beginn",
        "rest_of": "rest",
        "to_date": "bis heute",
        "quarter_letter": "q",
        "week_word": "kw, kalenderwoche, woche",
        "decade_ending": "er, er jahre",
        "zone_word": "zeit",
        "every": "jeden, jede, jedes, jedem, jeder, alle, immer",
        "except": "außer",
        "times": "mal",
        "nights": "nacht, nächte",
    },
    words={
        "whole": {word: Whole(n) for word, n in _SMALL.items()} | {word: Whole(n, 10) for word, n in _TENS.items()},
        "digit": {word: str(n) for word, n in _DIGITS.items()},
        "number": {"anderthalb": plain(Fraction(3, 2))},
        "scale": {
            "dutzend": 12,
            "hundert": 100,
            "tausend": 1000,
            "million, millionen": 10**6,
            "milliarde, milliarden": 10**9,
        },
        "short_scale": {"k, tsd": 1000, "mio": 10**6, "mrd": 10**9},
        "ordinal": {_inflected(stem): n for stem, n in _STEMS.items()},
        "part": _PARTS,
        "parts": _PARTS,
        "minutes": {"viertel": Fraction(1, 4)},
        "fraction": {"dreiviertel": Fraction(3, 4)},
        "quarters": {"viertel": 1, "dreiviertel, drei viertel": 3},
        "unit": {
            "sek": SECOND,
            "h": HOUR,
            "tagen, nacht, nächte": DAY,
            "monaten, monats": MONTH,
            "jahren, jahres": YEAR,
            "kilo": UNITS["mass-kilogram"],
            "dollar": DOLLAR,
            "pfund": Unit("mass", Fraction(500)),
            "franken": Unit("CHF"),
            "cent": CENT,
        },
        "amount": {"viertelstunde, eine viertelstunde, einer viertelstunde": Amount((Fraction(1, 4),), HOUR)},
        "time": {
            "mittag, mittags, mittagszeit": Clock(12 * 3600, True),
            "mitternacht, mitternachts": Clock(24 * 3600, True),
        },
        "part_of_day": {
            "morgens, früh, frühmorgens, vormittag, vormittags": "morning",
            "mittag, mittags, nachmittag, nachmittags": "afternoon",
            "abend, abends": "evening",
            "nacht, nachts": "night",
        },
        "relative_day": {"heute": 0, "morgen": 1, "übermorgen": 2, "gestern": -1, "vorgestern": -2},
        "relative_part": {"heute morgen": (0, "morning"), "gestern morgen": (-1, "morning")},
        "shift": {
            _inflected("dies"): "this",
            _inflected("nächst"): "next",
            f"{_inflected('letzt')}, {_inflected('vorig')}": "last",
            _inflected("kommend"): "coming",
            _inflected("vergangen"): "passed",
            _inflected("übernächst"): "after next",
            _inflected("vorletzt"): "before last",
        },
        "month": {"jänner": 1, "sep": 9},
        "day_name": {"sonnabend": 5},
        "grain": {"quartal, quartale, quartals": "quarter", "halbjahr": "half year", "wochenende": "weekend"}
        | {"arbeitswoche": "workweek", "jahrzehnt": "decade", "jahrhundert": "century"},
        "day_group": {"werktag, wochentag, arbeitstag": (0, 1, 2, 3, 4), "wochenende": (5, 6)},
        "habitual_days": {"werktags, wochentags, an werktagen": (0, 1, 2, 3, 4), "an wochenenden": (5, 6)},
        "recurrence": {
            "stündlich": Recurrence(HOUR),
            "täglich, jeden morgen": Recurrence(DAY),
            "wöchentlich": Recurrence(WEEK),
            "zweiwöchentlich, vierzehntägig": Recurrence(WEEK, 2),
            "monatlich": Recurrence(MONTH),
            "vierteljährlich": Recurrence(MONTH, 3),
            "jährlich": Recurrence(YEAR),
        },
        "holiday": {
            "neujahr": holidays.NEW_YEAR,
            "heilige drei könige, dreikönigstag": holidays.EPIPHANY,
            "valentinstag": holidays.VALENTINE,
            "rosenmontag": from_easter(-48),
            "aschermittwoch": from_easter(-46),
            "palmsonntag": from_easter(-7),
            "gründonnerstag": from_easter(-3),
            "karfreitag": from_easter(-2),
            "ostern, ostersonntag": from_easter(0),
            "ostermontag": from_easter(1),
            "tag der arbeit": holidays.MAY_DAY,
            "muttertag": Holiday("US", "Mother's Day"),
            "christi himmelfahrt, himmelfahrt, vatertag": from_easter(39),
            "pfingsten, pfingstsonntag": from_easter(49),
            "pfingstmontag": from_easter(50),
            "fronleichnam": from_easter(60),
            "tag der deutschen einheit": Holiday("DE", "German Unity Day"),
            "allerheiligen": holidays.ALL_SAINTS,
            "heiligabend": holidays.CHRISTMAS_EVE,
            "weihnachten, ersten weihnachtstag, erster weihnachtstag": holidays.CHRISTMAS,
            "zweiten weihnachtstag, zweiter weihnachtstag": holidays.BOXING_DAY,
            "silvester": holidays.NEW_YEARS_EVE,
        },
    },
    habitual_day="{}s",
    cues=Cues(
        modifiers_before="vor, nach, außer, jeden, jede, anfang, mitte, ende, früher als, später als, kurz vor, "
        "kurz nach, woche vom, letzten, nächsten, frühestens",
        modifiers_after="davor, danach, vorher, später, früher, oder, ortszeit, vor, nach",
        comparisons="mehr als, weniger als, mindestens, höchstens, unter, über, doppelt, die hälfte von",
        denials="nicht, nicht am, nicht um, statt, anstatt",
        past="war, waren, hatte, hatten, bezahlt, gekauft, ausgegeben, kam, kamen, angekommen, gearbeitet, erhalten",
        politeness="",
        clause_breaks="also, weil, denn, aber, dann",
        up="erhöhe, erhöhen, hoch, rauf, anheben, plus, verlängere, verlängern",
        down="senke, senken, runter, verringere, verringern, reduziere, reduzieren, minus, kürze, kürzen, ab",
        more="mehr, höher, wärmer, lauter, heller, länger, schneller, hoch, rauf",
        less="weniger, niedriger, kälter, kühler, leiser, dunkler, kürzer, langsamer, runter",
        by="um",
        to="auf",
        all="alle, allen, jedem, jeden, jede, sämtliche, ganzen",
        everyone="überall, alles, alle, allen",
        both="beide, beiden",
        exceptions="außer, bis auf, ausgenommen, mit ausnahme",
    ),
    rules=[
        Rule("whole", "whole and whole", _ones_and_tens),
        Rule("whole", "a and whole", lambda context, tens: _ones_and_tens(context, Whole(1), tens)),
        Rule(
            "ordinal",
            "whole and ordinal",
            lambda _, ones, tens: ones.number + tens if ones.number < 10 and tens in (20, 30) else None,
        ),
        Rule("ordinal", "a and ordinal", lambda _, tens: 1 + tens if tens in (20, 30) else None),
        Rule("number", "whole a half", lambda context, whole: mixed(context, whole, Fraction(1, 2))),
        Rule("number", "a a half", lambda _: plain(Fraction(3, 2))),
        Rule("amount", "a fraction unit", lambda context, part, unit: in_unit(context, plain(part), unit)),
        Rule("month", "ordinal", lambda _, month: month if month <= 12 else None),
        Rule("time", "a oclock", lambda setting: clock_at(setting, 1)),
        Rule(
            "time",
            "half hour",
            lambda _, hour: shifted(hour._replace(is_settled=hour.seconds > 13 * 3600), Whole(30), -1),
        ),
        Rule("time", "quarters hour", lambda _, quarters, hour: shifted(hour, Whole(60 - 15 * quarters), -1)),
        Rule("time", "hour oclock and? whole", lambda _, hour, minutes: shifted(hour, minutes, 1)),
    ],
    phrases={
        "date": "heute, morgen, übermorgen, gestern, {weekday}, nächsten {weekday}, {weekday} nächste Woche, "
        "{day}. {month}, {day}.{hour}.2031, in {n} Tagen, in {n} Wochen",
        "time": "{hour} Uhr, 1{n}:{minute}, 1{n} Uhr {minute}, halb {hour}, viertel nach {hour}, {hour} Uhr abends",
        "duration": "{n} Minuten, {n} Stunden, eine Stunde, eine halbe Stunde, anderthalb Stunden, {minute} Sekunden",
        "period": "letzte Woche, diese Woche, nächste Woche, letzten Monat, {month}, {month} 2030, Q3, letztes Jahr, "
        "die letzten {day} Tage, seit {weekday}, gestern, heute",
        "recurrence": "täglich, wöchentlich, jeden {weekday}, jeden zweiten {weekday}, werktags, alle {n} Wochen",
        "zone": "UTC, MEZ, Londoner Zeit",
        "all": "alle, überall, beide",
        "except": "alle außer, überall außer, alle bis auf",
    },
    has_compounds=True,
)
