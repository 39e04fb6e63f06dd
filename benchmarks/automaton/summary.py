"""The one table that a newcomer needs, from those of the steps, compiling and conformance."""

from benchmarks.report import Table, rows_of

# Each engine's name in the table of steps, and in the other two.
_ENGINES = {
    "naive masking: try every token in Python": ("every token in Python (one call)", ""),
    "xgrammar": ("xgrammar", "xgrammar"),
    "llguidance, which makes its masks while decoding": ("llguidance, torch kernel", "llguidance"),
    "fsm-call": ("fsm-call's `Matcher.select`", "fsm-call"),
}
_REAL_SCHEMAS = ("glaive", "github-easy")


def measure() -> list[Table]:
    steps = {row[1]: row[2] for row in rows_of("One step") if row[0] == "50 functions"}
    compiling = {row[1]: row[2] for row in rows_of("Compiling") if row[0] == "50"}
    rows = []
    for label, (stepper, engine) in _ENGINES.items():
        own = [row[2:6] for row in rows_of("Conformance") if row[0] in _REAL_SCHEMAS and row[1] == engine]
        passing = f"{sum(int(row[0]) for row in own) / sum(int(n) for row in own for n in row):.1%}" if own else ""
        rows.append([label, steps.get(stepper, ""), compiling.get(engine, ""), passing])
    header = ["with 50 functions", "choosing one token, µs", "compiling, ms", "real schemas that it gets right"]
    return [Table("In short", header, rows)]
