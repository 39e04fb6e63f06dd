"""Count the rows that meet their expectations."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fsm_call.batch.evaluate.cases import Expectation
from fsm_call.batch.evaluate.matching import equal, equal_but_for_case, pair_up
from fsm_call.batch.evaluate.regression import calibration_error
from fsm_call.batch.journal import Row
from fsm_call.jsontext import spell
from fsm_call.judging.decision import ABSTAINING

_SHOWN = ("status", "name", "parameters", "calls", "unsure", "missing", "unused", "replaces", "options", "error")


class Share(NamedTuple):
    right: int
    of: int

    def __str__(self) -> str:
        return f"{self.right}/{self.of} ({self.right / max(self.of, 1):.1%})"


@dataclass
class Report:
    figures: dict[str, Share | float]
    misses: list[dict[str, Any]]
    by_threshold: dict[float, dict[str, Share]] = field(default_factory=dict)
    headline: dict[str, Share] = field(default_factory=dict)  # what an app gets

    def lines(self) -> list[str]:
        lines = [f"{name}: {share}" for name, share in self.headline.items()]
        for miss in self.misses:
            lines += [
                f"miss: {miss['prompt']}",
                f"  expected {spell(miss['expected'])}",
                f"  got      {spell(miss['got'])}",
            ]
        table = [["confidence from", *next(iter(self.by_threshold.values()))]] if self.by_threshold else []
        table += [[f"{least:.2f}", *map(str, row.values())] for least, row in self.by_threshold.items()]
        lines += ["".join(f"{cell:<20}" for cell in row).rstrip() for row in table]
        return lines + [f"{name}: {value}" for name, value in self.figures.items()]

    def to_dict(self) -> dict[str, Any]:
        figures = {
            name: value._asdict() if isinstance(value, Share) else value
            for name, value in (self.headline | self.figures).items()
        }
        table = [
            {"confidence": least} | {name: share._asdict() for name, share in row.items()}
            for least, row in self.by_threshold.items()
        ]
        return {**figures, **({"thresholds": table} if table else {}), "misses": self.misses}


def score(rows: list[Row], expected: list[Expectation]) -> Report:
    verdicts: dict[str, list[bool]] = {}
    misses = []
    for row, wanted in zip(rows, expected, strict=True):
        found = _judge(row, wanted)
        for name, verdict in found.items():
            verdicts.setdefault(name, []).append(verdict)
        if not all(found.values()):
            misses.append(
                {"prompt": row.get("prompt"), "expected": wanted.given, "got": {k: row[k] for k in _SHOWN if k in row}}
            )
    figures: dict[str, Share | float] = {name: Share(sum(found), len(found)) for name, found in verdicts.items()}
    if stated := [
        (row["is_command"], wanted.is_command)
        for row, wanted in zip(rows, expected, strict=True)
        if "is_command" in row
    ]:
        chances, answers = zip(*stated, strict=True)
        figures["calibration error of is_command"] = round(calibration_error(chances, answers), 3)
    return Report(figures, misses)


def score_values(rows: list[Row], expected: list[Any], ignore_case: bool) -> Report:
    """Rows of `extract`. Where objects are expected, their top-level fields are counted too."""
    same, fields, misses = equal_but_for_case if ignore_case else equal, [], []
    for row, wanted in zip(rows, expected, strict=True):
        if "value" not in row or not same(row["value"], wanted):
            misses.append({"prompt": row.get("prompt"), "expected": wanted, "got": row.get("value", row.get("error"))})
        if isinstance(wanted, dict):
            found = row["value"] if isinstance(row.get("value"), dict) else {}
            fields += [key in found and key in wanted and same(found[key], wanted[key]) for key in wanted | found]
    shares = {"fields": Share(sum(fields), len(fields)), "whole values": Share(len(rows) - len(misses), len(rows))}
    return Report({name: share for name, share in shares.items() if share.of}, misses)


def calls_of(row: Row) -> list[Row]:
    return list(row.get("calls", [row] if "name" in row else []))


def is_right(row: Row, wanted: Expectation) -> bool:
    return pair_up(calls_of(row), wanted.calls, lambda call, other: other.matches(call["name"], call["parameters"]))


def _judge(row: Row, wanted: Expectation) -> dict[str, bool]:
    calls, abstained = calls_of(row), row.get("status") in ABSTAINING
    found = {"commands kept": not abstained} if wanted.is_command else {"abstentions": abstained}
    if wanted.calls:
        found["names"] = pair_up(calls, wanted.calls, lambda call, other: call["name"] == other.name)
        found["whole calls"] = is_right(row, wanted)
    if wanted.status and "status" in row:
        same = row["status"] == wanted.status or (abstained and wanted.status in ABSTAINING)
        offers = wanted.status != "clarify" or not wanted.options or set(wanted.options) == set(row.get("options", ()))
        found["outcomes"] = same and offers and found.get("whole calls", True)
    return found
