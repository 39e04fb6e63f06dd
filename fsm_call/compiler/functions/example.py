"""A request with the calls that it should give."""

from collections.abc import Sequence
from typing import NamedTuple

from fsm_call.call import Call


class Example(NamedTuple):
    place: str  # the file and the line, for messages
    prompt: str
    calls: tuple[Call, ...]  # none if it is no command
    now: str | None = None  # when it was made, which its dates are relative to


def examples_of_function(examples: Sequence[Example], name: str) -> list[Example]:
    return [example for example in examples if example.calls and example.calls[0].name == name]
