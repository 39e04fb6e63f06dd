"""Check a call with `jsonschema`, for what a lenient compile left out. It reads each keyword as the compiler does."""

import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

import regex
from jsonschema import Draft3Validator, Draft7Validator, Draft201909Validator, Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend
from referencing import Registry

from fsm_call.compiler.regex.ecma import PatternError
from fsm_call.compiler.regex.search import Pattern
from fsm_call.compiler.schema.formats import format_pattern
from fsm_call.errors import PromptError
from fsm_call.jsontext import spell

_Check = Callable[[Any, Any, Any, dict[str, Any]], Any]  # the validator, the keyword's value, the instance, the schema
_NEW: dict[str, _Check] = dict(Draft202012Validator.VALIDATORS)
_OLD: dict[str, _Check] = {**Draft3Validator.VALIDATORS, **Draft7Validator.VALIDATORS}


@lru_cache(maxsize=256)
def _finder(source: str) -> Callable[[str], Any]:
    try:
        return Pattern(source).finds
    except PatternError:  # a backreference or a lookbehind
        return regex.compile(source, regex.ASCII).search


def _matching(source_of: Callable[[str], str]) -> _Check:
    def check(_: Any, value: str, instance: Any, __: Any) -> Iterator[ValidationError]:
        if isinstance(instance, str) and not _finder(source_of(value))(instance):
            yield ValidationError(f"{instance!r} does not match {value!r}")

    return check


def _check_regex(_: Any, __: str, instance: Any, ___: Any) -> Iterator[ValidationError]:
    try:
        _finder(instance if isinstance(instance, str) else "")
    except (regex.error, RecursionError, OverflowError) as error:
        yield ValidationError(f"{instance!r} is no regular expression: {error}")


def _either(is_old: Callable[[Any, dict[str, Any]], bool], old: _Check | None, new: _Check | None) -> _Check:
    def check(validator: Any, value: Any, instance: Any, schema: dict[str, Any]) -> Any:
        chosen = old if is_old(value, schema) else new
        return chosen and chosen(validator, value, instance, schema)

    return check


def _bounds(inclusive: str, exclusive: str) -> dict[str, _Check]:
    """In draft 4, the exclusive keyword is a flag on the other."""
    return {
        inclusive: _either(lambda _, schema: schema.get(exclusive) is True, _NEW[exclusive], _NEW[inclusive]),
        exclusive: _either(_is_flag, None, _NEW[exclusive]),
    }


def _is_flag(value: Any, _: dict[str, Any]) -> bool:
    return isinstance(value, bool)


def _is_tuple(_: Any, schema: dict[str, Any]) -> bool:
    return isinstance(schema.get("items"), list)


def _unless_nullable(check: _Check) -> _Check:
    return lambda validator, value, instance, schema: (
        None if instance is None and schema.get("nullable") else check(validator, value, instance, schema)
    )


_CHECKS = {
    **_NEW,
    **{keyword: _OLD[keyword] for keyword in ("dependencies", "divisibleBy", "extends", "disallow")},
    **_bounds("minimum", "exclusiveMinimum"),
    **_bounds("maximum", "exclusiveMaximum"),
    "$recursiveRef": Draft201909Validator.VALIDATORS["$recursiveRef"],
    "items": _either(_is_tuple, _OLD["items"], _NEW["items"]),
    "additionalItems": _either(_is_tuple, _OLD["additionalItems"], None),
    "required": _either(_is_flag, None, _NEW["required"]),
    "pattern": _matching(str),
    "format": _either(lambda name, _: name == "regex", _check_regex, _matching(format_pattern)),
}
_Validator = extend(Draft202012Validator, {keyword: _unless_nullable(check) for keyword, check in _CHECKS.items()})


def _without_dialect(members: dict[str, Any]) -> dict[str, Any]:
    """`jsonschema` would switch to its own validator for the draft that is named."""
    return {key: value for key, value in members.items() if key != "$schema" or not isinstance(value, str)}


def check_call(parameters: dict[str, Any], text: str) -> None:
    """Decimals keep `multipleOf` exact, and an empty registry fetches nothing."""
    schema = json.loads(spell(parameters), parse_float=Decimal, object_hook=_without_dialect)
    _, arguments = json.loads(text, parse_float=Decimal).values()
    try:
        error = best_match(_Validator(schema, registry=Registry()).iter_errors(arguments))
    except Exception as cause:  # an outside $ref, or a pattern that can't be read
        raise PromptError(f"the call {text} could not be checked against its schema: {cause}") from None
    if error:
        raise PromptError(f'the call {text} breaks "{error.validator}" at {error.json_path}: {error.message}')
