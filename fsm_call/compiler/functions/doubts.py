"""Keywords that are well formed, but are unlikely to do what their author meant."""

import difflib
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from fsm_call.jsontext import spell

_UNCHECKED_FORMATS = {"regex": "can't be enforced, so it is checked after decoding"}
_UNCHECKED_FORMATS |= dict.fromkeys(("idn-hostname", "idn-email"), "is only enforced in outline")
_OTHER_SYNTAX = re.compile(r"\[:[a-z]+:\]|(?<!\\)\{,[0-9]+\}|\A/\^.*/[a-z]*\Z")
_MISFITS = {"string": (int, float, bool), "integer": (str,), "number": (str,), "boolean": (str,)}
_RANGES = {"maxLength": "minLength", "maxItems": "minItems", "maximum": "minimum"}


def doubts(schema: dict[str, Any]) -> Iterator[str]:
    for key in schema:
        if key in _CHECKS and (doubt := _CHECKS[key](key, schema[key], schema)):
            yield doubt


def _format(_: str, name: Any, __: dict[str, Any]) -> str | None:
    return f"the format {spell(name)} {_UNCHECKED_FORMATS[name]}" if str(name) in _UNCHECKED_FORMATS else None


def _step(_: str, step: Any, __: dict[str, Any]) -> str | None:
    is_inexact = type(step) is float and 0 < step < 1e15 and Fraction(step).denominator > 2**20
    return '"multipleOf" is exact in decimal; a check that divides doubles may disagree' if is_inexact else None


def _pattern(_: str, source: Any, __: dict[str, Any]) -> str | None:
    found = _OTHER_SYNTAX.search(str(source))
    return f"patterns are ECMA-262, in which {found[0][:40]!r} has no meaning of its own" if found else None


def _enum(_: str, values: Any, schema: dict[str, Any]) -> str | None:
    """Where no value at all is left, the compiler says so."""
    kinds = schema["type"] if isinstance(schema.get("type"), list) else [schema.get("type")]
    if not isinstance(values, list) or len(named := [kind for kind in kinds if kind != "null"]) != 1:
        return None
    misfits = [own for own in values if type(own) in _MISFITS.get(str(named[0]), ())]
    has_others = len(misfits) < len(values) or schema.get("nullable")
    return f'{misfits[0]!r} in "enum" is no {named[0]}, so it is never written' if misfits and has_others else None


def _range(key: str, most: Any, schema: dict[str, Any]) -> str | None:
    is_zero = most == 0 and schema.get(_RANGES[key]) == 0
    return f'"{_RANGES[key]}" and "{key}" are both 0, and hold; leave them out for no bound' if is_zero else None


def _required(_: str, names: Any, schema: dict[str, Any]) -> str | None:
    if not (isinstance(names, list) and isinstance(declared := schema.get("properties"), dict)):
        return None
    for name in [own for own in names if isinstance(own, str) and own not in declared][:8]:
        if near := difflib.get_close_matches(name[:40], [str(own) for own in declared if own not in names], 1, 0.8):
            return f"{name!r} is required, but is no property; is {near[0]!r} meant?"
    return None


_CHECKS: dict[str, Callable[[str, Any, dict[str, Any]], str | None]]
_CHECKS = {"format": _format, "multipleOf": _step, "pattern": _pattern, "enum": _enum, "required": _required}
_CHECKS |= dict.fromkeys(_RANGES, _range)
