"""Compare calls with expected ones: exactly, or by the rules of BFCL's answers."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

Arguments = dict[str, Any]


class Expected(NamedTuple):
    name: str
    arguments: Arguments
    alternatives: bool = False  # BFCL: each argument lists its accepted values, and "" lets it be left out
    ignore_case: bool = False

    def matches(self, name: str, arguments: Arguments) -> bool:
        compare = _accepted if self.alternatives else equal_but_for_case if self.ignore_case else equal
        return name == self.name and compare(arguments, self.arguments)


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
