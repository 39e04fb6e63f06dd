"""Two hundred functions in one set: whether the right one is shown, and what a prompt costs."""

import time
from typing import Any

import fsm_call
from benchmarks.cases import cases
from benchmarks.outside import spread
from benchmarks.report import Table, target, targets
from benchmarks.workload import MEDIUM, short
from fsm_call.decode.prefixes import Prefixes

MODELS = (MEDIUM,)
_FUNCTIONS, _TIMED = 200, 10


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
    decoder, (functions, asked) = fsm_call.Decoder(model), _set()
    pipeline, task = decoder._pipeline, decoder._task(list(functions.values()))
    shown = {
        prompt: list(pipeline._shortlisted(task.about(prompt), None).automaton._functions.by_name)
        for prompt, _ in asked
    }

    def seconds(given: Any, prompt: str, is_cold: bool = True) -> float:
        if is_cold:
            pipeline.prefixes = Prefixes(pipeline.model.engine, None)
            pipeline.subset.cache_clear()
            pipeline.fitter._vectors.pop(prompt, None)
        began = time.perf_counter()
        decoder.decode(given, prompt)
        return time.perf_counter() - began

    seconds(task.automaton, "warm up")
    large = small = warm = 0.0
    for prompt, _ in spread(asked, _TIMED):
        few = decoder._task([functions[name] for name in shown[prompt]]).automaton
        large += seconds(task.automaton, prompt) / _TIMED
        small += seconds(few, prompt) / _TIMED
        warm += seconds(few, prompt, is_cold=False) / _TIMED
    recall = sum(name in shown[prompt] for prompt, name in asked) / len(asked)
    rows = [
        target(f"prompts of {len(asked)} whose function is in the shortlist", recall, 0.97),
        target(f"a prompt with {len(functions)} functions ({large:.2f} s) / with eight", large / small, 2, False),
        ["the same, once the listing of the eight is cached", large / warm, "", ""],
    ]
    return [targets(f"Shortlists: {short(model)}", rows)]
