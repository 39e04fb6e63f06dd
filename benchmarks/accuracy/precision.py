"""What the default's 8-bit weights do to the calls."""

from benchmarks.accuracy.cases import SINGLE, Case, answers, sample_of
from benchmarks.accuracy.commands import SNIPS, argument_f1, cases_in
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.report import Table, share, target, targets
from benchmarks.workload import REFERENCE, short

MODELS = (REFERENCE,)


def measure(model: str) -> list[Table]:
    bfcl, snips, rows, figures = [case for name in SINGLE for case in sample_of(name)], cases_in(SNIPS), [], []
    for label, engine in ((dtype, keeping_engine(model, dtype)) for dtype in ("float32", "int8")):
        replies = answers(engine, bfcl + snips, engine.reply)
        calls = [[(call.name, call.parameters) for call in getattr(reply, "calls", ())] for reply in replies]
        right = list(map(Case.is_met_by, bfcl + snips, calls))
        figures.append((calls, sum(right[: len(bfcl)]) / len(bfcl), argument_f1(snips, calls[len(bfcl) :])))
        unlike = sum(own != exact for own, exact in zip(calls, figures[0][0], strict=True))
        shares = share(sum(right[: len(bfcl)]), len(bfcl)), share(sum(right[len(bfcl) :]), len(snips))
        rows.append([label, *shares, figures[-1][2], unlike])
    (_, *exact), (_, *rounded) = figures
    goals = [
        target(f"points of {name} that int8 loses", 100 * (before - after), 1, False)
        for name, before, after in zip(("BFCL", "argument F1"), exact, rounded, strict=True)
    ]
    header = [short(model), "BFCL", "Snips, whole calls", "Snips, argument F1", "calls unlike float32's"]
    return [Table(f"Precision: {short(model)}", header, rows), targets(f"Precision targets: {short(model)}", goals)]
