"""The places of a call that a tagger fills, and how a span of the request becomes a value."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from fsm_call.encoder.tagger.words import split_words
from fsm_call.values.identifiers import spaced

ITEM = None  # a step of a path that goes into a list
# A slot's options are these two, then its scales, and then its constants.
READ, DERIVED = 0, 1  # the value is its spans, or absent if there are none; the language model must write it
STYLES: dict[str, Callable[[str], str]] = {"as it is": str, "lower": str.lower, "upper": str.upper, "title": str.title}
_NUMBER = re.compile(r"-?(?:[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?|\.[0-9]+)")


class Unreadable(Exception):
    """The span doesn't spell a value of its slot."""


class Slot(BaseModel):
    """A scalar parameter, a list's items, or a field of either."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: tuple[str | None, ...]
    kind: Literal["text", "number", "choice", "opaque"]
    choices: tuple[Any, ...] = ()
    scales: tuple[float, ...] = ()  # factors between a request's number and the value that examples showed
    constants: tuple[Any, ...] = ()  # values that need no span: a short enum's, and ones that recur in examples
    style: Literal["as it is", "lower", "upper", "title"] = "as it is"
    is_copied: bool = False  # many examples had it, and each time as a span

    @property
    def parameter(self) -> str:
        return str(self.path[0])

    @property
    def is_list(self) -> bool:
        return ITEM in self.path

    @property
    def options(self) -> int:
        return 2 + len(self.scales) + len(self.constants)

    def constant_option(self, index: int) -> int:
        return 2 + len(self.scales) + index

    def read(self, text: str, scale: float = 1) -> Any:
        if self.kind == "text":
            return STYLES[self.style](text)
        if self.kind == "choice":
            words = folded(text)
            for choice in self.choices:
                if names_choice(words, choice):
                    return choice
        if self.kind == "number" and _NUMBER.fullmatch(text) and len(text) < 30:
            value = (
                float(f"{float(Decimal(text.replace(',', ''))) * scale:.12g}")
                if scale != 1
                else Decimal(text.replace(",", ""))
            )
            return int(value) if value == int(value) else float(value)
        raise Unreadable


def folded(text: str) -> list[str]:
    return [word.lower() for word in split_words(text)[0]]


def choice_words(choice: Any) -> list[str]:
    """How a request would spell it; nothing for true, false and null."""
    return [] if isinstance(choice, bool | None) else folded(spaced(str(choice)))


def names_choice(words: Sequence[str], choice: Any) -> bool:
    """Whether the lower-case words are the choice's, and no more: "office" doesn't name "off"."""
    return bool(words) and list(words) == choice_words(choice)


def assemble(values: Iterable[tuple[Slot, Any]]) -> dict[str, Any]:
    """Arguments from values in the request's order. A list's next object starts where a field repeats."""
    arguments: dict[str, Any] = {}
    for slot, value in values:
        _put(arguments, slot.path, value)
    return arguments


def _put(container: Any, path: tuple[str | None, ...], value: Any) -> None:
    step, rest = path[0], path[1:]
    if step is not ITEM:
        if rest:
            _put(container.setdefault(step, [] if rest[0] is ITEM else {}), rest, value)
        else:
            container[step] = value
    elif not rest:
        container.append(value)
    else:
        if not container or (rest[0] in container[-1] and ITEM not in rest):
            container.append({})
        _put(container[-1], rest, value)
