"""Spanish."""

from fractions import Fraction

from fsm_call.values import holidays
from fsm_call.values.chart import Rule
from fsm_call.values.holidays import from_easter
from fsm_call.values.languages.table import Cues, Language, counted
from fsm_call.values.moment_rules import day_and_month, on_the_hour, shifted, shifted_weekday
from fsm_call.values.moments import Clock, Day, Days
from fsm_call.values.numbers import Whole, add_to_tens, decimal, mixed
from fsm_call.values.recurrences import Recurrence
from fsm_call.values.setting import Setting
from fsm_call.values.units import CENT, DAY, DOLLAR, HOUR, MINUTE, MONTH, SECOND, UNITS, WEEK, YEAR

_DIGITS = counted("cero uno dos tres cuatro cinco seis siete ocho nueve")
_SMALL = (
    _DIGITS
    | counted("diez once doce trece catorce quince dieciséis diecisiete dieciocho diecinueve veinte", 10)
    | counted("veintiuno/veintiún/veintiuna veintidós veintitrés veinticuatro veinticinco veintiséis", 21)
    | counted("veintisiete veintiocho veintinueve", 27)
)
_TENS = counted("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10)
_HUNDREDS = counted("doscient trescient cuatrocient quinient seiscient setecient ochocient novecient", 200, 100)
_STEMS = counted("primer segund tercer cuart quint sext séptim octav noven décim", 1) | {
    "centésim": 100,
    "milésim": 1000,
}
_DAYS = "lunes martes miércoles jueves viernes sábados domingos"


def _with_both_shifts(setting: Setting, before: str, weekday: int, after: str) -> Days | None:
    """ "Este miércoles pasado" is the one that has just passed, and "este lunes que viene" the one that is coming."""
    shift = {"last": "passed", "next": "coming"}.get(after)
    return shifted_weekday(setting, shift, weekday) if shift and before == "this" else None


LANGUAGE = Language(
    locale="es",
    common_words="el, la, los, las, de, del, y, en, para, por, que, con, mi, un, una, al, es, quiero, favor, "
    "pon, qué, no, sí, nunca, lo, se, tu, su, ya, está, has, ha, quién, cómo, cuándo, puedes, pero, mis, gracias",
    ordinal_endings="º, °, .º, ª, .ª, o, ro, do",
    links={
        "a": "un, una",
        "the": "el, la, los, las, el día, día",
        "and": "y",
        "with": "con",
        "then": "luego, después",
        "of": "de, del",
        "at": "a las, a la, las, para las, sobre las, de las",
        "on": "el",
        "in": "en, dentro de, por, a",
        "about": "alrededor de, cerca de, alrededor, cerca, hacia",
        "half": "medio, media, medios, mitad",
        "point": "coma, punto",
        "over": "sobre",
        "minus": "menos",
        "below_zero": "bajo cero",
        "degrees": "grado, grados, °, º",
        "all": "todo, toda",
        "few": "algunos, algunas, unos, unas, varios, varias",
        "couple": "par",
        "oclock": "en punto",
        "less": "menos",
        "to": "para las, para la",
        "year_word": "año, el año, año calendario",
        "day_word": "día",
        "now": "ahora, ahora mismo",
        "later": "después, más tarde",
        "ago_before": "hace",
        "after": "después de, después del, a partir de, a partir del",
        "before": "antes de, antes del",
        "from": "desde, de, del",
        "until": "hasta, al, a",
        "between": "entre",
        "end_of": "fin de, finales de, final de, final del, al final de, al final del",
        "end_of_day": "fin de día, fin del día, final del día",
        "during": "durante",
        "for": "durante, por",
        "onwards": "en adelante",
        "since": "desde",
        "starting": "que empieza, que inicia, que comienza",
        "ending": "hasta",
        "start_of": "principio de, principios de, inicio de, comienzo de",
        "rest_of": "resto de, resto del",
        "to_date": "hasta la fecha",
        "quarter_letter": "t, q",
        "week_word": "semana",
        "zone_word": "hora de, hora del",
        "every": "cada, todos los, todas las",
        "except": "excepto, salvo, menos",
        "times": "veces",
        "nights": "noche, noches",
    },
    words={
        "whole": {word: Whole(n) for word, n in _SMALL.items()}
        | {word: Whole(n, 10) for word, n in _TENS.items()}
        | {f"{stem}os, {stem}as": Whole(n, 100) for stem, n in _HUNDREDS.items()}
        | {"cien, ciento": Whole(100, 100)},
        "digit": {word: str(n) for word, n in _DIGITS.items()},
        "scale": {"docena, docenas": 12, "mil": 1000, "millón, millones": 10**6, "billón, billones": 10**12},
        "short_scale": {"k": 1000},
        "ordinal": {f"{stem}o, {stem}a": n for stem, n in _STEMS.items()} | {"primer": 1, "tercer": 3},
        "part": {"tercio": 3},
        "parts": {f"{stem}os, {stem}as": n for stem, n in _STEMS.items() if n > 3} | {"tercios": 3},
        "minutes": {"cuarto": Fraction(1, 4)},
        "unit": {
            "seg": SECOND,
            "mins": MINUTE,
            "hr, hrs, hra, hras": HOUR,
            "noche, noches": DAY,
            "kilo, kilos": UNITS["mass-kilogram"],
            "dólar, dólares": DOLLAR,
            "céntimo, céntimos, centavo, centavos": CENT,
        },
        "time": {"mediodía, al mediodía": Clock(12 * 3600, True), "medianoche": Clock(24 * 3600, True)},
        "hour": {"una": Clock(3600, False)},
        "meridiem": {"am, a.m., a. m.": "morning", "pm, p.m., p. m.": "afternoon"},
        "part_of_day": {"la mañana, madrugada": "morning", "tarde, mediodía": "afternoon", "noche": "night"},
        "relative_day": {"hoy": 0, "mañana": 1, "pasado mañana": 2, "ayer": -1, "anteayer, antier, antes de ayer": -2},
        "relative_part": {"anoche": (-1, "night"), "esta mañana": (0, "morning")},
        "shift": {
            "este, esta": "this",
            "próximo, próxima, próximos, próximas, siguiente, siguientes": "next",
            "este próximo": "coming",
            "pasado, pasada, pasados, pasadas, último, última, últimos, últimas": "last",
        },
        "shift_after": {
            "que viene, próximo, próxima, siguiente, siguientes": "next",
            "pasado, pasada, anterior, anteriores": "last",
            "actual": "this",
        },
        "month": {"sep, setiembre": 9},
        "grain": {"trimestre, trimestres": "quarter", "semestre": "half year", "fin de semana": "weekend"}
        | {"década, décadas": "decade", "siglo": "century"},
        "day_group": {"día laborable, días laborables": (0, 1, 2, 3, 4), "fin de semana, fines de semana": (5, 6)},
        "habitual_days": {f"los {name}": (day,) for name, day in counted(_DAYS).items()}
        | {"entre semana, los días laborables": (0, 1, 2, 3, 4), "los fines de semana": (5, 6)},
        "recurrence": {
            "a diario, diariamente": Recurrence(DAY),
            "semanalmente, semanal": Recurrence(WEEK),
            "mensualmente, mensual": Recurrence(MONTH),
            "trimestralmente": Recurrence(MONTH, 3),
            "anualmente": Recurrence(YEAR),
        },
        "holiday": {
            "año nuevo": holidays.NEW_YEAR,
            "día de reyes": holidays.EPIPHANY,
            "san valentín, día de san valentín": holidays.VALENTINE,
            "jueves santo": from_easter(-3),
            "viernes santo": from_easter(-2),
            "pascua, domingo de pascua": from_easter(0),
            "día del trabajo, día del trabajador, día internacional de los trabajadores": holidays.MAY_DAY,
            "todos los santos": holidays.ALL_SAINTS,
            "nochebuena": holidays.CHRISTMAS_EVE,
            "navidad": holidays.CHRISTMAS,
            "nochevieja": holidays.NEW_YEARS_EVE,
        },
    },
    cues=Cues(
        modifiers_before="antes de, antes del, después de, después del, excepto, salvo, cada, mediados de, "
        "principios de, finales de, víspera de, víspera del, semana del, más tarde, más tarde de, más temprano de",
        modifiers_after="antes, después, anterior, siguiente, o, hora",
        comparisons="más de, menos de, al menos, como máximo, como mínimo, el doble de, la mitad de",
        denials="no, en vez de, en vez del, en lugar de, en lugar del",
        past="fue, fueron, hubo, tuve, tenía, había, pagué, gasté, compré, llegó, llegaron, trabajé, hice, recibí",
        politeness="",
        clause_breaks="así que, porque, pero, luego",
        up="sube, subir, aumenta, aumentar, añade, suma, alarga",
        down="baja, bajar, reduce, reducir, disminuye, quita, resta, acorta",
        more="más, más alto, más caliente",
        less="menos, más bajo, más frío",
        by="",
        to="a, al",
        all="todos, todas, cada, toda",
        everyone="todos, todas, todo",
        both="ambos, ambas",
        exceptions="excepto, salvo, menos",
    ),
    rules=[
        Rule("whole", "whole and whole", add_to_tens),
        Rule("whole", "whole and a", lambda context, tens: add_to_tens(context, tens, Whole(1))),
        Rule("number", "whole with whole", decimal),
        Rule("number", "whole with fraction", mixed),
        Rule("day_number", "whole", lambda _, whole: 1 if whole.number == 1 else None),
        Rule("date", "the day_number", lambda _, day: (Day(day=day),)),
        Rule(
            "date",
            "the? day_number of whole",
            lambda _, day, month: day_and_month(_, day, month.number) if day > 12 else None,
        ),
        Rule("date", "shift weekday shift_after", _with_both_shifts),
        Rule("time", "at amount", on_the_hour),
        Rule("time", "time and minutes", lambda _, clock, minutes: shifted(clock, minutes, 1)),
        Rule("time", "time less minutes", lambda _, clock, minutes: shifted(clock, minutes, -1)),
        Rule("hour", "hour and minutes", lambda _, clock, minutes: shifted(clock, minutes, 1)),
        Rule("hour", "hour less minutes", lambda _, clock, minutes: shifted(clock, minutes, -1)),
    ],
    phrases={
        "date": "hoy, mañana, pasado mañana, ayer, el {weekday}, el próximo {weekday}, el {weekday} que viene, "
        "el {day} de {month}, {day}/{hour}/2031, en {n} días, dentro de {n} semanas",
        "time": "las {hour}, 1{n}:{minute}, las {hour} y media, las {hour} de la tarde, mediodía, "
        "las {hour} menos cuarto",
        "duration": "{n} minutos, {n} horas, una hora, media hora, una hora y media, {minute} segundos",
        "period": "la semana pasada, esta semana, la semana que viene, el mes pasado, {month}, {month} de 2030, "
        "el año pasado, los últimos {day} días, desde el {weekday}, ayer, hoy",
        "recurrence": "a diario, cada día, cada semana, cada {weekday}, entre semana, cada {n} semanas",
        "zone": "UTC, CET, hora de Londres",
        "all": "todos, todas, ambos",
        "except": "todos excepto, todas menos, todos salvo",
    },
)
