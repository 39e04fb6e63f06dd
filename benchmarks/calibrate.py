"""`python -m benchmarks.calibrate` fits the weights that ship in fsm_call/decode/calibration.json."""

import json
from functools import partial
from pathlib import Path

import fsm_call
from benchmarks.cases import Case, answers, cases
from benchmarks.workload import FUNCTIONS, MEDIUM
from fsm_call.decode.calibration import SHIPPED, Calibration
from fsm_call.decode.deciding import Evidence, gather
from fsm_call.decode.fit import CALL_FEATURES, FEATURES
from fsm_call.evaluate.cases import Expectation
from fsm_call.evaluate.fitting import refit
from fsm_call.evaluate.matching import Expected

_DATA = Path(__file__).parent / "data"
# Knows nothing, so that a held-out fold really is unseen.
BLANK = Calibration(
    encoder="sentence-transformers/all-MiniLM-L6-v2",
    is_command=[0] * len(FEATURES),
    with_call=[0] * len(FEATURES + CALL_FEATURES),
    with_lone_call=[0] * len(FEATURES + CALL_FEATURES),
    function=(1, 0),
    closed_value=(1, 0),
    free_value=(0, 0, 0),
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
    requests = json.loads((_DATA / "terse_requests.json").read_text())
    wanted = {"commands": Expectation([], "clarify_arguments"), "others": Expectation([])}
    return [Case(prompt, prompt, FUNCTIONS, wanted[kind]) for kind in wanted for prompt in requests[kind]]


def _without_its_function(case: Case) -> Case:
    """`irrelevance` only has sets of one, so without these any larger set would suggest a command."""
    rest = [function for function in case.functions if function["name"] != case.wanted.calls[0].name]
    return case._replace(functions=rest, wanted=Expectation([]))


def fitting_cases() -> dict[str, list[Case]]:
    public = {name: cases(name) for name in ("simple_python", "irrelevance", "multiple")}
    public["multiple, less the right function"] = list(map(_without_its_function, public["multiple"]))
    return public | {"command bars": _command_bars(), "terse requests": _terse()}


def labelled(decoder: fsm_call.Decoder, sample: list[Case]) -> list[tuple[Evidence, Expectation]]:
    found = answers(decoder, sample, partial(gather, decoder._pipeline, thresholds=None))
    return [(evidence, case.wanted) for evidence, case in zip(found, sample, strict=True)]


def main() -> None:
    every = [case for sample in fitting_cases().values() for case in sample]
    fitted = refit(labelled(fsm_call.Decoder(MEDIUM), every), BLANK, from_scratch=True)
    SHIPPED.write_text(json.dumps(fitted.model_dump()) + "\n")


if __name__ == "__main__":
    main()
