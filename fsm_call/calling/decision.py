"""What `decide` returns, and the thresholds that it goes by."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from fsm_call.compiler.functions.call import Call
from fsm_call.errors import InputError
from fsm_call.proposal import Proposal, Span

Status = Literal["call", "clarify_arguments", "clarify", "show_help", "not_a_command"]
ABSTAINING = ("not_a_command", "show_help")


@dataclass(frozen=True)
class Thresholds:
    """Where one status of a `Decision` turns into another."""

    reject: float = 0.3  # `is_command` below this is no command
    accept: float = 0.7  # from here on, an uncertain choice is worth asking about
    choice: float = 0.8  # the probability that makes a function or an argument certain
    margin: float = 0.2  # and its lead over the next

    @property
    def confidence(self) -> float:
        """The least that a call needs: to be likelier right than wrong, unless the others ask for less."""
        return min(0.5, self.accept, self.choice)

    @property
    def confidence_to_destroy(self) -> float:
        return min(self.accept, self.choice)


@dataclass(frozen=True)
class Decision:
    status: Status
    is_command: float  # the probability that some function fits
    confidence: float  # the probability that the likeliest call is the right answer
    functions: dict[str, float]  # the probability of each function, if one fits
    arguments: dict[str, dict[str, float]] = field(default_factory=dict)  # the same for each closed-set argument
    call: Call | None = None  # with "call" and "clarify_arguments"
    unsure: list[str] = field(default_factory=list)  # the arguments to ask about
    options: list[str] = field(default_factory=list)  # the top two for "clarify"; every function for "show_help"
    further: list[Call] = field(default_factory=list)  # the calls after the first, where several are allowed
    question: str | None = None  # to ask the user, with "clarify" and "clarify_arguments"
    spans: dict[str, Span] = field(default_factory=dict)  # where in the prompt each value came from
    is_destructive: bool = False
    is_confirmed: bool = False  # the prompt said yes to the previous decision's call
    prompt: str = field(default="", repr=False, compare=False)  # that began the exchange
    proposal: Proposal | None = field(default=None, repr=False, compare=False)

    @property
    def missing(self) -> list[str]:
        """The required parameters that weren't given, and that `parameters` lacks."""
        return self.call.missing if self.call else []

    @property
    def left_out(self) -> list[str]:
        return self.call.left_out if self.call else []

    @property
    def name(self) -> str | None:
        return self.call.name if self.call else None

    @property
    def parameters(self) -> dict[str, Any] | None:
        return self.call.parameters if self.call else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            **(self.call.to_dict() if self.call else {}),
            **({"unsure": self.unsure} if self.unsure else {}),
            **({"missing": self.missing} if self.missing else {}),
            **({"question": self.question} if self.question else {}),
            **({"spans": {key: list(span) for key, span in self.spans.items()}} if self.spans else {}),
            **{flag: True for flag in ("is_destructive", "is_confirmed") if getattr(self, flag)},
            **({"left_out": self.left_out} if self.left_out else {}),
            **({"options": self.options} if self.options else {}),
            "is_command": self.is_command,
            "confidence": self.confidence,
            "functions": self.functions,
            "arguments": self.arguments,
        }


class Previous(NamedTuple):
    """The decision that a request answers."""

    name: str | None
    parameters: dict[str, Any]
    missing: Sequence[str] = ()
    unsure: Sequence[str] = ()
    options: Sequence[str] = ()
    prompt: str = ""
    is_open: bool = True  # it waits for an answer, so that a yes confirms it

    @classmethod
    def of(cls, given: Any) -> "Previous | None":
        """From a `Decision`, its row, or `{name, parameters, missing}`."""
        if given is None or isinstance(given, cls):
            return given
        row = given.to_dict() | {"prompt": given.prompt} if isinstance(given, Decision) else given
        try:
            fields = _Row.model_validate(row)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, ('previous', *problem['loc'])))}: {problem['msg']}") from None
        if fields.status in ABSTAINING:
            return None
        is_open = fields.status != "call" or (fields.is_destructive and not fields.is_confirmed)
        return cls(
            fields.name, fields.parameters, fields.missing, fields.unsure, fields.options, fields.prompt, is_open
        )


class _Row(BaseModel):
    name: str | None = None
    parameters: dict[str, Any] = {}
    missing: list[str] = []
    unsure: list[str] = []
    options: list[str] = []
    prompt: str = ""
    status: str | None = None
    is_destructive: bool = False
    is_confirmed: bool = False
