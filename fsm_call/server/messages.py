"""Anthropic's Messages."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from fsm_call.calling.request import Reply
from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.template import Message
from fsm_call.server.bodies import SampledBody, Stops
from fsm_call.server.chat import (
    MOST_CALLS,
    Chat,
    Json,
    ToolChoice,
    event,
    format_of,
    function_tools,
    new_id,
    past_call,
    text_of,
)
from fsm_call.server.errors import ApiError, bad_field

_NOT_TEXT = ("tool_use", "tool_result", "thinking", "redacted_thinking")


class _Message(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str | list[Json]

    def plain(self, place: str) -> Iterator[Message]:
        """Results are blocks of the user's message here, and become messages of their own."""
        blocks = [{"type": "text", "text": self.content}] if isinstance(self.content, str) else self.content
        uses, results = ([own for own in blocks if own.get("type") == kind] for kind in _NOT_TEXT[:2])
        for own in results:
            text = "Error: " * bool(own.get("is_error")) + text_of(own.get("content"), place)
            yield {"role": "tool", "content": text, "tool_call_id": str(own.get("tool_use_id"))}
        text = text_of([own for own in blocks if own.get("type") not in _NOT_TEXT], place)
        calls = [past_call(own.get("id"), own.get("name"), own.get("input"), place) for own in uses]
        if text or not results:
            yield {"role": self.role, "content": text} | ({"tool_calls": calls} if calls else {})


class _Choice(BaseModel):
    type: Literal["auto", "any", "tool", "none"] = "auto"
    name: str | None = None
    disable_parallel_tool_use: bool | None = None

    def plain(self) -> ToolChoice:
        if self.type != "tool":
            most = 1 if self.disable_parallel_tool_use else MOST_CALLS
            return ToolChoice("required" if self.type == "any" else self.type, None, most)
        if self.name is None:
            raise bad_field("tool_choice", 'the type tool needs a "name"')
        return ToolChoice("required", [self.name], 1)


class _Body(SampledBody):
    unsupported = {"thinking.type": ("disabled", "adaptive"), "mcp_servers": ([],), "container": ()}
    unsupported |= {"response_format": (), "stop": ([],), "n": (1,)}

    messages: Annotated[list[_Message], Field(min_length=1)]
    system: Any = None
    tools: list[Json] = []
    tool_choice: _Choice = _Choice()
    max_tokens: Annotated[int, Field(ge=0)] | None = None
    stop_sequences: Stops = []
    output_config: Json = {}
    output_format: Any = None
    thread: Any = None


class AnthropicMessage:
    def __init__(self, data: bytes, model: str) -> None:
        body = _Body.read(data)
        if body.thread:  # on this code, Anthropic's clients send the whole conversation instead
            cause = "thread: this server keeps no threads; send the whole conversation"
            raise ApiError(400, cause, "thread", "thread_unsupported_request")
        turns = [own for number, turn in enumerate(body.messages) for own in turn.plain(f"messages.{number}.content")]
        self.is_streamed = body.stream
        self.chat = Chat(
            [{"role": "system", "content": text_of(body.system, "system")}] * bool(body.system) + turns,
            function_tools(body.tools, "custom"),
            body.tool_choice.plain(),
            body.sampling,
            body.max_tokens,
            body.stop_sequences,
            format_of(body.output_config.get("format"), "output_config.format")
            or format_of(body.output_format, "output_format"),
        )
        self._head = {"id": new_id("msg_"), "type": "message", "role": "assistant", "model": model}
        self._has_text = False

    def whole(self, replies: list[Reply]) -> Json:
        (reply,) = replies
        content = [{"type": "text", "text": reply.text}] * bool(reply.text) + _uses(reply)
        return self._head | {"content": content, "usage": _usage(reply)} | _stop(reply) | reply.doubts()

    def opening(self, prompt_tokens: int) -> Iterator[str]:
        begun: Json = {
            "content": [],
            "usage": _usage(Reply(prompt_tokens=prompt_tokens)),
            "stop_reason": None,
            "stop_sequence": None,
        }
        yield event({"type": "message_start", "message": self._head | begun})

    def piece(self, number: int, text: str) -> Iterator[str]:
        if not self._has_text:
            self._has_text = True
            yield _block("start", 0, content_block={"type": "text", "text": ""})
        yield _block("delta", 0, delta={"type": "text_delta", "text": text})

    def ending(self, replies: list[Reply]) -> Iterator[str]:
        (reply,) = replies
        yield from [_block("stop", 0)] * self._has_text
        for index, use in enumerate(_uses(reply), self._has_text):
            yield _block("start", index, content_block=use | {"input": {}})
            yield _block("delta", index, delta={"type": "input_json_delta", "partial_json": spell(use["input"])})
            yield _block("stop", index)
        yield event({"type": "message_delta", "delta": _stop(reply), "usage": _usage(reply), **reply.doubts()})
        yield event({"type": "message_stop"})

    def failure(self, error: ApiError) -> str:
        return event(error.for_anthropic())


def _block(step: str, index: int, **fields: Any) -> str:
    return event({"type": f"content_block_{step}", "index": index, **fields})


def _uses(reply: Reply) -> list[Json]:
    return [{"type": "tool_use", "id": new_id("toolu_"), "name": c.name, "input": c.parameters} for c in reply.calls]


def _stop(reply: Reply) -> Json:
    reason = "max_tokens" if reply.truncated else "tool_use" if reply.calls else "stop_sequence" if reply.stop else None
    return {"stop_reason": reason or "end_turn", "stop_sequence": reply.stop}


def _usage(reply: Reply) -> Json:
    return {"input_tokens": reply.prompt_tokens, "output_tokens": reply.completion_tokens}
