"""A request with the calls that it should give."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from fsm_call.call import Call


class Example(NamedTuple):
    place: str  # the file and the line, for messages
    prompt: str
    calls: tuple[Call, ...]  # none if it is no command
    now: str | None = None  # when it was made, which its dates are relative to
    # "situated" for one with a context or an earlier turn, whose words alone don't give its call
    origin: Literal["alone", "situated", "drawn from a template"] = "alone"
    is_automatic: bool = False  # a log or a teacher gave it, so it overrules none that the user gave


def examples_of_function(examples: Sequence[Example], name: str) -> list[Example]:
    return [example for example in examples if example.calls and example.calls[0].name == name]
