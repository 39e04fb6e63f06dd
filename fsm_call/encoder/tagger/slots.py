"""The places of a call that a tagger fills, and how a span of the request becomes a value."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.tagger.words import split_words
from fsm_call.judging.languages import phrasebook_of
from fsm_call.signature import Parameter, Signature, exact
from fsm_call.values.evidence import as_json, frequency_kind
from fsm_call.values.figures import number_in
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import Kind, kind_by_examples, kind_of, of_template
from fsm_call.values.languages import CODES

ITEM = None  # a step of a path that goes into a list
# A slot's options are these two, then its scales, and then its constants.
READ, DERIVED = 0, 1  # the value is its spans, or absent if there are none; the language model must write it
STYLES: dict[str, Callable[[str], str]] = {"as it is": str, "lower": str.lower, "upper": str.upper, "title": str.title}
_MOST_CONSTANTS = 32  # a longer enum is read from spans alone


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
    keeps_words_whole: bool = False  # no example took a piece of a word, as "2" is of "draft2"
    takes_references: bool = False  # examples have a word such as "here" as its value
    template: str = ""  # how the examples spell it, if they are all dates or times
    synonyms: dict[str, Any] = {}  # lower-case words that templates give a value for, and that don't spell it

    def kind_for(self, parameter: Parameter) -> Kind | None:
        """The kind of its values. One that the schema only suggests needs examples that bear it out."""
        kind = kind_of(parameter) or frequency_kind(parameter)
        if self.template and not (kind and not kind.is_loose):
            return of_template(self.template)
        return None if kind and kind.is_loose and kind.is_moment else kind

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
        if self.kind == "number" and (number := number_in(text)) is not None:
            return as_json(number * exact(scale))
        raise Unreadable


def slots_by_schema(function: Signature) -> list[Slot]:
    return [slot for parameter in function.parameters for slot in _leaves(parameter, (parameter.name,))]


def _leaves(parameter: Parameter, path: tuple[str | None, ...]) -> Iterator[Slot]:
    if parameter.choices:
        is_short = len(parameter.choices) <= _MOST_CONSTANTS and ITEM not in path
        yield Slot(path=path, kind="choice", choices=parameter.choices, constants=parameter.choices * is_short)
    elif parameter.fields:
        yield from (slot for inner in parameter.fields for slot in _leaves(inner, (*path, inner.name)))
    elif parameter.items and path[-1] is not ITEM:
        yield from _leaves(parameter.items, (*path, ITEM))
    else:
        yield Slot(
            path=path, kind="number" if parameter.is_numeric else "text" if "string" in parameter.types else "opaque"
        )


def values_at(value: Any, path: tuple[str | None, ...]) -> list[Any]:
    if not path:
        return [value]
    if path[0] is ITEM:
        return [leaf for item in value for leaf in values_at(item, path[1:])] if isinstance(value, list) else []
    return values_at(value[path[0]], path[1:]) if isinstance(value, dict) and path[0] in value else []


def with_references(slot: Slot, examples: Sequence[Example]) -> Slot:
    references = {words.strip() for code in CODES for words in phrasebook_of(code).references.split(",")}
    values = (value for example in examples for value in values_at(example.calls[0].parameters, slot.path))
    return slot.model_copy(update={"takes_references": any(str(value).lower() in references for value in values)})


def with_template(slot: Slot, examples: Sequence[Example]) -> Slot:
    values = [value for example in examples for value in values_at(example.calls[0].parameters, slot.path) if value]
    kind = kind_by_examples(values) if slot.kind == "text" else None
    return slot.model_copy(update={"template": kind.template}) if kind else slot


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
