"""Whole calls on BFCL, beside transformers with xgrammar on the same model."""

from benchmarks.accuracy.cases import MOST_CALLS, SINGLE, Case, cases, right_calls, sample_of
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.report import Table, share, target, targets
from benchmarks.workload import MEDIUM, REFERENCE, short
from fsm_call.limits import DEFAULT_TOKENS

MODELS = (REFERENCE, MEDIUM)


def _baseline(model: str, sample: list[Case], max_calls: int, budget: int) -> int:
    from benchmarks.accuracy.baseline_calls import baseline_calls

    return sum(map(Case.is_met_by, sample, baseline_calls(model, sample, max_calls, budget)))


def measure(model: str) -> list[Table]:
    engine, counts = keeping_engine(model), {}
    chosen, budget = (cases, 192) if model == MEDIUM else (sample_of, DEFAULT_TOKENS)
    for label, names, most in (("one call", SINGLE, 1), ("`parallel`", ["parallel"], MOST_CALLS)):
        sample = [case for name in names for case in chosen(name)]
        ours = sum(right_calls(engine, sample, max_calls=most, max_tokens=budget))
        counts[label] = len(sample), _baseline(model, sample, most, budget), ours
    rows = [[label, share(theirs, total), share(ours, total)] for label, (total, theirs, ours) in counts.items()]
    tables = [Table(f"Accuracy: {short(model)}", [short(model), "transformers with xgrammar", "fsm-call"], rows)]
    if model == MEDIUM:
        (total, theirs, ours), (_, baseline, found) = counts.values()
        goals = [
            target("points ahead on one call", 100 * (ours - theirs) / total, 10),
            target("cases ahead on `parallel`", found - baseline, 1),
        ]
        tables.append(targets(f"Accuracy targets: {short(model)}", goals))
    return tables
