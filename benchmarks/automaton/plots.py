"""Draw the tables of a step and of compiling."""

from matplotlib.figure import Figure

from benchmarks.report import PAGE, Table, rows_of


def _rows(title: str) -> list[list[str]]:
    return [[cell.replace(",", "") for cell in row] for row in rows_of(title)]


def measure() -> list[Table]:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    step, compiling = figure.subplots(1, 2)
    rows = sorted((float(row[2]), row[1]) for row in _rows("One step") if row[0] == "50 functions")
    colours = ["tab:blue" if name.startswith("fsm-call") else "silver" for _, name in rows]
    bars = step.barh([name for _, name in rows], [time for time, _ in rows], color=colours, log=True)
    step.bar_label(bars, fmt="{:,.1f}", padding=3)
    step.set(title="One step over Qwen's logits", xlabel="mean µs", xlim=(1, 30 * rows[-1][0]))
    step.invert_yaxis()
    timed = [row for row in _rows("Compiling") if row[2].replace(".", "").isdigit()]
    for engine in dict.fromkeys(row[1] for row in timed):
        points = [(int(row[0]), float(row[2])) for row in timed if row[1] == engine]
        compiling.loglog(
            *zip(*points, strict=True), marker="o", label=engine + " (no masks yet)" * (engine == "llguidance")
        )
    compiling.set(title="Compiling", xlabel="functions", ylabel="ms")
    compiling.legend(fontsize="small")
    figure.savefig(PAGE.with_name("speed.png"), dpi=90)
    return []
