"""`python -m benchmarks.accuracy.calibrate` fits the weights that ship in fsm_call/calling/calibration.json."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.accuracy.cases import Case, answers, cases
from benchmarks.accuracy.commands import HOME, cases_in
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.outside import spread
from benchmarks.workload import FUNCTIONS, REFERENCE
from fsm_call.batch.evaluate.cases import Expectation
from fsm_call.batch.evaluate.matching import Expected
from fsm_call.batch.evaluate.recalibration import refit
from fsm_call.calling.calibration import SHIPPED, Calibration
from fsm_call.calling.engine import Engine
from fsm_call.calling.signals import Signals
from fsm_call.encoder.similarity import CALL_FEATURES, FEATURES

_DATA = Path(__file__).parent.parent / "data"
# Knows nothing, so that a held-out fold really is unseen.
BLANK = Calibration(
    encoder="sentence-transformers/all-MiniLM-L6-v2",
    is_command=[0] * len(FEATURES),
    with_call=[0] * len(FEATURES + CALL_FEATURES),
    with_lone_call=[0] * len(FEATURES + CALL_FEATURES),
    function=(1, 0),
    value=(0, 0, 0),
)


def _command_bars() -> list[Case]:
    found = []
    for bar in json.loads((_DATA / "command_bars.json").read_text()).values():
        for prompt, answer in bar["commands"].items():
            calls = (
                [Expected(answer[0], dict(zip(bar["functions"][answer[0]]["args"], answer[1:], strict=False)))]
                if answer
                else []
            )
            found.append(Case(prompt, prompt, bar["functions"], Expectation(calls)))
    return found


def _terse() -> list[Case]:
    """BFCL's commands all spell out every value. People's don't, and those are commands too."""
    return _commands_and_others(json.loads((_DATA / "terse_requests.json").read_text()), FUNCTIONS)


def _apps() -> list[Case]:
    """Commands that are mostly names and titles, which say little of the function."""
    apps = json.loads((_DATA / "apps.json").read_text()).values()
    return [case for app in apps for case in _commands_and_others(app, app["functions"])]


def _commands_and_others(requests: dict[str, list[str]], functions: Any) -> list[Case]:
    wanted = {"commands": Expectation([], "clarify_arguments"), "others": Expectation([])}
    return [Case(prompt, prompt, functions, wanted[kind]) for kind in wanted for prompt in requests[kind]]


def _without_its_function(case: Case) -> Case:
    """`irrelevance` only has sets of one, so without these any larger set would suggest a command."""
    rest = [function for function in case.functions if function["name"] != case.wanted.calls[0].name]
    return case._replace(functions=rest, wanted=Expectation([]))


def fitting_cases() -> dict[str, list[Case]]:
    public = {name: spread(cases(name), 100) for name in ("simple_python", "irrelevance", "multiple")}
    public["multiple, less the right function"] = list(map(_without_its_function, public["multiple"][::2]))
    return public | {
        "command bars": _command_bars(),
        "terse requests": _terse(),
        "apps": _apps(),
        "home commands": cases_in(HOME, "examples"),
    }


def labelled(engine: Engine, sample: list[Case]) -> list[tuple[Signals, Expectation]]:
    found = answers(engine, sample, partial(engine.decider.signals, thorough=True))
    return [(signals, case.wanted) for signals, case in zip(found, sample, strict=True)]


def main() -> None:
    every = [case for sample in fitting_cases().values() for case in sample]
    fitted = refit(labelled(keeping_engine(REFERENCE), every), BLANK, from_scratch=True)
    SHIPPED.write_text(json.dumps(fitted.model_dump()) + "\n")


if __name__ == "__main__":
    main()
