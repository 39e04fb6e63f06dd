"""What the tagger or the language model suggests for a request. `calling/review.py` turns it into a call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from fsm_call.jsontext import spell

Span = tuple[int, int]  # the start and end of some characters of the prompt


def label(choice: Any) -> str:
    """A value as a key of `Argument.options`."""
    return choice if isinstance(choice, str) else spell(choice)


class Argument(NamedTuple):
    value: Any
    probability: float
    source: Literal["tagger", "language model", "previous"]  # the last is an earlier turn
    span: Span | None = None  # the words that it came from, if any
    is_overruled: bool = False  # the proposer wanted a value that the schema forbids
    is_ambiguous: bool = False  # its words may mean another value too
    is_from_example: bool = False  # it is free text that an example in the model's prompt has
    presence: float = 1.0  # the probability that the parameter gets a value at all
    options: Mapping[str, float] = {}  # for a boolean or a short enum, the probability of each value


@dataclass(frozen=True)
class Proposal:
    name: str
    arguments: dict[str, Argument]
    # For parameters that have no value here but were in question: the probability that this is right.
    absences: dict[str, float] = field(default_factory=dict)
    is_truncated: bool = False  # the token budget ran out
    opening: float = 1.0  # the probability that the model would have opened a call here by itself

    @property
    def values(self) -> dict[str, Any]:
        return {name: argument.value for name, argument in self.arguments.items()}
