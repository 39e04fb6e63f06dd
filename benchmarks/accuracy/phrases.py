"""How many phrases the value reader gets right, and how long it takes over a whole request."""

import json
import time
from datetime import date, datetime
from datetime import time as time_of_day
from itertools import pairwise
from pathlib import Path
from typing import Any

from benchmarks.accuracy.commands import records
from benchmarks.outside import SHARED
from benchmarks.report import Table, share, target, targets
from fsm_call.values.reader import read
from fsm_call.values.setting import Place, Setting
from fsm_call.values.units import SECOND

SETS = {  # with each its locale and its goal
    "requests/phrases.jsonl": ("en_US", 0.98),
    "values/en.jsonl": ("en_US", 0.85),
    "values/de.jsonl": ("de_DE", 0.75),
    "values/es.jsonl": ("es_ES", 0.75),
    "values/fr.jsonl": ("fr_FR", 0.75),
    "values/periods-en.jsonl": ("en_US", 0.85),
    "values/periods-de.jsonl": ("de_DE", 0.75),
    "values/periods-es.jsonl": ("es_ES", 0.75),
    "values/periods-fr.jsonl": ("fr_FR", 0.75),
}


_SIZES = (2_000, 20_000, 200_000)  # characters
_PERIODS = {"dates": ("date", date), "times": ("time", time_of_day), "date-times": ("datetime", datetime)}


def _period_verdict(row: dict[str, Any], locale: str) -> tuple[bool | None, Any]:
    """The same for a first and a last value. A marked phrase, or one with a part left over, counts as not read."""
    (sort, parsed), text = _PERIODS[row["kind"]], row["text"]
    mentions = [m for m in read(text, Place("UTC", locale).at(row["now"]), is_one_value=True) if not m.modifier]
    starts, ends = (
        [m for m in mentions if m.sort == sort and m.edge in edges] for edges in ((None, "start"), ("end",))
    )
    if len(starts) != 1 or len(ends) != 1:
        return None, None
    pieces = [span for m in (*starts, *ends) for span in (m.phrase or m.span, *m.borrows)]
    before, after = text[: min(pieces)[0]], text[max(end for _, end in pieces) :]
    if any(map(str.isalnum, after)) or any(map(str.isdigit, before)) or len(before.split()) > 2:
        return None, None
    values = [m.readings[0].replace(tzinfo=None) if sort == "datetime" else m.readings[0] for m in (*starts, *ends)]
    return values in [list(map(parsed.fromisoformat, pair)) for pair in row["any_of"]], values


def verdict(row: dict[str, Any], locale: str) -> tuple[bool | None, Any]:
    """Whether the likeliest reading of the whole phrase is among the row's values; None if there is no reading."""
    kind, text = row["kind"], row["text"]
    if kind in _PERIODS:
        return _period_verdict(row, locale)
    sort = {"date-time": "datetime", "seconds": "amount", "number": "amount"}.get(kind, kind)
    found = [m for m in read(text, Place("UTC", locale).at(row.get("now")), is_one_value=True) if m.sort == sort]
    found = [mention for mention in found if not (mention.is_derived or mention.is_period)]
    found = [mention for mention in found if not (mention.is_vague or mention.half == "day")] or found
    whole = [
        m.readings[0]
        for m in found
        if not any(map(str.isalnum, text[m.span[1] :]))
        and len(found) == 1
        and len(text[: m.span[0]].split()) <= 3
        and not any(map(str.isdigit, text[: m.span[0]]))
    ]
    if not whole:
        return None, None
    value = whole[0]
    if sort != "amount":
        parse = {"date": date, "time": time_of_day, "datetime": datetime}[sort].fromisoformat
        return (value.replace(tzinfo=None) if sort == "datetime" else value) in map(parse, row["any_of"]), value
    if (value.unit and value.unit.dimension) != (SECOND.dimension if kind == "seconds" else None):
        return None, None
    number = float(value.readings[0] * (value.unit.size if kind == "seconds" else 1))
    return any(abs(number - right) <= 1e-9 * abs(right) for right in row["any_of"]), number


def verdicts(path: Path, locale: str) -> list[bool | None]:
    return [verdict(json.loads(line), locale)[0] for line in path.read_text("utf-8").splitlines()]


def _seconds_for(size: int, setting: Setting) -> float:
    """The least of three texts, which differ so that no cache helps."""
    seconds = []
    for shift in range(3):
        lines = (
            f"2026-03-{n % 28 + 1:02} 12:{(n + shift) % 60:02} job {n} took {n % 90} seconds. " for n in range(size)
        )
        text, began = "".join(lines)[:size], time.perf_counter()
        read(text, setting)
        seconds.append(time.perf_counter() - began)
    return min(seconds)


def measure() -> list[Table]:
    rows, goals = [], []
    for name, (locale, goal) in SETS.items():
        found = verdicts(SHARED / name, locale)
        rows.append([f"`{name}`", share(found.count(True), len(found)), found.count(None), found.count(False)])
        goals += [
            target(f"{name}: right", found.count(True) / len(found), goal),
            target("wrong", found.count(False) / len(found), 0.03, False),
        ]
    prompts, setting = [row["prompt"] for row in records(SHARED / "requests", "examples")], Place().at()
    began = time.perf_counter()
    for prompt in prompts:
        read(prompt, setting)
    goals.append(target("ms a request", 1000 * (time.perf_counter() - began) / len(prompts), 1, False))
    for (small, before), (large, after) in pairwise((size, _seconds_for(size, setting)) for size in _SIZES):
        goals.append(
            target(f"the time for {large:,} characters of a dated log / for {small:,}", after / before, 12, False)
        )
    return [Table("Phrases", ["phrases", "right", "not read", "wrong"], rows), targets("Reader targets", goals)]
