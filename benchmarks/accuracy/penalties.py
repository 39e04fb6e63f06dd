"""What each of the decoder's penalties is worth: right calls on BFCL with that one switched off."""

from dataclasses import asdict

from benchmarks.accuracy.cases import SINGLE, right_calls, sample_of
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.report import Table
from benchmarks.workload import GREEDY, REFERENCE, retuned, short
from fsm_call.decoding.penalties import Weights

MODELS = (REFERENCE,)


def measure(model: str) -> list[Table]:
    weights = asdict(Weights().for_model(model == REFERENCE))
    settings = {"nothing": {}} | {f"`{name}` off": {name: 0.0} for name, own in weights.items() if own}
    settings |= {"all off": GREEDY, "`copy_bias` and `mention_bias` on": {"even_if_trained": True}}
    engine, sample = keeping_engine(model), [case for name in SINGLE for case in sample_of(name)]
    rows = [[label, sum(right_calls(retuned(engine, **changes), sample))] for label, changes in settings.items()]
    return [Table(f"Penalties: {short(model)}", ["change", f"right calls, of {len(sample)}"], rows)]
