"""OpenAI's chat completions."""

import time
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from fsm_call.calling.request import Reply
from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.template import Message
from fsm_call.server.bodies import Count, SampledBody, Stops
from fsm_call.server.chat import (
    MOST_CALLS,
    Chat,
    Json,
    event,
    format_of,
    function_tools,
    new_id,
    openai_choice,
    past_call,
    text_of,
)
from fsm_call.server.errors import ApiError


class _ToolCall(BaseModel):
    id: str | int | None = None
    function: Json


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: Any = None
    tool_calls: list[_ToolCall] | None = None
    tool_call_id: str | int | None = None

    def plain(self, place: str) -> Message:
        role = "system" if self.role == "developer" else self.role
        message: Message = {"role": role, "content": text_of(self.content, f"{place}.content")}
        if self.tool_calls:
            message["tool_calls"] = [
                past_call(call.id and str(call.id), call.function.get("name"), call.function.get("arguments"), place)
                for call in self.tool_calls
            ]
        return message | ({"tool_call_id": str(self.tool_call_id)} if self.tool_call_id else {})


class _Body(SampledBody):
    unsupported = {
        "logprobs": (False,),
        "top_logprobs": (0,),
        "logit_bias": ({},),
        "reasoning_effort": ("none", "minimal"),
        "chat_template_kwargs.enable_thinking": (False,),
        "modalities": (["text"],),
        "functions": ([],),
        "function_call": ("none", "auto"),
        "min_p": (0,),
        **dict.fromkeys(("repetition_penalty", "repeat_penalty"), (1,)),
        **dict.fromkeys(("audio", "web_search_options"), ()),
        # Other servers' ways to constrain a reply.
        **dict.fromkeys(("grammar", "json_schema", "format", "structured_outputs"), ()),
        **dict.fromkeys((f"guided_{kind}" for kind in ("json", "regex", "choice", "grammar")), ()),
    }

    messages: Annotated[list[_Message], Field(min_length=1)]
    tools: list[Json] = []
    tool_choice: Any = None
    parallel_tool_calls: bool = True
    stream_options: Json = {}
    max_tokens: Count | None = None
    max_completion_tokens: Count | None = None
    n: Annotated[int, Field(ge=1, le=128)] = 1
    stop: Annotated[str, Field(max_length=1000)] | Stops = []
    response_format: Any = None


class ChatCompletion:
    def __init__(self, data: bytes, model: str) -> None:
        body = _Body.read(data)
        self.is_streamed = body.stream
        self.chat = Chat(
            [message.plain(f"messages.{number}") for number, message in enumerate(body.messages)],
            function_tools(body.tools, "function"),
            openai_choice(body.tool_choice, MOST_CALLS if body.parallel_tool_calls else 1),
            body.sampling,
            body.max_completion_tokens or body.max_tokens,
            [body.stop] if isinstance(body.stop, str) else body.stop,
            format_of(body.response_format, "response_format"),
            body.n,
        )
        self._head = {"id": new_id("chatcmpl-"), "created": int(time.time()), "model": model}
        self._includes_usage = bool(body.stream_options.get("include_usage"))

    def whole(self, replies: list[Reply]) -> Json:
        choices = []
        for number, reply in enumerate(replies):
            message = {"role": "assistant", "content": reply.text} | (
                {"tool_calls": _calls(reply)} if reply.calls else {}
            )
            ending = {"finish_reason": _reason(reply), "logprobs": None, **reply.doubts()}
            choices.append({"index": number, "message": message, **ending})
        return self._head | {"object": "chat.completion", "choices": choices, "usage": _usage(replies)}

    def opening(self, prompt_tokens: int) -> Iterator[str]:
        return (self._delta(number, {"role": "assistant", "content": None}) for number in range(self.chat.replies))

    def piece(self, number: int, text: str) -> Iterator[str]:
        yield self._delta(number, {"content": text})

    def ending(self, replies: list[Reply]) -> Iterator[str]:
        for number, reply in enumerate(replies):
            yield from self.piece(number, "") if reply.text == "" else ()
            for index, call in enumerate(_calls(reply)):
                yield self._delta(number, {"tool_calls": [{"index": index, **call}]})
            yield self._delta(number, {}, _reason(reply), **reply.doubts())
        if self._includes_usage:
            yield self._chunk([], _usage(replies))
        yield "data: [DONE]\n\n"

    def failure(self, error: ApiError) -> str:
        return event(error.for_openai(), is_named=False)

    def _delta(self, number: int, delta: Json, finish_reason: str | None = None, **more: Any) -> str:
        return self._chunk([{"index": number, "delta": delta, "finish_reason": finish_reason, **more}], None)

    def _chunk(self, choices: list[Json], usage: Json | None) -> str:
        counts = {"usage": usage} if self._includes_usage else {}
        return event({**self._head, "object": "chat.completion.chunk", "choices": choices, **counts}, is_named=False)


def _calls(reply: Reply) -> list[Json]:
    functions = [{"name": call.name, "arguments": spell(call.parameters)} for call in reply.calls]
    return [{"id": new_id("call_"), "type": "function", "function": function} for function in functions]


def _reason(reply: Reply) -> str:
    return "length" if reply.truncated else "tool_calls" if reply.calls else "stop"


def _usage(replies: list[Reply]) -> Json:
    read, written = replies[0].prompt_tokens, sum(reply.completion_tokens for reply in replies)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
