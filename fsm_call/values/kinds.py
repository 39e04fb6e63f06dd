"""What kind of value a parameter takes, going by its format, pattern, type, name and description."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import regex

from fsm_call.signature import Parameter
from fsm_call.values.identifiers import spaced
from fsm_call.values.reader import read
from fsm_call.values.setting import Setting
from fsm_call.values.units import CURRENCIES, Unit

DATE, TIME, DATE_TIME = "%Y-%m-%d", "%H:%M", "%Y-%m-%dT%H:%M:%S%:z"
_BY_FORMAT = {"date": DATE, "time": "%H:%M:%S%:z", "date-time": DATE_TIME}
# Spellings that a pattern or some examples can show. Those with a slash would leave the order of day and month open.
_USUAL: tuple[str, ...] = (
    DATE,
    TIME,
    "%H:%M:%S",
    DATE_TIME,
    "%Y-%m-%dT%H:%M:%S",
    "%Y-%m-%dT%H:%M",
    "%Y-%m-%d %H:%M:%S",
)
_USUAL += ("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y", "%Y/%m/%d", "%I:%M %p")
_FIELD = r"(?:yyyy?|yy|jjjj|aaaa|mm|dd|tt|jj|hh|ss)"
_TEMPLATE = re.compile(rf"\b{_FIELD}(?:(?:[-/.: ]|'?T'?){_FIELD})+(?:Z\b| ?am/pm)?(?![a-z])", re.I)
_PROBE = datetime(2031, 11, 27, 17, 45, tzinfo=UTC)
_NOWHERE = Setting(_PROBE)


class Kind(NamedTuple):
    sort: Literal["date", "time", "datetime", "duration", "number", "digits", "currency", "recurrence", "interval"]
    template: str = ""  # for `spell_moment`, or what goes before an RRULE
    unit: Unit | None = None
    is_money: bool = False
    is_loose: bool = False  # only its name suggests it, so other spellings may be right too

    @property
    def is_moment(self) -> bool:
        return self.sort in ("date", "time", "datetime")


def spell_moment(moment: date | time | datetime, template: str, now: datetime) -> Any:
    """As `strftime`, but the same everywhere. "%:z" is the offset with a colon, and "%s" gives Unix seconds."""
    if isinstance(moment, time):
        moment = datetime.combine(now.date(), moment, now.tzinfo)
    elif not isinstance(moment, datetime):
        moment = datetime.combine(moment, time(), now.tzinfo)
    if template == "%s":
        return int(moment.timestamp())
    moment = moment.astimezone(UTC) if template.endswith("Z") else moment
    offset = moment.isoformat(timespec="seconds")[19:25].replace("+00:00", "Z")
    return moment.strftime(template.replace("%:z", offset).replace("%p", "PM" if moment.hour >= 12 else "AM"))


def parse_moment(value: Any, kind: Kind | None, now: datetime) -> datetime | None:
    """What `spell_moment` wrote, in the user's zone. A time alone is today's. None for any other value."""
    if not (kind and kind.is_moment):
        return None
    try:
        if kind.template == "%s":
            return datetime.fromtimestamp(value, now.tzinfo)
        moment = datetime.strptime(value, re.sub(r"%:z|Z$", "%z", kind.template))
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    moment = datetime.combine(now.date(), moment.timetz()) if kind.sort == "time" else moment
    return moment.astimezone(now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)


def of_template(template: str, is_loose: bool = False) -> Kind:
    has_day, has_time = "%d" in template, "%M" in template
    return Kind("datetime" if has_day and has_time else "date" if has_day else "time", template, is_loose=is_loose)


def kind_of(parameter: Parameter) -> Kind | None:
    codes = [choice for choice in parameter.choices[:200] if isinstance(choice, str)]
    if codes:
        return (
            Kind("currency")
            if all(re.fullmatch("[A-Z]{3}", c) for c in codes) and set(codes) & set(CURRENCIES)
            else None
        )
    return _kind(parameter.name, parameter.description[:400], parameter.types, parameter.patterns)


@lru_cache(maxsize=8192)
def _kind(name: str, description: str, types: frozenset[str], patterns: tuple[str, ...]) -> Kind | None:
    words = re.findall(r"[a-z]+", spaced(name).lower())
    about = f"{' '.join(words)}: {description}"
    if types == {"number"}:
        if re.search(r"\b(unix|epoch)\b", about, re.I) and not re.search(r"\b(milli|ms\b|nano)", about, re.I):
            return Kind("datetime", "%s")
        unit = _unit_in(spaced(name)) or _unit_in(description)
        if not unit and words[-1:] in (["interval"], ["every"]):
            return Kind("interval")
        is_money = bool(unit and unit.is_money or re.search(r"\b(price|cost|amount|total|money|fee|tip)", about, re.I))
        return Kind("number", unit=unit, is_money=is_money)
    if "string" not in types:
        return None
    if re.search(r"\brrule\b|FREQ=|RFC.?5545", " ".join([about, *patterns]), re.I):
        is_bare = re.search(r"without (the|its|an?) .?RRULE|\^\(?FREQ", " ".join([about, *patterns]))
        return Kind("recurrence", "RRULE:" if "RRULE:" in "".join([about, *patterns]) and not is_bare else "")
    for pattern in patterns:
        if pattern in _BY_FORMAT or pattern == "duration":
            return Kind("duration") if pattern == "duration" else of_template(_BY_FORMAT[pattern])
    described = [*_templates_in(description), *_templates_of(re.findall(r"\d[-\dT:.+Z]{3,}[\dZ]", description), 1)]
    if patterns:
        if not _fits("27", patterns) and not _fits("word", patterns):
            described = [t for t in (*described, *_USUAL) if _fits(spell_moment(_PROBE, t, _PROBE), patterns)]
            if described:
                return of_template(described[0])
        return (
            Kind("digits")
            if any(_fits("0123456789012"[:count], patterns) for count in range(3, 14)) and not _fits("word", patterns)
            else None
        )
    is_dated = bool({"date", "datetime", "timestamp", "deadline", "birthday", "datum", "fecha"} & set(words))
    is_timed = bool({"time", "datetime", "timestamp"} & set(words)) or words[-1:] == ["at"]
    if described and (any(_templates_in(description)) or is_dated or is_timed):
        # An example such as "7:30" or "2024-05-01" may be one of several spellings.
        return of_template(described[0], is_loose=not any(_templates_in(description)))
    if re.search(r"\b(ISO.?8601|RFC.?3339|ISO (date|format))", description, re.I):
        if "duration" in about.lower():
            return Kind("duration")
        return of_template(DATE if is_dated and not is_timed and "time" not in description.lower() else DATE_TIME)
    if is_dated and "range" not in words and "format" not in words:
        return of_template(DATE_TIME if is_timed else DATE, is_loose=True)
    return Kind("digits", is_loose=True) if re.search(r"\b(phone|zip|postal|pin|digits?)\b", about, re.I) else None


def kind_by_examples(values: Sequence[Any]) -> Kind | None:
    """For a plain string whose examples are all dates or times in one spelling."""
    return next(map(of_template, _templates_of(values, len(values))), None) if values else None


def _templates_of(values: Sequence[Any], least: int) -> Iterator[str]:
    def is_spelled(value: Any, template: str) -> bool:
        shape = re.sub(r"\d", r"\\d", re.escape(spell_moment(_PROBE, template.replace("%:z", "~"), _PROBE)))
        return isinstance(value, str) and bool(
            re.fullmatch(shape.replace(r"\~", r"(Z|[-+]\d\d:\d\d)").replace("PM", "[AP]M"), value)
        )

    return (template for template in _USUAL if sum(is_spelled(value, template) for value in values) >= least)


def _templates_in(description: str) -> Iterator[str]:
    """ "DD/MM/YYYY" and the like."""
    for found in _TEMPLATE.finditer(description):
        text = re.sub(r"(hh:)mm", r"\1%M", found[0].replace("'", ""), flags=re.I)
        hour = "%I" if "am/pm" in text.lower() else "%H"
        for old, new in {
            "am/pm": "%p",
            "yyyy?|jjjj|aaaa": "%Y",
            "yy": "%y",
            "mm": "%m",
            "dd|tt|jj": "%d",
            "hh": hour,
            "ss": "%S",
        }.items():
            text = re.sub(rf"(?<!%)(?:{old})", new, text, flags=re.I)
        if all(field in text.lower() for field in ("%d", "%m", "%y")) or ("%M" in text and "%m" not in text):
            yield text


def _fits(text: str, patterns: Sequence[str]) -> bool:
    """Roughly, since patterns are ECMA-262's. The automaton still holds a value to the exact one."""
    try:
        return all(pattern.startswith("/") and regex.search(pattern[1:], text, timeout=0.05) for pattern in patterns)
    except (regex.error, TimeoutError):
        return False


