"""French."""

from fractions import Fraction

from fsm_call.values import holidays
from fsm_call.values.chart import Rule
from fsm_call.values.holidays import from_easter
from fsm_call.values.languages.table import Cues, Language, counted
from fsm_call.values.moment_rules import on_the_hour, shifted
from fsm_call.values.moments import Clock, Day
from fsm_call.values.numbers import Whole, add_to_tens, mixed
from fsm_call.values.recurrences import Recurrence
from fsm_call.values.units import CENT, DAY, DOLLAR, HOUR, MINUTE, MONTH, PERCENT, SECOND, UNITS, WEEK, YEAR

_DIGITS = counted("zéro un deux trois quatre cinq six sept huit neuf")
_SMALL = {word: n for word, n in _DIGITS.items() if n != 1} | counted("onze douze treize quatorze quinze seize", 11)
_TENS = counted("dix vingt trente quarante cinquante", 10, 10) | counted("septante huitante nonante", 70, 10)
_ORDINALS = counted(
    "deuxième troisième quatrième cinquième sixième septième huitième neuvième dixième onzième douzième", 2
)
_ORDINALS |= {"vingtième": 20, "centième": 100, "millième": 1000}


LANGUAGE = Language(
    locale="fr",
    common_words="le, la, les, de, du, des, et, à, pour, je, un, une, mon, ma, mes, est, dans, sur, avec, au, "
    "moi, pas, plaît, quel, quelle, mets, il, ne, oui, non, jamais, tu, vous, ce, que, qui, si, elle, déjà, peux, "
    "merci, mais, comment",
    ordinal_endings="er, ère, re, e, ème",
    links={
        "a": "un, une",
        "the": "le, la, les, l'",
        "and": "et",
        "then": "puis, ensuite",
        "of": "de, du, d'",
        "at": "à, vers",
        "on": "le",
        "in": "dans, dans les, d'ici",
        "about": "environ",
        "half": "demi, demie, demis, moitié",
        "point": "virgule",
        "over": "sur",
        "minus": "moins",
        "below_zero": "sous zéro, en dessous de zéro",
        "degrees": "degré, degrés, °",
        "all": "tout, toute",
        "few": "quelques, plusieurs",
        "oclock": "pile",
        "less": "moins, moins le",
        "now": "maintenant, tout de suite, le plus tôt possible, dès que possible",
        "later": "plus tard",
        "ago_before": "il y a",
        "after": "après, à partir de",
        "before": "avant",
        "from": "de, du",
        "until": "au, à, jusqu'au, jusqu'à",
        "between": "entre",
        "end_of": "fin, fin de, fin du",
        "end_of_day": "fin de journée, fin de la journée",
        "day_word": "jour",
        "year_word": "année",
        "during": "en, pendant, durant",
        "for": "pendant",
        "with": "avec",
        "onwards": "et après, ou plus tard",
        "since": "depuis",
        "starting": "à partir du",
        "ending": "jusqu'au, jusqu'à, jusqu'en",
        "start_of": "début, début de, début du",
        "rest_of": "reste de, reste du",
        "quarter_letter": "t, q",
        "week_word": "semaine",
        "zone_word": "heure de, heure du, heure d'",
        "every": "chaque, tous les, toutes les",
        "except": "sauf",
        "times": "fois",
        "nights": "nuit, nuits",
    },
    words={
        "whole": {word: Whole(n) for word, n in _SMALL.items()}
        | {word: Whole(n, 10) for word, n in _TENS.items()}
        | {"soixante": Whole(60, 20), "quatre-vingt, quatre-vingts, quatre vingt, quatre vingts": Whole(80, 20)},
        "digit": {word: str(n) for word, n in _DIGITS.items()},
        "scale": {
            "douzaine, douzaines": 12,
            "cent, cents": 100,
            "mille": 1000,
            "million, millions": 10**6,
            "milliard, milliards": 10**9,
        },
        "short_scale": {"k": 1000},
        "ordinal": _ORDINALS | {"premier, première": 1},
        "part": {"tiers": 3, "quart": 4},
        "parts": {f"{word}s": n for word, n in _ORDINALS.items() if n > 4} | {"tiers": 3, "quarts": 4},
        "minutes": {"quart": Fraction(1, 4)},
        "unit": {
            "sec": SECOND,
            "mn, mins": MINUTE,
            "journée, journées, nuit, nuits": DAY,
            "année, années": YEAR,
            "kilo, kilos": UNITS["mass-kilogram"],
            "pourcent": PERCENT,
            "dollar, dollars": DOLLAR,
            "centime, centimes": CENT,
        },
        "time": {"midi": Clock(12 * 3600, True), "minuit": Clock(24 * 3600, True)},
        "meridiem": {"am, a.m.": "morning", "pm, p.m.": "afternoon"},
        "part_of_day": {
            "matin, matinée": "morning",
            "après-midi": "afternoon",
            "soir, soirée": "evening",
            "nuit": "night",
        },
        "relative_day": {"aujourd'hui": 0, "demain": 1, "après-demain, après demain": 2, "hier": -1, "avant-hier": -2},
        "shift": {
            "ce, cet, cette": "this",
            "prochain, prochaine, prochains, prochaines": "next",
            "dernier, dernière, derniers, dernières": "last",
        },
        "shift_after": {"prochain, prochaine": "next", "dernier, dernière, passé, passée": "last", "en cours": "this"},
        "month": {"jan": 1, "fév": 2, "sep": 9},
        "grain": {"trimestre, trimestres": "quarter", "semestre": "half year", "week-end, weekend": "weekend"}
        | {"décennie": "decade", "siècle": "century"},
        "day_group": {"jour ouvré, jours ouvrés, jours de semaine": (0, 1, 2, 3, 4), "week-end, week-ends": (5, 6)},
        "habitual_days": {"en semaine": (0, 1, 2, 3, 4), "les week-ends": (5, 6)},
        "recurrence": {
            "toutes les heures": Recurrence(HOUR),
            "quotidiennement": Recurrence(DAY),
            "un jour sur deux": Recurrence(DAY, 2),
            "hebdomadaire": Recurrence(WEEK),
            "une semaine sur deux": Recurrence(WEEK, 2),
            "mensuellement, mensuel": Recurrence(MONTH),
            "annuellement": Recurrence(YEAR),
        },
        "holiday": {
            "jour de l'an, nouvel an": holidays.NEW_YEAR,
            "saint-valentin": holidays.VALENTINE,
            "vendredi saint": from_easter(-2),
            "pâques": from_easter(0),
            "lundi de pâques": from_easter(1),
            "fête du travail": holidays.MAY_DAY,
            "pentecôte": from_easter(49),
            "toussaint": holidays.ALL_SAINTS,
            "veille de noël, réveillon de noël": holidays.CHRISTMAS_EVE,
            "noël": holidays.CHRISTMAS,
            "saint-sylvestre": holidays.NEW_YEARS_EVE,
        },
    },
    habitual_day="{}s",
    cues=Cues(
        modifiers_before="avant, après, sauf, chaque, mi, début, fin, veille de, veille du, lendemain de, "
        "lendemain du, semaine du",
        modifiers_after="avant, après, suivant, précédent, ou, heure, en huit, plus tard, plus tôt",
        comparisons="plus de, moins de, au moins, au plus, le double de, la moitié de",
        denials="pas, au lieu de, au lieu du",
        past="était, étaient, avais, avait, payé, acheté, dépensé, arrivé, arrivés, arrivée, reçu, travaillé",
        politeness="",
        clause_breaks="donc, parce que, car, mais, puis",
        up="augmente, augmenter, monte, monter, ajoute, prolonge",
        down="baisse, baisser, diminue, diminuer, réduis, réduire, enlève, retire",
        more="de plus, plus chaud, plus fort",
        less="de moins, plus froid, moins fort",
        by="",
        to="à",
        all="tous, toutes, chaque, toute",
        everyone="tout le monde, partout, tous, toutes, tout",
        both="les deux",
        exceptions="sauf, excepté, à part, hormis",
    ),
    rules=[
        Rule("whole", "whole -? and -? a", lambda context, tens: add_to_tens(context, tens, Whole(1))),
        Rule(
            "whole",
            "whole -? and -? whole",
            lambda _, tens, ones: Whole(71) if (tens.number, ones.number) == (60, 11) else None,
        ),
        Rule("whole", "whole -? a", lambda _, whole: Whole(whole.number + 1) if whole.room >= 20 else None),
        Rule("fraction", "a over whole", lambda _, whole: Fraction(1, whole.number) if whole.number else None),
        Rule("number", "a and fraction", lambda context, part: mixed(context, Whole(1), part)),
        Rule("date", "the day_number", lambda _, day: (Day(day=day),)),
        Rule("time", "amount", on_the_hour),
        Rule("recurrence", "a weekday over whole", lambda _, day, n: Recurrence(WEEK, n.number or 1, (day,))),
        Rule("time", "time and? minutes", lambda _, clock, minutes: shifted(clock, minutes, 1)),
        Rule("time", "time less minutes", lambda _, clock, minutes: shifted(clock, minutes, -1)),
    ],
    phrases={
        "date": "aujourd'hui, demain, après-demain, hier, {weekday}, {weekday} prochain, le {day} {month}, "
        "{day}/{hour}/2031, dans {n} jours, dans {n} semaines",
        "time": "{hour} heures, 1{n}h{minute}, 1{n}h, midi, {hour} heures et demie, {hour} heures du soir",
        "duration": "{n} minutes, {n} heures, une heure, une demi-heure, une heure et demie, {minute} secondes",
        "period": "la semaine dernière, cette semaine, la semaine prochaine, le mois dernier, {month}, {month} 2030, "
        "les {day} derniers jours, depuis {weekday}, hier, aujourd'hui",
        "recurrence": "tous les jours, chaque semaine, chaque {weekday}, tous les {weekday}s, toutes les {n} semaines",
        "zone": "UTC, CET, heure de Londres",
        "all": "tous, partout, tout le monde, les deux",
        "except": "tous sauf, partout sauf, tout le monde sauf",
    },
)
