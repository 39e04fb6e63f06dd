"""Whole calls on BFCL, beside transformers with xgrammar on the same model."""

from benchmarks.accuracy.cases import MOST_CALLS, SINGLE, Case, right_calls, sample_of
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.report import Table, target, targets
from benchmarks.workload import MEDIUM, REFERENCE, short

MODELS = (REFERENCE, MEDIUM)


def measure(model: str) -> list[Table]:
    from benchmarks.accuracy.baseline_calls import baseline_calls

    engine, counts = keeping_engine(model), {}
    for name, most in (dict.fromkeys(SINGLE, 1) | {"parallel": MOST_CALLS}).items():
        sample = sample_of(name)
        theirs = sum(map(Case.is_met_by, sample, baseline_calls(model, sample, most)))
        counts[name] = len(sample), theirs, sum(right_calls(engine, sample, most))
    total, theirs, ours = map(sum, zip(*counts.values(), strict=True))
    rows = [[name, *own] for name, own in counts.items()]
    rows.append(["all four", total, f"{theirs} ({theirs / total:.1%})", f"{ours} ({ours / total:.1%})"])
    tables = [
        Table(f"Accuracy: {short(model)}", [short(model), "cases", "transformers with xgrammar", "fsm-call"], rows)
    ]
    if model == MEDIUM:
        single, (_, baseline, found) = [counts[name] for name in SINGLE], counts["parallel"]
        lead = 100 * sum(own[2] - own[1] for own in single) / sum(own[0] for own in single)
        goals = [
            target("points ahead on the first three", lead, 10),
            target("cases ahead on parallel", found - baseline, 1),
        ]
        tables.append(targets(f"Accuracy targets: {short(model)}", goals))
    return tables
