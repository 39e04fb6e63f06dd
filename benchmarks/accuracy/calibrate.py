"""`python -m benchmarks.accuracy.calibrate` fits the three stages of fsm_call/calling/calibration.json."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy import apps
from benchmarks.accuracy.apps import request_of
from benchmarks.accuracy.cases import PLACE, Case, answers, cases
from benchmarks.accuracy.commands import SNIPS, cases_in
from benchmarks.accuracy.kept_logits import keeping_engine
from benchmarks.outside import spread
from benchmarks.workload import FUNCTIONS, REFERENCE
from fsm_call.batch.evaluate.cases import Expectation
from fsm_call.batch.evaluate.conversations import Turn, read_conversations
from fsm_call.batch.evaluate.matching import Expected, is_same
from fsm_call.batch.evaluate.recalibration import Labelled, refit
from fsm_call.batch.evaluate.regression import Pull, Sample, fit_weights
from fsm_call.calling.calibration import SHIPPED, Calibration, load_calibration
from fsm_call.calling.engine import Engine
from fsm_call.calling.request import Request
from fsm_call.encoder.examples import off_topic_requests
from fsm_call.judging.amendment import amended
from fsm_call.judging.findings import Findings, Need, Signals
from fsm_call.judging.state import IDLE
from fsm_call.models.runtime.sequence import Work
from fsm_call.proposal import Argument
from fsm_call.values.kinds import field_of
from fsm_call.values.linking import grounded
from fsm_call.values.setting import Place

_DATA = Path(__file__).parent.parent / "data"
_PULL = Pull(1.0, 1.0)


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


def fitting_cases() -> dict[str, list[Case]]:
    """For the untaught stage, beside the apps."""
    public = {name: spread(cases(name), 40) for name in ("simple_python", "irrelevance")}
    own = {"command bars": _command_bars(), "terse requests": _terse(), "apps": _apps()}
    own["home"] = [own["terse requests"][0]._replace(prompt=text, wanted=Expectation([])) for text in _off_topic(0)]
    for number, app in enumerate(apps.FITTED, 1):
        own[app.name] = [cases_in(app)[0]._replace(prompt=text, wanted=Expectation([])) for text in _off_topic(number)]
    return public | {name: spread(sample, 40) for name, sample in own.items()}


def _off_topic(part: int) -> list[str]:
    return list(off_topic_requests())[part :: len(apps.FITTED) + 1]


def labelled(engine: Engine, sample: list[Case], place: Place = PLACE) -> list[Labelled]:
    def heard(request: Request) -> Work[tuple[Any, Findings]]:
        yield from engine.decide(request, record := dict[Need, Findings]())
        return engine.decider.case(request), record[Need("request", request.prompt)]

    found = answers(engine, sample, heard, place)
    return [Labelled(*own, case.wanted) for own, case in zip(found, sample, strict=True)]


def _from_conversations(engine: Engine, app: Path) -> tuple[list[Labelled], list[Sample]]:
    """Their first turns, and their replies. A reply is right if it sets values as the next expected call has them."""
    openings, replies = [], []
    for turns in read_conversations(str(app / "conversations.jsonl"), True):
        state = IDLE
        for number, turn in enumerate(turns):
            request, record = request_of(engine, app, turn.record._replace(previous=state)), dict[Need, Findings]()
            state = engine.finish(engine.decide(request, record)).state
            case, wanted = engine.decider.case(request), [own for own in turns[number:] if own.wanted.calls][:1]
            for need, findings in record.items():
                if not number and wanted:
                    opening = Labelled(case, findings, _as_far_as_said(wanted[0].wanted, turn, case))
                    is_known = turn.wanted.calls or any(map(opening.is_right, findings.candidates))
                    openings += [opening] if is_known else []  # or else it may have asked for something else
                elif need.turn != "request" and findings.candidates and wanted:
                    replies += filter(None, [_reply_sample(case, findings, wanted[0], wanted[0] is turn)])
    return openings, replies


def _as_far_as_said(wanted: Expectation, first: Turn, case: Any) -> Expectation:
    """What a first turn says of the call that its conversation ends in."""
    if first.wanted.calls:
        return first.wanted
    (call,), said = wanted.calls, case.review.texts[0]
    parameters = case.review.functions.signatures[call.name].parameters
    stated = {
        key: value
        for key, value in call.arguments.items()
        if isinstance(value, bool) or grounded(Argument(value, 1, "tagger"), field_of(parameters, key), said).span
    }
    return Expectation([call._replace(arguments=stated)])


def _reply_sample(case: Any, findings: Findings, wanted: Turn, is_last: bool) -> Sample | None:
    (call,), draft = wanted.wanted.calls, case.state.drafts[-1]
    is_another = draft.name != call.name or (case.state.stage == "after a call" and not wanted.replaces)
    function, right = case.review.functions.signatures[draft.name], 0
    for place, candidate in enumerate(findings.candidates, 1):
        values = amended(draft, candidate.proposal, function, case.review.texts[0])[0].values
        keys = call.arguments.keys() | values.keys() if is_last else candidate.proposal.arguments.keys()
        if not (right or is_another) and all(is_same(values.get(key), call.arguments.get(key)) for key in keys):
            right = place
    if not (right or is_another):  # an earlier turn may be to blame, or a later one may mend it
        return None
    return np.array([[0.0] * len(Signals._fields), *(own.signals for own in findings.candidates)], float), right


def fitted(requests: list[Labelled], near: list[Labelled], real: list[Labelled], replies: list[Sample]) -> Calibration:
    """The checker's and the guard's verdicts are the prior, so that the cases must earn every other weight.

    `near` requests to an untaught app must call nothing, but most are commands, which deserve a question.
    `real` people's commands and off-topic requests only tell what is a command, since few of their calls are right.
    """
    alone = {"call": [float(name in ("check", "no_denial")) for name in Signals._fields]}
    alone["command"] = [0, 1, 0, 0, 0, 0, 1]
    prior = load_calibration(None).model_dump() | {"untaught": alone, "learned": alone}
    prior["reply"] = alone | {"call": fit_weights(replies, alone["call"], _PULL)}
    whole, plain = (
        refit(own, Calibration.model_validate(prior), _PULL).model_dump() for own in (requests + near, requests + real)
    )
    whole["untaught"]["command"] = plain["untaught"]["command"]
    return Calibration.model_validate(whole)


def main() -> None:
    untaught = keeping_engine(REFERENCE)
    requests, replies = labelled(untaught, [case for sample in fitting_cases().values() for case in sample]), []
    real, near = labelled(untaught, spread(cases_in(SNIPS, "examples"), 70) + cases_in(SNIPS, "off-topic-examples")), []
    for app in apps.FITTED:
        for engine in (apps.taught(app), untaught):
            openings, own = _from_conversations(engine, app)
            for item in labelled(engine, cases_in(app), apps.PLACE):
                (requests if engine.learned or item.wanted.is_command else near).append(item)
            requests, replies = requests + openings, replies + own
    SHIPPED.write_text(json.dumps(fitted(requests, near, real, replies).model_dump(exclude_none=True)) + "\n")


if __name__ == "__main__":
    main()
