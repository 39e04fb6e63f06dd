"""BFCL cases as both sides of the accuracy benchmarks take them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from benchmarks.outside import bfcl, spread
from fsm_call.batch.evaluate.cases import Expectation, from_bfcl
from fsm_call.batch.evaluate.matching import pair_up
from fsm_call.calling.engine import Engine
from fsm_call.calling.request import Options, Request
from fsm_call.errors import InputError
from fsm_call.jsontext import spell
from fsm_call.judging.state import state_of
from fsm_call.models.runtime.sequence import Work
from fsm_call.values.setting import Place

SINGLE = ("simple_python", "multiple", "live_simple")
MOST_CALLS = 8
PLACE, _USUAL_NOW = Place("UTC", "en_US"), "2023-06-01T09:00"  # BFCL's answers assume that year


class Case(NamedTuple):
    id: str
    prompt: str
    functions: Any
    wanted: Expectation
    now: str | None = None
    previous: Any = None
    context: Any = None

    def is_met_by(self, calls: list[tuple[str, Any]]) -> bool:
        return pair_up(calls, self.wanted.calls, lambda call, other: other.matches(*call))


@cache
def cases(category: str) -> list[Case]:
    """A case's messages make one prompt, as in `fsm-call eval`."""
    return [
        Case(
            case["id"],
            "\n\n".join(message["content"] for message in case["question"][0]),
            case["function"],
            from_bfcl(case["ground_truth"]),
        )
        for case in bfcl(category)
        if case["function"]
    ]


def sample_of(category: str) -> list[Case]:
    return spread(cases(category), 100)


def answers(
    engine: Engine, sample: list[Case], task: Callable[[Request], Work[Any]], place: Place = PLACE, **options: Any
) -> list[Any]:
    """What `task` gives for each case, or the InputError that ended it."""

    def start(case: Case) -> Work[Any]:
        tools = engine.tools(case.functions, is_recurring=False)
        context = case.context if isinstance(case.context, str | None) else spell(case.context)
        request = Request.of_prompt(case.prompt, tools, Options(**options), context, place.at(case.now or _USUAL_NOW))
        return (yield from task(replace(request, previous=state_of(case.previous))))

    found = dict(engine.run(enumerate(map(start, sample))))
    if fault := next((e for e in found.values() if isinstance(e, Exception) and not isinstance(e, InputError)), None):
        raise fault
    return [found[number] for number in range(len(sample))]


def right_calls(engine: Engine, sample: list[Case], **options: Any) -> list[bool]:
    return [
        not isinstance(reply, InputError) and case.is_met_by([(call.name, call.parameters) for call in reply.calls])
        for case, reply in zip(sample, answers(engine, sample, engine.reply, **options), strict=True)
    ]
