"""Compare calls with expected ones: exactly, or by the rules of BFCL's answers."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, time
from typing import Any, NamedTuple

Arguments = dict[str, Any]
_SECONDS = {"W": 604800, "D": 86400, "H": 3600, "M": 60, "S": 1}


class Expected(NamedTuple):
    name: str
    arguments: Arguments
    alternatives: bool = False  # BFCL: each argument lists its accepted values, and "" lets it be left out
    ignore_case: bool = False

    def matches(self, name: str, arguments: Arguments) -> bool:
        """A `null` stands for an absent value, on either side."""
        if self.alternatives:
            return name == self.name and _accepted(arguments, self.arguments)
        given, wanted = ({k: v for k, v in values.items() if v is not None} for values in (arguments, self.arguments))
        return name == self.name and (is_same if self.ignore_case else equal)(given, wanted)


def pair_up(found: list[Any], expected: list[Expected], matches: Callable[[Any, Expected], bool]) -> bool:
    """Whether each call matches a different expected one, in any order."""
    partner: dict[int, int] = {}

    def place(call: int, tried: set[int]) -> bool:
        for slot, wanted in enumerate(expected):
            if slot not in tried and matches(found[call], wanted):
                tried.add(slot)
                if slot not in partner or place(partner[slot], tried):
                    partner[slot] = call
                    return True
        return False

    return len(found) == len(expected) and all(place(call, set()) for call in range(len(found)))


def equal(value: Any, wanted: Any) -> bool:
    if isinstance(value, dict) and isinstance(wanted, dict):
        return value.keys() == wanted.keys() and all(equal(value[key], wanted[key]) for key in value)
    if isinstance(value, list) and isinstance(wanted, list):
        return len(value) == len(wanted) and all(map(equal, value, wanted))
    return bool(value == wanted) and isinstance(value, bool) == isinstance(wanted, bool)


def equal_but_for_case(value: Any, wanted: Any) -> bool:
    return equal(_lowered(value), _lowered(wanted))


def is_same(value: Any, wanted: Any) -> bool:
    """Whether two values mean the same to an app, whatever their letter case, order of items, or spelling of a time."""
    return equal(_meaning(value), _meaning(wanted))


def _meaning(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _meaning(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return sorted(map(_meaning, value), key=str)
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"P(\d+[WD])*(T(\d+[HMS])+)?", value) and value != "P":
        return sum(int(count) * _SECONDS[unit] for count, unit in re.findall(r"(\d+)(\w)", value)), "seconds"
    if "FREQ=" in value:
        return sorted(set(re.split("[;,]|(?<=BYDAY=)", value.removeprefix("RRULE:"))) - {"INTERVAL=1"})
    with suppress(ValueError):
        return (
            datetime.fromisoformat(value)
            if "T" in value
            else time.fromisoformat(value[:8])
            if ":" in value
            else value.lower()
        )
    return value.lower()


def _lowered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _lowered(inner) for key, inner in value.items()}
    return list(map(_lowered, value)) if isinstance(value, list) else value.lower() if isinstance(value, str) else value


def _accepted(value: Any, wanted: Any) -> bool:
    if isinstance(value, dict) and isinstance(wanted, dict):
        options = {key: listed if isinstance(listed, list) else [listed] for key, listed in wanted.items()}
        return value.keys() <= options.keys() and all(
            any(_accepted(value[key], option) for option in listed) if key in value else "" in listed
            for key, listed in options.items()
        )
    if isinstance(value, list) and isinstance(wanted, list):
        return len(value) == len(wanted) and all(map(_accepted, value, wanted))
    if isinstance(value, str) and isinstance(wanted, str):
        return _loose(value) == _loose(wanted)
    return equal(value, wanted)


def _loose(text: str) -> str:
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')
