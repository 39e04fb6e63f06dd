"""When and where a request was made."""

import locale
import os
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from fsm_call.errors import InputError


class Conventions(NamedTuple):
    """How people write numbers, dates and times. None stands for not known."""

    language: str | None = None
    decimal_mark: str | None = None
    is_day_first: bool | None = None
    has_24_hours: bool = False
    currency: str | None = None


class Setting(NamedTuple):
    now: datetime  # in the user's time zone
    conventions: Conventions = Conventions()

    def at(self, now: str | None) -> "Setting":
        """The same place at another time."""
        moment = parse_now(now) or self.now
        return self._replace(now=moment if moment.tzinfo else moment.replace(tzinfo=self.now.tzinfo))


class Place(NamedTuple):
    """A user's time zone and locale. None stands for the machine's."""

    timezone: str | None = None
    locale: str | None = None

    def at(self, now: datetime | str | None = None) -> Setting:
        """A `now` with no offset is a time in this zone. One with an offset keeps it, unless a zone is named."""
        moment, zone = parse_now(now) or datetime.now(UTC).replace(microsecond=0), _zone(self.timezone)
        if not moment.tzinfo:
            moment = moment.replace(tzinfo=zone)
        elif self.timezone or not now or moment.utcoffset() == moment.astimezone(zone).utcoffset():
            moment = moment.astimezone(zone)
        return Setting(moment, conventions_of(self.locale) if self.locale else _machine_conventions())


def parse_now(now: object) -> datetime | None:
    if now is None:
        return None
    try:
        moment = now if isinstance(now, datetime) else datetime.fromisoformat(str(now).strip())
    except ValueError:
        raise InputError(f'"now" must be a time such as 2026-03-10T09:00, not {str(now)[:40]!r}') from None
    if not 1000 <= moment.year <= 9000:
        raise InputError(f'"now" must be in the years 1000 to 9000, not {moment.year}')
    return moment


@cache
def _zone(name: str | None) -> tzinfo:
    from tzlocal import get_localzone

    try:
        return ZoneInfo(name) if name else get_localzone()
    except (KeyError, ValueError, OSError):
        whose = f"{name!r} is" if name else "this machine's setting is"
        raise InputError(f"{whose} no time zone; give one such as Europe/Berlin") from None


@cache
def conventions_of(name: str) -> Conventions:
    """From CLDR. English without a country leaves the order of day and month open."""
    from babel import Locale, UnknownLocaleError, numbers

    try:
        known = Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise InputError(f"{name!r} is no locale; give one such as de_DE") from None
    date, is_open = known.date_formats["short"].pattern, known.language == "en" and not known.territory
    return Conventions(
        known.language,
        "," if numbers.get_decimal_symbol(known) == "," else ".",
        None if is_open else date.index("d") < date.index("M"),
        "H" in known.time_formats["short"].pattern,
        next(iter(numbers.get_territory_currencies(known.territory or "")), None),
    )


def _machine_conventions() -> Conventions:
    """The "C" locale says nothing of a user."""
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_TIME", "LANG"))), None) or locale.getlocale()[0] or "C"
    try:
        return (
            conventions_of(name.partition(".")[0])
            if name[:5] != "POSIX" and name[:2] not in ("C", "C.")
            else Conventions()
        )
    except InputError:
        return Conventions()
