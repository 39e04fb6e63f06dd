"""What `decide` returns, and the thresholds that it goes by."""

from dataclasses import dataclass, field
from typing import Any, Literal

from fsm_call.compiler.functions.call import Call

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
            **({"left_out": self.left_out} if self.left_out else {}),
            **({"options": self.options} if self.options else {}),
            "is_command": self.is_command,
            "confidence": self.confidence,
            "functions": self.functions,
            "arguments": self.arguments,
        }
