"""Two hundred functions in one set: whether the right one is shown, and what a prompt costs."""

import time
from typing import Any

from benchmarks.accuracy.cases import cases
from benchmarks.outside import spread
from benchmarks.report import Table, target, targets
from benchmarks.workload import REFERENCE, calls_for, short
from fsm_call.calling.loading import load_engine
from fsm_call.calling.shortlist import Shortlister
from fsm_call.encoder.similarity import Similarity
from fsm_call.models.runtime.prefixes import PrefixCache

MODELS = (REFERENCE,)
_FUNCTIONS, _TIMED = 200, 4


def _set() -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """Functions by name, and for each the prompt that it answers."""
    functions, asked = {}, []
    for case in cases("simple_python") + cases("multiple"):
        name = case.wanted.calls[0].name
        if name not in functions and len(functions) < _FUNCTIONS:
            functions[name] = next(function for function in case.functions if function["name"] == name)
            asked.append((case.prompt, name))
    return functions, asked


def measure(model: str) -> list[Table]:
    engine, (functions, asked) = load_engine(model), _set()
    tools, context = engine.tools(list(functions.values())), engine.model.runtime.context
    shortlister = Shortlister(Similarity(engine.decider.calibration.encoder), engine.tuning.shortlist)
    chosen = {p: engine.finish(shortlister.shown(tools, p, context, lambda: context, {})) for p, _ in asked}
    shown = {prompt: list(own.compiled.functions.by_name) for prompt, own in chosen.items()}

    def seconds(given: Any, prompt: str, is_cold: bool = True) -> float:
        if is_cold:
            engine.scheduler.prefixes = PrefixCache(engine.model.runtime, None)
        began = time.perf_counter()
        calls_for(engine, given, [prompt])
        return time.perf_counter() - began

    seconds(tools.compiled, "warm up")
    large = small = warm = 0.0
    for prompt, _ in spread(asked, _TIMED):
        few = engine.tools([functions[name] for name in shown[prompt]]).compiled
        large += seconds(tools.compiled, prompt) / _TIMED
        small += seconds(few, prompt) / _TIMED
        warm += seconds(few, prompt, is_cold=False) / _TIMED
    recall = sum(name in shown[prompt] for prompt, name in asked) / len(asked)
    rows = [
        target(f"prompts of {len(asked)} whose function is in the shortlist", recall, 0.97),
        target(f"a prompt with {len(functions)} functions ({large:.2f} s) / with eight", large / small, 2, False),
        ["the same, once the listing of the eight is cached", large / warm, "", ""],
    ]
    return [targets(f"Shortlists: {short(model)}", rows)]
