"""BFCL cases as both sides of the accuracy benchmarks take them."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from benchmarks.outside import bfcl
from fsm_call import Decoder
from fsm_call.evaluate.cases import Expectation, from_bfcl
from fsm_call.evaluate.matching import pair_up


class Case(NamedTuple):
    id: str
    prompt: str
    functions: Any
    wanted: Expectation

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


def answers(decoder: Decoder, sample: list[Case], work: Callable[..., Any], max_calls: int = 1) -> list[Any]:
    """What `work` gives for each case, or the InputError that ended it."""

    def start(case: Case, job: Any) -> Any:
        return (yield from work(job, decoder._task(case.functions, lasting=False).about(case.prompt, max_calls)))

    found = dict(decoder._finished((number, partial(start, case)) for number, case in enumerate(sample)))
    return [found[number] for number in range(len(sample))]
