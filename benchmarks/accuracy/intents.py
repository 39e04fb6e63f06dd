"""Real people's wording after `learn`: many functions, and near requests that no function serves."""

from benchmarks.accuracy.cases import answers
from benchmarks.accuracy.commands import cases_in, records
from benchmarks.accuracy.learning import learned
from benchmarks.outside import SHARED
from benchmarks.report import Table, share
from fsm_call.calling.loading import load_engine
from fsm_call.judging.decision import ACTING

BANKING, HWU64 = (SHARED / "intents" / name for name in ("banking", "hwu64"))


def banking() -> list[list[str]]:
    engine, sample = load_engine(learned(BANKING, records(BANKING, "examples"))[0]), cases_in(BANKING)
    called = [own.name if own.status in ACTING else None for own in answers(engine, sample, engine.decide)]
    pairs = list(zip(called, sample, strict=True))
    done = [name == case.wanted.calls[0].name for name, case in pairs if case.wanted.calls]
    stray = [name is not None for name, case in pairs if not case.wanted.calls]
    return [
        ["banking: commands done", share(sum(done), len(done))],
        ["banking: unsupported requests that got a call", share(sum(stray), len(stray))],
    ]


def hwu64() -> list[list[str]]:
    engine, sample = load_engine(learned(HWU64, records(HWU64, "examples"))[0]), cases_in(HWU64)
    names = answers(engine, sample, engine.name)
    right = sum(name == case.wanted.calls[0].name for name, case in zip(names, sample, strict=True))
    return [["HWU64, from ten examples for each of 64 functions: names", share(right, len(sample))]]


def measure() -> list[Table]:
    return [Table("Intents", ["what", "measured"], banking() + hwu64())]
