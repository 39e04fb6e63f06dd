"""The rules for numbers and amounts that all languages share."""

import re
from fractions import Fraction
from typing import Any, NamedTuple

from fsm_call.values.chart import Rule
from fsm_call.values.units import CENT, DAY, DEGREE, HOUR, MINUTE, MONTH, UNITS, YEAR, Unit


class Whole(NamedTuple):
    number: int
    room: int = 0  # a smaller number may be added: "twenty" has room for 1 to 9, and "two hundred" for up to 99
    is_spelled: bool = True  # in words


class Amount(NamedTuple):
    readings: tuple[Fraction, ...]  # likeliest first
    unit: Unit | None = None  # that the readings are in
    months: int = 0  # of a duration, the whole ones; a calendar counts those otherwise than in days
    is_vague: bool = False  # "a few"
    is_pair: bool = False  # "twelve fifty"


def plain(number: Fraction | int) -> Amount:
    return Amount((Fraction(number),))


def same(_: Any, value: Any) -> Any:
    return value


def written(text: str, decimal_mark: str | None) -> tuple[Fraction, ...]:
    """What digits with separators may mean. Only one mark before three digits, as in 1.250, needs a locale."""
    groups, marks = re.split(r"\D", text), re.findall(r"\D", text)
    as_whole = all(len(group) == 3 for group in groups[1:]) or bool(re.fullmatch(r"\d\d?(,\d\d)+,\d{3}", text))
    as_whole = as_whole and len(set(marks)) <= 1 and 0 < len(groups[0]) <= 3 and groups[0][0] != "0"
    found = [Fraction(int("".join(groups)))] if as_whole or not marks else []
    if marks and marks[-1] in ".," and marks[-1] not in marks[:-1]:
        before = written(text[: -len(groups[-1]) - 1] or "0", marks[-1])
        decimal = [whole + Fraction(int(groups[-1]), 10 ** len(groups[-1])) for whole in before[:1]]
        if found and decimal_mark:
            return tuple(decimal if marks[-1] == decimal_mark else found)
        found = decimal + found if marks[-1] == "." else found + decimal
    return tuple(found)


def _add(_: Any, large: Whole, small: Whole) -> Whole | None:
    if 0 < small.number < large.room and (small.is_spelled or large.room >= 100):
        return Whole(large.number + small.number, small.room)
    return None


def add_to_hundreds(context: Any, large: Whole, small: Whole) -> Whole | None:
    """In "between twenty and five" nothing is added."""
    return _add(context, large, small) if large.room >= 100 else None


def add_to_tens(context: Any, tens: Whole, ones: Whole) -> Whole | None:
    return _add(context, tens, ones) if tens.room < 100 else None


def _scaled(_: Any, count: Whole, scale: int) -> Whole | None:
    is_smaller = count.number < (scale if count.is_spelled and scale >= 100 else 10**6)
    return Whole(count.number * scale, scale * (scale >= 100)) if count.number and is_smaller else None


def _ordinal(context: Any, large: Whole, small: int) -> int | None:
    total = _add(context, large, Whole(small))
    return total and total.number


def _times(_: Any, amount: Amount, scale: int) -> Amount:
    return amount._replace(readings=tuple(reading * scale for reading in amount.readings))


def decimal(_: Any, whole: Whole, digits: str | Whole) -> Amount:
    places = digits if isinstance(digits, str) else str(digits.number)
    return plain(whole.number + Fraction(int(places), 10 ** len(places)))


def mixed(_: Any, whole: Whole, fraction: Fraction) -> Amount | None:
    """ "A million and a half" adds half a million."""
    return plain(whole.number + fraction * (whole.room if whole.room >= 1000 else 1)) if fraction < 1 else None


def _ratio(_: Any, above: Whole, below: Whole | int) -> Fraction | None:
    divisor = below if isinstance(below, int) else below.number
    return Fraction(above.number, divisor) if divisor else None


def _pair(_: Any, first: Whole, second: Whole) -> tuple[int, int] | None:
    """Two numbers that are said in a row: a price, a year or a time."""
    is_pair = first.is_spelled and second.is_spelled and 0 < first.number < 100 and 10 <= second.number < 100
    return (first.number, second.number) if is_pair and second.number >= first.room else None


def _negative(_: Any, amount: Amount) -> Amount | None:
    return _times(_, amount, -1) if amount.readings[0] > 0 else None


def in_unit(_: Any, amount: Amount, unit: Unit) -> Amount:
    months = amount.readings[0] * {MONTH: 1, YEAR: 12}.get(unit, 0)
    return amount._replace(unit=unit, months=int(months))


def _sum(_: Any, large: Amount, small: Amount) -> Amount | None:
    """ "2 hours 15 minutes", or "5 euros and 20 cents"."""
    assert large.unit and small.unit
    if large.unit == HOUR and small.unit == UNITS["length-meter"]:  # the "m" of "1h 15m"
        small = small._replace(unit=MINUTE)
    assert small.unit
    if small.unit == CENT and large.unit.is_money and large.unit != CENT:
        extra = small.readings[0] / 100
    elif small.unit.dimension == large.unit.dimension != "temperature" and small.unit.size < large.unit.size:
        extra = small.unit.convert(small.readings[0], large.unit)
    else:
        return None
    return Amount((large.readings[0] + extra,), large.unit, large.months + small.months)


