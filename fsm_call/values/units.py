"""Units of measure and currencies. CLDR has their names in each language."""

from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str  # each currency is one of its own, since no rate is known
    size: Fraction = Fraction(1)  # in the dimension's base unit
    zero: Fraction = Fraction(0)  # where its scale starts, in the base unit

    def convert(self, amount: Fraction, target: "Unit") -> Fraction:
        return (amount * self.size + self.zero - target.zero) / target.size

    @property
    def is_money(self) -> bool:
        return self.dimension.isupper()


_SIZES = {
    "duration": "millisecond 0.001, second 1, minute 60, hour 3600, day 86400, week 604800, month 2592000, "
    "year 31536000",
    "length": "millimeter 0.001, centimeter 0.01, meter 1, kilometer 1000, inch 0.0254, foot 0.3048, mile 1609.344",
    "mass": "milligram 0.001, gram 1, kilogram 1000, ounce 28.349523125, pound 453.59237",
    "volume": "milliliter 0.001, liter 1, gallon 3.785411784",
    "digital": "kilobyte 1, megabyte 1000, gigabyte 1000000, terabyte 1000000000",
    "speed": "meter-per-second 3.6, kilometer-per-hour 1, mile-per-hour 1.609344",
    "concentr": "percent 1",
}
# By their names in CLDR.
UNITS = {
    f"{dimension}-{name}": Unit(dimension, Fraction(size))
    for dimension, sizes in _SIZES.items()
    for name, size in map(str.split, sizes.split(", "))
} | {
    "temperature-celsius": Unit("temperature"),
    "temperature-fahrenheit": Unit("temperature", Fraction(5, 9), Fraction(-160, 9)),
}
SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, YEAR = (
    UNITS[f"duration-{name}"] for name in ("second", "minute", "hour", "day", "week", "month", "year")
)
PERCENT = UNITS["concentr-percent"]
DEGREE = Unit("degree")  # of an angle, or of whichever scale the parameter has
# "$" and "dollars" may be those of many countries.
DOLLAR, CENT = Unit("DOLLAR"), Unit("CENT")
SIGNS = {"$": DOLLAR} | {
    sign: Unit(code)
    for sign, code in zip("€£¥₹₩₽₺₪", ["EUR", "GBP", "JPY", "INR", "KRW", "RUB", "TRY", "ILS"], strict=True)
}
CURRENCIES = [
    "USD",
    "EUR",
    "GBP",
    "JPY",
    "CHF",
    "CAD",
    "AUD",
    "NZD",
    "CNY",
    "INR",
    "MXN",
    "BRL",
    "SEK",
    "NOK",
    "DKK",
    "PLN",
    "CZK",
    "HKD",
    "SGD",
    "KRW",
    "ZAR",
]
