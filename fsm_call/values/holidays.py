"""The dates of holidays, from the `holidays` package."""

from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple


class Holiday(NamedTuple):
    country: str
    name: str  # in the package's English
    days_later: int = 0

    def in_year(self, year: int) -> date | None:
        """None for a year that the package doesn't cover."""
        day = _calendar(self.country, year).get(self.name)
        return day and day + timedelta(self.days_later)


@lru_cache(maxsize=64)
def _calendar(country: str, year: int) -> dict[str, date]:
    from holidays import country_holidays  # it is slow to import, and few requests name a holiday

    categories = country_holidays(country).supported_categories
    found = country_holidays(country, years=year, observed=False, language="en_US", categories=categories)
    return {name: day for day in found for name in found.get_list(day)}


def from_easter(days: int) -> Holiday:
    return Holiday("US", "Easter Sunday", days)


NEW_YEAR, CHRISTMAS = Holiday("US", "New Year's Day"), Holiday("US", "Christmas Day")
CHRISTMAS_EVE, BOXING_DAY, NEW_YEARS_EVE = (CHRISTMAS._replace(days_later=days) for days in (-1, 1, 6))
EPIPHANY, ALL_SAINTS = Holiday("ES", "Epiphany"), Holiday("ES", "All Saints' Day")
MAY_DAY, VALENTINE = Holiday("DE", "Labor Day"), Holiday("US", "Valentine's Day")