def may_take(parameter: Parameter, value: Any) -> bool:
    """By its choices, its bounds and its patterns. Its format is already in the value's spelling."""
    patterns = [pattern for pattern in parameter.patterns if pattern.startswith("/")]
    return parameter.may_take(value) and (not isinstance(value, str) or _fits(value, patterns))


def _unit_in(text: str) -> Unit | None:
    """The only one that a name or a description has, apart from those in examples such as "2 hours"."""
    units = {m.readings[0] for m in read(text, _NOWHERE) if m.sort == "unit" and not m.is_incidental}
    return units.pop() if len(units) == 1 else None


def leaves(value: Any, parameter: Parameter) -> Iterator[tuple[Any, Parameter]]:
    """The strings and numbers in a value, each with the parameter or field that it stands for."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, field_of(parameter.fields, key))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, parameter.items or parameter)
    elif not isinstance(value, bool | None):
        yield value, parameter


def field_of(fields: Sequence[Parameter], key: str) -> Parameter:
    return next((known for known in fields if known.name == key), Parameter(key, "", False, frozenset(), (), {}))


def parameter_at(fields: Sequence[Parameter], path: Sequence[str | None]) -> Parameter:
    """Lists on the way stand for their items."""
    parameter = Parameter("", "", False, frozenset(), (), {}, fields=tuple(fields))
    for key in filter(None, path):
        parameter = field_of(parameter.fields, key)
        while parameter.items:
            parameter = parameter.items
    return parameter


def every_leaf(fields: Sequence[Parameter]) -> Iterator[Parameter]:
    for parameter in fields:
        inner = [parameter.items] if parameter.items else parameter.fields
        yield from every_leaf(inner) if inner else [parameter]


def is_today(value: Any, kind: Kind | None, setting: Setting) -> bool:
    return bool(kind and kind.sort == "date" and value == spell_moment(setting.now, kind.template, setting.now))
