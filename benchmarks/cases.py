"""BFCL cases as both sides of the accuracy benchmarks take them."""

from functools import cache
from typing import Any, NamedTuple

from benchmarks.outside import bfcl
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
