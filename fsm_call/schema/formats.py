"""The string formats, as ECMA-262 patterns over the whole value."""

from functools import cache

from fsm_call.regex.ecma import parse
from fsm_call.schema.shapes import Language, String

# RFC 3339. Year 0000 is left out, as common date types can't hold it.
_YEAR = r"(\d{3}[1-9]|\d\d[1-9]0|\d[1-9]00|[1-9]000)"
_FOURTH = r"(0[48]|[2468][048]|[13579][26])"
_DAY = r"((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = rf"({_YEAR}-{_DAY}|(\d\d{_FOURTH}|{_FOURTH}00)-02-29)"
_CLOCK = r"([01]\d|2[0-3]):[0-5]\d"
# Leap seconds are left out: whether :60 is valid depends on the offset, and few parsers take it.
_TIME = rf"{_CLOCK}:[0-5]\d(\.\d{{1,20}})?([Zz]|[+-]{_CLOCK})"
_ANY_DATE, _ANY_TIME = rf"({_DATE}|0000-\d\d-\d\d)", rf"{_CLOCK}:([0-5]\d|60)(\.\d+)?([Zz]|[+-]{_CLOCK})"
_HOURS = r"T(\d+H(\d+M(\d+S)?)?|\d+M(\d+S)?|\d+S)"
_DURATION = rf"P((\d+Y(\d+M(\d+D)?)?|\d+M(\d+D)?|\d+D)({_HOURS})?|{_HOURS}|\d+W)"

# RFC 3986.
_HEX = "[0-9A-Fa-f]"
_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}(\.{_OCTET}){{3}}"
_GROUP = f"{_HEX}{{1,4}}"
_LAST_TWO = f"({_GROUP}:{_GROUP}|{_IPV4})"
_AFTER_GAP = [*(f"({_GROUP}:){{{count}}}{_LAST_TWO}" for count in range(5, -1, -1)), _GROUP, ""]
_GAPPED = [
    (f"(({_GROUP}:){{0,{before - 1}}}{_GROUP})?" if before else "") + f"::{after}"
    for before, after in enumerate(_AFTER_GAP)
]
_IPV6 = f"(({_GROUP}:){{6}}{_LAST_TWO}|{'|'.join(_GAPPED)})"


def _uri_text(extra: str) -> str:
    return rf"([\w.~!$&'()*+,;={extra}-]|%{_HEX}{_HEX})"


_HOST = rf"(\[({_IPV6}|[Vv]{_HEX}+\.[\w.~!$&'()*+,;=:-]+)\]|{_uri_text('')}*)"
_PATH = f"{_uri_text(':@/')}*"
_URI = (
    rf"[A-Za-z][A-Za-z0-9+.-]*:(//({_uri_text(':')}*@)?{_HOST}(:\d*)?(/{_PATH})?|/?({_uri_text(':@')}{_PATH})?)"
    rf"(\?{_uri_text(':@/?')}*)?(#{_uri_text(':@/?')}*)?"
)

# RFC 1123 and 5321. "--" in the third and fourth places marks punycode, which no DFA can check.
_ALNUM, _INNER = "[A-Za-z0-9]", "[A-Za-z0-9-]"
_LABEL = (
    f"{_ALNUM}({_INNER}?{_ALNUM}|{_INNER}({_ALNUM}{_INNER}|-{_ALNUM}){_INNER}{{0,58}}{_ALNUM}|{_INNER}{{2}}{_ALNUM})?"
)
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_DOMAIN_LABEL = f"{_ALNUM}({_INNER}*{_ALNUM})?"
_MAILBOX = rf'({_ATOM}(\.{_ATOM})*|"([ !#-\[\]-~]|\\[ -~])*")'
_EMAIL = rf"{_MAILBOX}@({_DOMAIN_LABEL}(\.{_DOMAIN_LABEL})*|\[({_IPV4}|IPv6:{_IPV6})\])"

# Each format's narrow pattern, and a wide one where the narrow one misses valid values.
_FORMATS: dict[str, tuple[str, str | None]] = {
    "date": (_DATE, _ANY_DATE),
    "time": (_TIME, _ANY_TIME),
    "date-time": (f"{_DATE}[Tt]{_TIME}", f"{_ANY_DATE}[Tt]{_ANY_TIME}"),
    "duration": (_DURATION, r"[+-]?[Pp][\d.,A-Za-z+-]+"),
    "email": (_EMAIL, "[^]*@[^]*"),
    "hostname": (rf"{_LABEL}(\.{_LABEL})*", r"[A-Za-z0-9.-]+"),
    "uri": (_URI, None),
    "uuid": (f"{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}", None),
    "ipv4": (_IPV4, None),
    "ipv6": (_IPV6, None),
}


@cache
def _language(name: str) -> Language:
    narrow, wide = _FORMATS[name]
    tree = parse(narrow)
    return Language(tree, parse(wide) if wide else tree)


def format_shape(name: str) -> String | None:
    """None for a format that is only an annotation."""
    if name not in _FORMATS:
        return None
    return String(most=253 if name == "hostname" else None, keep=(_language(name),))


def format_pattern(name: str) -> str:
    return f"^({_FORMATS[name][0]})$" if name in _FORMATS else ""