def _with_rest(context: Any, large: Amount, rest: Whole) -> Amount | None:
    """ "1h30", or "twelve euros fifty"."""
    assert large.unit
    small = CENT if large.unit.is_money else {HOUR: MINUTE}.get(large.unit)
    fits = small and large.readings[0].denominator == 1 and 10 <= rest.number < (100 if small == CENT else 60)
    return _sum(context, large, Amount((Fraction(rest.number),), small)) if fits else None


def _and_a_part(context: Any, amount: Amount, part: Fraction) -> Amount | None:
    assert amount.unit
    return in_unit(context, plain(amount.readings[0] + part), amount.unit) if part < 1 else None


def _a_duration(context: Any, unit: Unit, count: Amount = plain(1)) -> Amount | None:  # noqa: B008
    return in_unit(context, count, unit) if unit.dimension == DAY.dimension else None


RULES = [
    Rule("whole", "scale", lambda _, scale: Whole(scale, scale * (scale >= 100))),
    Rule("whole", "a scale", lambda context, scale: _scaled(context, Whole(1), scale)),
    Rule("whole", "whole -? scale", _scaled),
    Rule("whole", "whole -? whole", _add),
    Rule("whole", "whole and whole", add_to_hundreds),
    Rule("ordinal", "whole -? ordinal", _ordinal),
    Rule(
        "ordinal",
        "whole and ordinal",
        lambda context, whole, n: _ordinal(context, whole, n) if whole.room > 99 else None,
    ),
    Rule("digits", "digit", same),
    Rule("digits", "repeat digit", lambda _, count, digit: digit * count),
    Rule("digits", "digit -|,? digits", lambda _, digit, rest: digit + rest if len(rest) < 40 else None),
    Rule(
        "digits",
        "repeat digit -|,? digits",
        lambda _, count, digit, rest: digit * count + rest if len(rest) < 40 else None,
    ),
    Rule("fraction", "half", lambda _: Fraction(1, 2)),
    Rule("fraction", "a half", lambda _: Fraction(1, 2)),
    Rule("fraction", "a part", lambda _, parts: Fraction(1, parts)),
    Rule("fraction", "whole -? half", lambda _, whole: Fraction(whole.number, 2)),
    Rule("fraction", "whole -? part", lambda _, whole, parts: Fraction(1, parts) if whole.number == 1 else None),
    Rule("fraction", "whole -? parts", _ratio),
    Rule("fraction", "whole over whole", _ratio),
    Rule("part", "ordinal", lambda _, number: number if number > 2 else None),
    Rule("pair", "whole -? whole", _pair),
    Rule("number", "whole|fraction", lambda _, value: plain(value.number if isinstance(value, Whole) else value)),
    Rule("number", "whole point digits|whole", decimal),
    Rule("number", "point digits", lambda context, digits: decimal(context, Whole(0), digits)),
    Rule("number", "whole -? and -? fraction", mixed),
    Rule("number", "whole written_fraction", mixed),
    Rule("fraction", "written_fraction", same),
    Rule(
        "number",
        "pair",
        lambda _, pair: Amount((pair[0] + Fraction(pair[1], 100), Fraction(pair[0] * 100 + pair[1])), is_pair=True),
    ),
    Rule("number", "fraction of? a scale", lambda _, fraction, scale: plain(fraction * scale)),
    Rule("number", "part scale", lambda _, parts, scale: plain(Fraction(scale, parts)) if parts == 4 else None),
    Rule("number", "number scale", lambda _, n, scale: _times(_, n, scale) if n.readings[0].denominator > 1 else None),
    Rule("number", "number short_scale", _times),
    Rule("number", "minus number", _negative),
    Rule("number", "number below_zero", _negative),
    Rule("unit", "degrees", lambda _: DEGREE),
    Rule("unit", "degrees temperature_letter|unit", lambda _, unit: unit if unit.dimension == "temperature" else None),
    Rule("amount", "number -? of? unit", in_unit),
    Rule("amount", "sign number", lambda context, unit, amount: in_unit(context, amount, unit)),
    Rule(
        "amount",
        "sign number money_scale",
        lambda context, unit, n, scale: in_unit(context, _times(context, n, scale), unit),
    ),
    Rule("amount", "minus sign number", lambda context, unit, n: _negative(context, in_unit(context, n, unit))),
    Rule("amount", "a|all the? unit", _a_duration),
    Rule(
        "amount",
        "a? few of? unit",
        lambda context, unit: _a_duration(context, unit, Amount((Fraction(3),), is_vague=True)),
    ),
    Rule("amount", "a? couple of? unit", lambda context, unit: _a_duration(context, unit, plain(2))),
    Rule("amount", "fraction of? a unit", lambda context, fraction, unit: in_unit(context, plain(fraction), unit)),
    Rule("amount", "amount and|,? amount", _sum),
    Rule("amount", "amount whole", _with_rest),
    Rule("amount", "amount and fraction", _and_a_part),
    Rule("amount", "amount below_zero", _negative),
]
