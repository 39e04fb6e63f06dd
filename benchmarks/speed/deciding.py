"""What `run --decide` costs beside `run`, on a warm decoder."""

import time

import fsm_call
from benchmarks.report import Table, target, targets
from benchmarks.workload import FUNCTIONS, REFERENCE, prompts, short
from fsm_call.batch.answers import Answerer, Settings
from fsm_call.batch.prompts import Record
from fsm_call.calling.loading import load_engine

MODELS = (REFERENCE,)


def measure(model: str) -> list[Table]:
    engine, seconds = load_engine(model), []
    compiled = engine.tools(FUNCTIONS).compiled
    records = [(number, Record(number, prompt)) for number, prompt in enumerate(prompts(120))]
    # No prompt comes twice, since earlier calls serve as drafts.
    for start, settings in ((0, Settings()), (60, Settings(thresholds=fsm_call.Thresholds()))):
        answerer = Answerer(settings, compiled, engine)
        list(answerer.answers(records[start : start + 20]))
        began = time.perf_counter()
        list(answerer.answers(records[start + 20 : start + 60]))
        seconds.append(time.perf_counter() - began)
    what = f"40 prompts with --decide ({seconds[1]:.1f} s) / without"
    return [targets(f"Cost of deciding: {short(model)}", [target(what, seconds[1] / seconds[0], 1.25, False)])]
