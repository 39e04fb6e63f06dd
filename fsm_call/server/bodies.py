"""Read a request's body. A field is honoured, refused by name if it would change the answer, or else ignored."""

import logging
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, Field, ValidationError

from fsm_call import jsontext, limits
from fsm_call.decoding.sampling import Sampling
from fsm_call.server.errors import ApiError, bad_field

Count = Annotated[int, Field(ge=1)]
Stops = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=64)]
_DEEPEST = limits.JSON_NESTING + 16  # a tool's schema starts some levels down


class Body(BaseModel):
    # Fields that we can't honour, each with the values that ask for nothing. A dot goes into an object.
    unsupported: ClassVar[dict[str, tuple[Any, ...]]] = {}

    model: str | None = None

    @classmethod
    def read(cls, data: bytes) -> Self:
        document = jsontext.parse(jsontext.decode(data, "the body"), "the body")
        if not isinstance(document, dict):
            raise ApiError(400, "the body must be a JSON object")
        document = {key: value for key, value in document.items() if value is not None}
        for key, value in document.items():
            if not jsontext.is_plain([key, value], _DEEPEST):
                cause = f"has a lone surrogate or an infinite number, or is nested deeper than {_DEEPEST}"
                raise bad_field(ascii(key)[1:-1], cause)
        for name, harmless in cls.unsupported.items():
            outer, _, inner = name.partition(".")
            value = document.get(outer)
            value = (value.get(inner) if isinstance(value, dict) else None) if inner else value
            if value is not None and value not in harmless:
                raise bad_field(name, "this server does not support it, and it would change the answer")
        if unknown := document.keys() - cls.model_fields.keys() - {name for name in cls.unsupported if "." not in name}:
            _note_ignored(", ".join(sorted(unknown))[:500])
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            problem = max(error.errors(), key=lambda own: len(own["loc"]))
            place = ".".join(str(step) for step in problem["loc"] if "[" not in str(step) and step != "str")
            raise bad_field(place, problem["msg"]) from None


@lru_cache(maxsize=256)
def _note_ignored(names: str) -> None:
    logging.getLogger(__name__).warning("ignoring request fields that change nothing here: %s", names)


class SampledBody(Body):
    temperature: Annotated[float, Field(ge=0)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] = 1.0
    top_k: int = 0
    seed: int | None = None
    frequency_penalty: Annotated[float, Field(ge=-100, le=100)] = 0.0
    presence_penalty: Annotated[float, Field(ge=-100, le=100)] = 0.0
    stream: bool = False

    @property
    def sampling(self) -> Sampling:
        """Greedy, unless it asks for a temperature, or for a cut that only makes sense with one."""
        temperature = float(self.top_p < 1 or self.top_k > 0) if self.temperature is None else self.temperature
        seed = None if self.seed is None else (self.seed % 2**64,)
        return Sampling(temperature, self.top_p, self.top_k, seed, self.frequency_penalty, self.presence_penalty)


class DecideBody(Body):
    prompt: str
    context: str | None = None
    now: str | None = None
    timezone: str | None = None
    locale: str | None = None
    previous: dict[str, Any] | None = None
    tools: list[Any] | dict[str, Any] | None = None
    trace: bool = False
    examples: list[dict[str, Any]] = []


class CheckBody(Body):
    """Both are the texts of files, so that a fault can be named by its line."""

    tools: str
    examples: str = ""
