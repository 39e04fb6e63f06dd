"""What a list of 5,000 names costs a learned folder: when it changes, and for each command."""

import json
import random
import statistics
import time
from pathlib import Path
from typing import Any

import fsm_call
from benchmarks.accuracy.commands import HOME, records
from benchmarks.accuracy.learning import learned
from benchmarks.report import Table, target, targets

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def _with_rooms(rooms: list[str] | None) -> list[dict[str, Any]]:
    functions = json.loads((HOME / "functions.json").read_text())
    (light,) = (function for function in functions if function["name"] == "switch_light")
    light["parameters"]["properties"]["room"]["enum"] += rooms or []
    return list(functions)


def figures(folder: Path) -> list[list[Any]]:
    decoder, rng = fsm_call.Decoder(folder), random.Random(0)
    names = list({" ".join("".join(rng.choices(_SYLLABLES, k=3)).title() for _ in "ab") for _ in range(5000)})

    def milliseconds(functions: Any, room: str) -> float:
        began = time.perf_counter()
        call = decoder.decode(functions, f"turn on the {room} light")
        assert call.name == "switch_light"
        return 1000 * (time.perf_counter() - began)

    short, long = _with_rooms(None), _with_rooms(names)
    pairs = [(milliseconds(short, "kitchen"), milliseconds(long, name)) for name in names[:60]]
    usual, with_names = map(statistics.median, zip(*pairs, strict=True))
    changed = statistics.median(milliseconds(_with_rooms(names[count:]), names[-1]) for count in range(1, 12))
    return [
        target("the first command after the list changed, ms", changed, 50, False),
        target(f"a later command / one with the short list ({usual:.1f} ms)", with_names / usual, 2, False),
    ]


def measure() -> list[Table]:
    return [targets("5,000 names", figures(learned(HOME, records(HOME, "examples"))[0]))]
