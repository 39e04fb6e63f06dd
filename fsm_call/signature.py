"""A function and its parameters, as the stages after the compiler see them."""

import re
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Protocol

Effect = Literal["reads", "changes", "destroys"]
QUESTION = "x-question"  # the keyword by which a schema gives its own question: a text, or one for each language
_MOST_CHOICES = 24
_EXAMPLES = re.compile(r"\b(?:such as|e\.g\.|for example)[:,]? (.+?)(?:[.;]\s|$)")


def exact(number: int | float) -> Fraction:
    """A float stands for its shortest decimal, which is what its author wrote."""
    return Fraction(number if isinstance(number, int) else repr(number))


class Bound(NamedTuple):
    value: Fraction
    strict: bool


class Range(Protocol):
    """Some numbers that a parameter takes."""

    low: Bound | None
    high: Bound | None

    def holds(self, value: Fraction) -> bool: ...


class Owner(NamedTuple):
    """What a parameter's function says about the meaning of its values."""

    name: str = ""
    description: str = ""
    only_reads: bool = False
    keys: tuple[str, ...] = ()  # of all its parameters


class Parameter(NamedTuple):
    name: str
    description: str
    is_required: bool
    types: frozenset[str]  # without null; "number" stands for integers too
    choices: tuple[Any, ...]  # every value that it can have, if they are listed; or none
    meanings: dict[Any, str]  # of those choices that have a description
    items: "Parameter | None" = None
    fields: tuple["Parameter", ...] = ()
    patterns: tuple[str, ...] = ()  # see `Language.source`
    numbers: tuple[Range, ...] = ()
    is_nullable: bool = False
    owner: Owner = Owner()
    question: Any = None  # see `QUESTION`

    def may_take(self, value: Any) -> bool:
        """Whether a string or a number is among its choices and within its bounds."""
        if self.choices:
            return value in self.choices
        return isinstance(value, str) or not self.numbers or any(shape.holds(exact(value)) for shape in self.numbers)

    @property
    def is_numeric(self) -> bool:
        return self.types == {"number"}

    @property
    def is_closed(self) -> bool:
        """Whether it is a boolean or a short enum."""
        return 0 < len(self.choices) <= _MOST_CHOICES

    @property
    def examples(self) -> list[str]:
        """The values that its description lists after "such as" or "e.g.", in lower case."""
        found = _EXAMPLES.search(self.description.lower())
        return [example.strip(" .)'\"") for example in re.split(r",? or |,", found[1])] if found else []

    @property
    def names(self) -> tuple[str, ...]:
        """The strings among its choices, or among those of its items."""
        return tuple(choice for choice in (self.items or self).choices if isinstance(choice, str))


class Signature(NamedTuple):
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    question: Any = None  # that confirms a call; see `QUESTION`
