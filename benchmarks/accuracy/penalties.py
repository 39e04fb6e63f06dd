"""What each of the decoder's penalties is worth: right calls on BFCL with that one switched off."""

from dataclasses import asdict

from benchmarks.accuracy.cases import SINGLE, right_calls, sample_of
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.report import Table
from benchmarks.workload import GREEDY, MEDIUM, REFERENCE, retuned, short
from fsm_call.evidence.penalties import Weights


def measure() -> list[Table]:
    settings = {"nothing": {}} | {f"`{name}` off": {name: 0.0} for name, own in asdict(Weights()).items() if own}
    settings |= {"all off": GREEDY, "`copy_bias` and `mention_bias` on": {"even_if_trained": True}}
    header, columns = ["change"], []
    for model in (REFERENCE, MEDIUM):
        engine, sample = keeping_engine(model), [case for name in SINGLE for case in sample_of(name)]
        header.append(f"{short(model)}, of {len(sample)}")
        columns.append([sum(right_calls(retuned(engine, **changes), sample)) for changes in settings.values()])
    return [Table("Penalties", header, [list(row) for row in zip(settings, *columns, strict=True)])]
