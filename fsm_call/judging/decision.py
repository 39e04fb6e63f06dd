"""What `decide` returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

from fsm_call.call import Call
from fsm_call.judging.state import IDLE, State
from fsm_call.proposal import Proposer, Span

Status = Literal["call", "confirm", "clarify_arguments", "clarify", "show_help", "not_a_command"]
ABSTAINING = ("not_a_command", "show_help")
ACTING = ("call", "confirm")


@dataclass(frozen=True)
class Decision:
    status: Status
    is_command: float  # the probability that some function fits
    confidence: float  # the probability that the likeliest call is the right answer
    functions: dict[str, float]  # the probability of each function, if one fits
    arguments: dict[str, dict[str, float]] = field(default_factory=dict)  # the same for each closed-set argument
    call: Call | None = None  # with "call", "confirm" and "clarify_arguments"
    unsure: list[str] = field(default_factory=list)  # the arguments to ask about
    options: list[str] = field(default_factory=list)  # the top two for "clarify"; every function for "show_help"
    further: list[Call] = field(default_factory=list)  # the calls after the first, where several are allowed
    question: str | None = None  # to ask the user, with "confirm", "clarify" and "clarify_arguments"
    spans: dict[str, Span] = field(default_factory=dict)  # where in the prompt each value came from
    is_destructive: bool = False
    is_confirmed: bool = False  # the prompt said yes to the previous decision's call
    replaces: Call | None = None  # the earlier call that this one amends
    unused: list[str] = field(default_factory=list)  # pieces of the prompt that the call doesn't carry out
    source: Proposer | None = None  # of the call
    fallback_error: str | None = None  # why the fallback gave no answer, so that this is the local decision
    state: State = field(default=IDLE, repr=False, compare=False)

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
        further = {
            "unsure": self.unsure,
            "missing": self.missing,
            "unused": self.unused,
            "question": self.question,
            "spans": {key: list(span) for key, span in self.spans.items()},
            "is_destructive": self.is_destructive,
            "is_confirmed": self.is_confirmed,
            "replaces": self.replaces and self.replaces.to_dict(),
            "left_out": self.left_out,
            "options": self.options,
            "source": self.source,
            "fallback_error": self.fallback_error,
            # A call's own fields say all that a later turn needs.
            "state": self.status != "call" and self.state.model_dump(mode="json", exclude_defaults=True),
        }
        return {
            "status": self.status,
            **(self.call.to_dict() if self.call else {}),
            **{key: value for key, value in further.items() if value},
            "is_command": self.is_command,
            "confidence": self.confidence,
            "functions": self.functions,
            "arguments": self.arguments,
        }


def with_consent(row: dict[str, Any]) -> dict[str, Any]:
    """A decision's row, after the user has allowed its calls outside the dialogue."""
    if row["status"] != "confirm":
        return row
    kept = {key: value for key, value in row.items() if key not in ("question", "state")}
    return kept | {"status": "call", "is_confirmed": True}
