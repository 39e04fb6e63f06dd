"""What each of the decoder's penalties is worth: the change in right calls with that one switched off."""

from dataclasses import asdict

from benchmarks.accuracy.cases import MOST_CALLS, SINGLE, right_calls, sample_of
from benchmarks.accuracy.commands import SNIPS, cases_in
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.accuracy.requests import REQUESTS
from benchmarks.report import Table
from benchmarks.workload import MEDIUM, REFERENCE, retuned, short
from fsm_call.decoding.penalties import Weights

MODELS = (REFERENCE, MEDIUM)


def measure(model: str) -> list[Table]:
    engine = keeping_engine(model)
    sets = {
        "BFCL, one call": ([case for name in SINGLE for case in sample_of(name)], 1),
        "BFCL, `parallel`": (sample_of("parallel"), MOST_CALLS),
        "Snips": (cases_in(SNIPS), 1),
        "requests": (cases_in(REQUESTS), 1),
    }

    if model != REFERENCE:  # it has more penalties to try, so it gets a third of the cases
        sets = {name: (sample[::3], most) for name, (sample, most) in sets.items()}

    def counts(**changes: float) -> list[int]:
        tuned = retuned(engine, **changes)
        return [sum(right_calls(tuned, sample, max_calls=most)) for sample, most in sets.values()]

    shipped, weights = counts(), asdict(Weights().for_model(engine.caller.format.is_native))
    rows = [["as shipped", *map(str, shipped)]]
    for name in (name for name, weight in weights.items() if weight and name != "most"):
        rows.append([f"`{name}` off", *(f"{b - a:+}" for a, b in zip(shipped, counts(**{name: 0.0}), strict=True))])
    header = [short(model), *(f"{name}, of {len(sample)}" for name, (sample, _) in sets.items())]
    return [Table(f"Penalties: {short(model)}", header, rows)]
