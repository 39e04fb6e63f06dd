"""The string formats, as ECMA-262 patterns over the whole value."""

from functools import cache

from fsm_call.compiler.regex.ecma import parse
from fsm_call.compiler.schema.shapes import Language, String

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


# RFC 3987 adds these characters, and private ones in a query.
_PLANES = "".join(rf"\u{{{plane:X}0000}}-\u{{{plane:X}FFFD}}" for plane in range(1, 14))
_INTERNATIONAL = rf"\u00A0-\uD7FF\uF900-\uFDCF\uFDF0-\uFFEF{_PLANES}\u{{E1000}}-\u{{EFFFD}}"
_PRIVATE = r"\uE000-\uF8FF\u{F0000}-\u{FFFFD}\u{100000}-\u{10FFFD}"


def _uri(is_international: bool, may_be_relative: bool) -> str:
    def text(extra: str) -> str:
        return rf"([\w.~!$&'()*+,;={extra}{_INTERNATIONAL * is_international}-]|%{_HEX}{_HEX})"

    host, path = rf"(\[({_IPV6}|[Vv]{_HEX}+\.[\w.~!$&'()*+,;=:-]+)\]|{text('')}*)", f"{text(':@/')}*"
    rooted = rf"//({text(':')}*@)?{host}(:\d*)?(/{path})?|/({text(':@')}{path})?"
    start = rf"[A-Za-z][A-Za-z0-9+.-]*:({rooted}|{text(':@')}{path})?"
    start += rf"|({rooted}|{text('@')}+(/{path})?)?" * may_be_relative
    return rf"({start})(\?{text(':@/?' + _PRIVATE * is_international)}*)?(#{text(':@/?')}*)?"


# RFC 6570 and 6901.
_NAME = rf"(\w|%{_HEX}{_HEX})"
_VARIABLE = rf"{_NAME}(\.?{_NAME})*(:[1-9]\d{{0,3}}|\*)?"
_LITERAL = rf"[!#$&-;=?-\[\]_a-z~{_INTERNATIONAL}{_PRIVATE}]|%{_HEX}{_HEX}"
_URI_TEMPLATE = rf"({_LITERAL}|\{{[+#./;?&]?{_VARIABLE}(,{_VARIABLE})*\}})*"
_POINTER = r"(/([^/~]|~[01])*)*"

# RFC 1123 and 5321. "--" in the third and fourth places marks punycode, which no DFA can check.
_ALNUM, _INNER = "[A-Za-z0-9]", "[A-Za-z0-9-]"
_LABEL = (
    f"{_ALNUM}({_INNER}?{_ALNUM}|{_INNER}({_ALNUM}{_INNER}|-{_ALNUM}){_INNER}{{0,58}}{_ALNUM}|{_INNER}{{2}}{_ALNUM})?"
)
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_DOMAIN_LABEL = f"{_ALNUM}({_INNER}*{_ALNUM})?"
_MAILBOX = rf'({_ATOM}(\.{_ATOM})*|"([ !#-\[\]-~]|\\[ -~])*")'
_EMAIL = rf"{_MAILBOX}@({_DOMAIN_LABEL}(\.{_DOMAIN_LABEL})*|\[({_IPV4}|IPv6:{_IPV6})\])"

# RFC 5890 and 6531, in outline: which characters may stand together in a label is beyond a small DFA.
_IDN_END = r"[A-Za-z0-9\u00C0-\uD7FF]"
_IDN_LABEL = rf"{_IDN_END}(-*{_IDN_END})*"
_IDN_HOST = rf"{_IDN_LABEL}(\.{_IDN_LABEL})*"
_IDN_ATOM = rf"[\w!#$%&'*+/=?^`{{|}}~{_INTERNATIONAL}-]+"

# Each format's narrow pattern, and a wide one where the narrow one misses valid values.
_FORMATS: dict[str, tuple[str, str | None]] = {
    "date": (_DATE, _ANY_DATE),
    "time": (_TIME, _ANY_TIME),
    "date-time": (f"{_DATE}[Tt]{_TIME}", f"{_ANY_DATE}[Tt]{_ANY_TIME}"),
    "duration": (_DURATION, r"[+-]?[Pp][\d.,A-Za-z+-]+"),
    "email": (_EMAIL, "[^]*@[^]*"),
    "hostname": (rf"{_LABEL}(\.{_LABEL})*", r"[A-Za-z0-9.-]+"),
    "uri": (_uri(False, False), None),
    "uri-reference": (_uri(False, True), None),
    "iri": (_uri(True, False), None),
    "iri-reference": (_uri(True, True), None),
    "uri-template": (_URI_TEMPLATE, None),
    "json-pointer": (_POINTER, None),
    "relative-json-pointer": (rf"(0|[1-9]\d*)(#|{_POINTER})", rf"(0|[1-9]\d*)([+-]\d+)?(#|{_POINTER})"),
    "idn-hostname": (_IDN_HOST, "[^]+"),
    "idn-email": (rf"({_IDN_ATOM}(\.{_IDN_ATOM})*|{_MAILBOX})@{_IDN_HOST}", "[^]*@[^]*"),
    "uuid": (f"{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}", None),
    "ipv4": (_IPV4, None),
    "ipv6": (_IPV6, None),
}


@cache
def _language(name: str) -> Language:
    narrow, wide = _FORMATS[name]
    tree = parse(narrow)
    return Language(tree, parse(wide) if wide else tree, name)


def format_shape(name: str) -> String | None:
    """None for a format that is only an annotation."""
    if name not in _FORMATS:
        return None
    return String(most=253 if name.endswith("hostname") else None, keep=(_language(name),))


def format_pattern(name: str) -> str:
    return f"^({_FORMATS[name][0]})$" if name in _FORMATS else ""
