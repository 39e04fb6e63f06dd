"""Print a benchmark's tables, and keep them in docs/benchmarks.md, if it marks a place for them."""

import re
from typing import Any, NamedTuple

from benchmarks.outside import ROOT

PAGE = ROOT / "docs" / "benchmarks.md"
_published: dict[str, str] = {}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Any]]
    has_goals: bool = False  # in its last two columns, which the manual leaves out

    def markdown(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        return "\n".join("| " + " | ".join(map(_cell, row)) + " |" for row in rows)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / max(total, 1):.1%})"


def target(what: str, value: float, goal: float, at_least: bool = True) -> list[Any]:
    is_met = value >= goal if at_least else value <= goal
    return [what, value, f"{'≥' if at_least else '≤'} {goal:,.3g}", "met" if is_met else "**missed**"]


def targets(title: str, rows: list[list[Any]]) -> Table:
    return Table(title, ["what", "measured", "goal", ""], rows, has_goals=True)


def rows_of(title: str) -> list[list[str]]:
    """A table's cells, as this run has measured them, or else as the manual has them."""
    recorded = PAGE.read_text().partition(f"<!-- {title} -->\n")[2].partition("\n\n")[0]
    lines = _published.get(title, recorded).splitlines()[2:]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|")]


def publish(tables: list[Table], record: bool) -> None:
    for table in tables:
        _published[table.title] = table.markdown()
        print(f"\n## {table.title}\n\n{table.markdown()}", flush=True)
        mark = f"<!-- {table.title} -->\n"
        before, found, after = PAGE.read_text().partition(mark)
        if record and found:
            if table.has_goals:
                table = Table(table.title, table.header[:2], [row[:2] for row in table.rows])
            after = re.sub(r"\A(\|.*\n)*", "", after)
            PAGE.write_text(f"{before}{mark}{table.markdown()}\n{after}")
