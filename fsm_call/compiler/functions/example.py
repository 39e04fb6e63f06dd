"""A request with the calls that it should give."""

from typing import NamedTuple

from fsm_call.compiler.functions.call import Call


class Example(NamedTuple):
    place: str  # the file and the line, for messages
    prompt: str
    calls: tuple[Call, ...]  # none if it is no command
    now: str | None = None  # when it was made, which its dates are relative to
