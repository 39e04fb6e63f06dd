"""The requests that the server takes. A field that it can't honour is refused by name."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from fsm_call.checkpoint.template import Message
from fsm_call.jsontext import spell

_MOST_CALLS = 8


class ApiError(Exception):
    def __init__(self, status: int, message: str, param: str | None = None, code: str | None = None) -> None:
        self.status = status
        kind = {401: "authentication_error", 429: "rate_limit_error", 500: "server_error"}.get(
            status, "invalid_request_error"
        )
        self.body = {"error": {"message": message, "type": kind, "param": param, "code": code}}


class _Text(BaseModel):
    type: Literal["text"]
    text: str


class _Function(BaseModel):
    name: str
    arguments: str


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function

    def plain(self) -> dict[str, Any]:
        function = {"name": self.function.name, "arguments": _parsed(self.function.arguments)}
        return {"id": self.id, "type": "function", "function": function}


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[_Text] | None = None
    tool_calls: list[_ToolCall] | None = None
    tool_call_id: str | None = None

    def plain(self) -> Message:
        content = "\n".join(part.text for part in self.content) if isinstance(self.content, list) else self.content
        message: Message = {"role": "system" if self.role == "developer" else self.role, "content": content or ""}
        if self.tool_calls:
            message["tool_calls"] = [call.plain() for call in self.tool_calls]
        if self.tool_call_id:
            message["tool_call_id"] = self.tool_call_id
        return message


def _parsed(arguments: str) -> Any:
    try:
        value = json.loads(arguments)
        spell(value).encode()  # an infinity or a lone surrogate couldn't be shown to the model
        return value
    except (ValueError, RecursionError):
        return arguments


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    messages: Annotated[list[_Message], Field(min_length=1)]
    model: str | None = None
    tools: list[dict[str, Any]] | None = None
    tool_choice: Any = None
    parallel_tool_calls: bool | None = None
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    max_completion_tokens: Annotated[int, Field(ge=1)] | None = None

    # Decoding is greedy, so these are accepted and change nothing.
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    seed: int | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    user: str | None = None
    metadata: dict[str, Any] | None = None

    # Only the values that ask for nothing.
    n: Literal[1] | None = None
    logprobs: Literal[False] | None = None
    store: Literal[False] | None = None
    stop: Annotated[list[str], Field(max_length=0)] | None = None
    logit_bias: Annotated[dict[str, float], Field(max_length=0)] | None = None
    response_format: dict[Literal["type"], Literal["text"]] | None = None

    @property
    def max_calls(self) -> int:
        is_named = isinstance(self.tool_choice, dict) and self.tool_choice.get("type") == "function"
        return 1 if self.parallel_tool_calls is False or is_named else _MOST_CALLS

    def choice(self, names: list[str]) -> tuple[Literal["none", "auto", "required"], list[str]]:
        """The mode, "none", "auto" or "required", and the functions that it applies to."""
        mode: Any = self.tool_choice or "auto"
        listed = names
        try:
            if isinstance(mode, dict) and mode["type"] == "function":
                mode, listed = "required", [mode["function"]["name"]]
            elif isinstance(mode, dict) and mode["type"] == "allowed_tools":
                allowed = mode.get("allowed_tools", mode)
                mode, listed = allowed["mode"], [tool["function"]["name"] for tool in allowed["tools"]]
        except (KeyError, TypeError):
            mode = None
        if mode not in ("none", "auto", "required"):
            raise ApiError(
                400, "tool_choice: expected none, auto, required, a function or allowed_tools", "tool_choice"
            )
        if unknown := [name for name in listed if name not in names]:
            raise ApiError(400, f"tool_choice: {unknown[0]!r} is not among the tools", "tool_choice")
        if mode == "required" and not listed:
            raise ApiError(400, "tool_choice: a call is required, but there are no tools", "tool_choice")
        return mode, [name for name in names if name in listed]


class DecideRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt: str
    context: str | None = None
    tools: list[Any] | dict[str, Any]
    model: str | None = None
