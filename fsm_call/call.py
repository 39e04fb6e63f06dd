"""A call, and running it."""

from dataclasses import dataclass, field
from typing import Any

from fsm_call.jsontext import spell


def call_header(name: str, key: str = "arguments") -> str:
    return f'{{"name": {spell(name)}, "{key}": '


@dataclass(frozen=True)
class Call:
    name: str
    parameters: dict[str, Any]
    truncated: bool = False  # the token budget ran out, and the call was closed by the shortest valid way
    unsure: list[str] = field(default_factory=list, repr=False, compare=False)  # parameters to check or to ask about
    left_out: list[str] = field(default_factory=list, repr=False, compare=False)  # parameters whose values were guesses
    missing: list[str] = field(default_factory=list, repr=False, compare=False)  # required, and not given
    _definition: Any = field(default=None, repr=False, compare=False)

    def invoke(self) -> Any:
        """Run the Python function, or build the pydantic model, that this call was defined by.

        The arguments are first converted to the annotated types. Nothing else ever runs it.
        """
        if not callable(self._definition):
            raise TypeError(f"{self.name} was defined by a schema, not by a Python function or a pydantic model")
        from fsm_call.compiler.functions.python import invoke

        return invoke(self._definition, self.parameters)

    def doubts(self) -> dict[str, list[str]]:
        """Those that aren't empty."""
        return {
            key: names
            for key, names in (("unsure", self.unsure), ("missing", self.missing), ("left_out", self.left_out))
            if names
        }

    def doubts_in_words(self) -> str:
        """Nothing for a call that was cut short, which is reported as that."""
        phrases = (
            {}
            if self.truncated
            else {
                "no value was given for": self.missing,
                "unsure of": [key for key in self.unsure if key not in self.missing],
                "left out a guess for": self.left_out,
            }
        )
        return "; ".join(f"{phrase} {', '.join(names)}" for phrase, names in phrases.items() if names)

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "parameters": self.parameters}
