"""Units of measure, and the one that a parameter is in."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from fsm_call.values.identifiers import spaced


class Unit(NamedTuple):
    dimension: str
    size: Fraction  # in the dimension's base unit
    zero: Fraction = Fraction(0)  # where its scale starts, in the base unit

    def convert(self, amount: Fraction, target: "Unit") -> Fraction:
        return (amount * self.size + self.zero - target.zero) / target.size


_SIZES = {
    "time": {
        "millisecond ms": "1/1000",
        "second sec": "1",
        "minute min": "60",
        "hour hr": "3600",
        "day": "86400",
        "week": "604800",
    },
    "length": {
        "millimeter millimetre mm": "0.001",
        "centimeter centimetre cm": "0.01",
        "meter metre": "1",
        "kilometer kilometre km": "1000",
        "inch inches": "0.0254",
        "foot feet ft": "0.3048",
        "mile": "1609.344",
    },
    "mass": {"gram": "1", "kilogram kilo kg": "1000", "ounce oz": "28.349523125", "lb": "453.59237"},
    "volume": {"milliliter millilitre ml": "1", "liter litre": "1000"},
}
UNITS = {
    word + plural: Unit(dimension, Fraction(size))
    for dimension, sizes in _SIZES.items()
    for words, size in sizes.items()
    for word in words.split()
    for plural in ("", "s")
} | {
    "celsius": Unit("temperature", Fraction(1)),
    "fahrenheit": Unit("temperature", Fraction(5, 9), Fraction(-160, 9)),
}


@lru_cache(maxsize=4096)
def unit_of(name: str, description: str) -> Unit | None:
    """The unit in a parameter's name, or else the only one in its description."""
    for text in (spaced(name), description):
        if units := {UNITS[word] for word in re.findall(r"[a-z]+", text.lower()) if word in UNITS}:
            return units.pop() if len(units) == 1 else None
    return None
