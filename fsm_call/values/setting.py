"""When and where a request was made."""

import locale
import os
import re
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from fsm_call.errors import InputError

Tense = Literal["past", "future", "ahead"] | None  # the last is the future, unless the words say otherwise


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
        moment, zone = (
            parse_now(now) or datetime.now(UTC).replace(microsecond=0),
            _zone(self.timezone, os.environ.get("TZ", "")),
        )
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
def _zone(name: str | None, rule: str) -> tzinfo:
    from dateutil.tz import tzstr
    from tzlocal import get_localzone

    try:
        if not name and re.match(r"(<.+>|[A-Za-z]{3,})[-+]?\d", rule):  # POSIX's form, such as CET-1CEST
            return tzstr(re.sub(r"<[^>]*>", "ZONE", rule), posix_offset=True)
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
    """Each custom from its own category of the locale."""
    words, numbers, times, money = map(_category, ("LC_MESSAGES", "LC_NUMERIC", "LC_TIME", "LC_MONETARY"))
    return Conventions(words.language, numbers.decimal_mark, times.is_day_first, times.has_24_hours, money.currency)


def _category(variable: str) -> Conventions:
    """The "C" locale says nothing of a user, and neither does the en_US that Python reports for it."""
    name = next(filter(None, map(os.environ.get, ("LC_ALL", variable, "LANG"))), None)
    name = re.split("[.@]", name or _from_windows(locale.getlocale()[0] or ""))[0]
    try:
        return Conventions() if name in ("", "C", "POSIX") else conventions_of(name)
    except InputError:
        return Conventions()


@cache
def _from_windows(name: str) -> str:
    """ "en_GB" for "English_United Kingdom", and nothing for a name of another form."""
    from babel import Locale

    english, (language, _, territory) = Locale("en"), name.partition("_")
    codes = [code for code, known in english.languages.items() if known == language][:1]
    places = [code for code, known in english.territories.items() if known.replace("&", "and") == territory][:1]
    return "_".join(codes + places) if codes else ""
