"""A function set, whatever format it came in."""

from collections.abc import Container, Iterable
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from fsm_call.jsontext import spell
from fsm_call.signature import Effect

ANY_OBJECT = {"type": "object", "additionalProperties": True}
_ANNOTATED: dict[Effect | None, dict[str, Any]] = {
    "reads": {"annotations": {"readOnlyHint": True}},
    "changes": {"annotations": {"destructiveHint": False}},
    "destroys": {"annotations": {"destructiveHint": True}},
}


class Function(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)

    name: str = Field(min_length=1)
    description: str = ""
    parameters: dict[str, Any]  # JSON Schema
    effect: Effect | None = None  # if its definition says
    definition: Any = Field(default=None, exclude=True, repr=False)  # as the user gave it

    @cached_property
    def has_regex_format(self) -> bool:
        """No automaton can enforce that one, so such a function's calls are checked after decoding."""
        return '"format": "regex"' in spell(self.parameters)

    def as_tool(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


class FunctionSet(BaseModel):
    model_config = ConfigDict(frozen=True)

    functions: tuple[Function, ...]
    source: str = "functions"  # what messages call it
    faults: tuple[str, ...] = ()  # why some definitions are not among the functions
    warnings: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash(self.text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FunctionSet) and self.text == other.text

    def only(self, names: Container[str]) -> "FunctionSet":
        kept = tuple(function for function in self.functions if function.name in names)
        return FunctionSet(functions=kept, source=self.source, faults=self.faults)

    def given_as(self, definitions: Iterable[Any]) -> "FunctionSet":
        """The same set, with these objects as its functions' definitions."""
        pairs = zip(self.functions, definitions, strict=True)
        functions = tuple(function.model_copy(update={"definition": given}) for function, given in pairs)
        return self.model_copy(update={"functions": functions, "by_name": {f.name: f for f in functions}})

    @cached_property
    def by_name(self) -> dict[str, Function]:
        return {function.name: function for function in self.functions}

    @cached_property
    def text(self) -> str:
        """JSON that reads back as the same set, and that differs for different sets."""
        return spell([function.as_tool() | _ANNOTATED.get(function.effect, {}) for function in self.functions])
