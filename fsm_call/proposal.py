"""What a tagger or a language model suggests for a request. Only the judge turns it into a call."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from fsm_call.jsontext import spell

Span = tuple[int, int]  # the start and end of some characters of the prompt
Half = Literal["day", "time"] | None  # the only part of a date and time that was said
Turn = Literal["request", "answer", "amendment"]  # what a text is read as: on its own, or after a question or a call
Proposer = Literal["tagger", "language model", "fallback", "example"]
Origin = Proposer | Literal["previous", "context"]  # of a value; these two are an earlier turn, and the screen


def label(choice: Any) -> str:
    """A value as a key of `Argument.options`."""
    return choice if isinstance(choice, str) else spell(choice)


class Argument(NamedTuple):
    value: Any
    probability: float
    source: Origin
    span: Span | None = None  # of the words that it came from, if any
    is_overruled: bool = False  # the proposer wanted a value that the schema forbids
    is_ambiguous: bool = False  # its words may mean another value too
    is_from_example: bool = False  # it is free text that an example in the model's prompt has
    presence: float = 1.0  # the probability that the parameter gets a value at all
    options: Mapping[str, float] = {}  # for a boolean or a short enum, the probability of each value
    items: tuple[tuple[Span, Any], ...] = ()  # of a list, the words and the value of each
    borrows: tuple[Span, ...] = ()  # further words that it rests on, which another value may use too
    half: Half = None
    rivals: tuple[Any, ...] = ()  # every value that its words may mean, if it `is_ambiguous`
    is_literal: bool = False  # examples have shown that a word such as "here" is the value itself

    @property
    def spans(self) -> list[Span]:
        """Its own words: those of each item, or else its span."""
        return list(dict.fromkeys(span for span, _ in self.items)) or ([self.span] if self.span else [])


@dataclass(frozen=True)
class Proposal:
    name: str
    arguments: dict[str, Argument]
    # For parameters that have no value here but were in question: the probability that this is right.
    absences: dict[str, float] = field(default_factory=dict)
    is_truncated: bool = False  # the token budget ran out
    opening: float = 1.0  # the probability that the model would have opened a call here by itself
    rejected: dict[str, Span] = field(default_factory=dict)  # words for a parameter that give no value that it takes
    left_out: tuple[str, ...] = ()  # the parameters whose values were guesses, and are gone
    source: Proposer = "language model"

    @property
    def values(self) -> dict[str, Any]:
        return {name: argument.value for name, argument in self.arguments.items()}

    def with_argument(self, key: str, argument: Argument) -> "Proposal":
        absences, rejected = ({k: v for k, v in table.items() if k != key} for table in (self.absences, self.rejected))
        left_out = tuple(other for other in self.left_out if other != key)
        changes: dict[str, Any] = {"absences": absences, "rejected": rejected, "left_out": left_out}
        return replace(self, arguments=self.arguments | {key: argument}, **changes)

    def without(self, *keys: str) -> "Proposal":
        return replace(self, arguments={key: value for key, value in self.arguments.items() if key not in keys})


def overlap(first: Span, second: Span) -> int:
    """How many characters two spans share."""
    return max(min(first[1], second[1]) - max(first[0], second[0]), 0)


def extent(spans: Collection[Span]) -> Span:
    """The shortest span that holds all of these."""
    return min(start for start, _ in spans), max(end for _, end in spans)
