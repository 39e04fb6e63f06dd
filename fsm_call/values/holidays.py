"""The dates of holidays, by dateutil. Tests compare them with the `holidays` package, which is too large to install."""

from datetime import MAXYEAR, date, timedelta
from typing import NamedTuple

from dateutil.easter import easter
from dateutil.relativedelta import MO, SU, TH, relativedelta

_FROM_NEW_YEAR = {
    "New Year's Day": relativedelta(),
    "Epiphany": relativedelta(day=6),
    "Martin Luther King Jr. Day": relativedelta(weekday=MO(3)),
    "Groundhog Day": relativedelta(month=2, day=2),
    "Valentine's Day": relativedelta(month=2, day=14),
    "Washington's Birthday": relativedelta(month=2, weekday=MO(3)),
    "Saint Patrick's Day": relativedelta(month=3, day=17),
    "Labor Day, DE": relativedelta(month=5),
    "Mother's Day": relativedelta(month=5, weekday=SU(2)),
    "Memorial Day": relativedelta(month=5, day=31, weekday=MO(-1)),
    "Father's Day": relativedelta(month=6, weekday=SU(3)),
    "Juneteenth National Independence Day": relativedelta(month=6, day=19),
    "Independence Day": relativedelta(month=7, day=4),
    "Labor Day": relativedelta(month=9, weekday=MO),
    "German Unity Day": relativedelta(month=10, day=3),
    "Columbus Day": relativedelta(month=10, weekday=MO(2)),
    "Halloween": relativedelta(month=10, day=31),
    "All Saints' Day": relativedelta(month=11),
    "Veterans Day": relativedelta(month=11, day=11),
    "Thanksgiving Day": relativedelta(month=11, weekday=TH(4)),
    "Christmas Day": relativedelta(month=12, day=25),
}
_EASTER = "Easter Sunday"


class Holiday(NamedTuple):
    country: str
    name: str  # in English
    days_later: int = 0

    def in_year(self, year: int) -> date | None:
        if not 1 < year < MAXYEAR:
            return None
        if self.name == _EASTER:
            return easter(year) + timedelta(self.days_later)
        rule = _FROM_NEW_YEAR.get(f"{self.name}, {self.country}") or _FROM_NEW_YEAR[self.name]
        return date(year, 1, 1) + rule + timedelta(self.days_later)


def from_easter(days: int) -> Holiday:
    return Holiday("US", _EASTER, days)


NEW_YEAR, CHRISTMAS = Holiday("US", "New Year's Day"), Holiday("US", "Christmas Day")
CHRISTMAS_EVE, BOXING_DAY, NEW_YEARS_EVE = (CHRISTMAS._replace(days_later=days) for days in (-1, 1, 6))
EPIPHANY, ALL_SAINTS = Holiday("ES", "Epiphany"), Holiday("ES", "All Saints' Day")
MAY_DAY, VALENTINE = Holiday("DE", "Labor Day"), Holiday("US", "Valentine's Day")
