"""OpenAI's Responses."""

import time
from collections.abc import Iterator
from itertools import count
from typing import Any, Literal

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
from fsm_call.server.errors import ApiError, bad_field
from fsm_call.server.response_store import ResponseStore

_ECHOED = {"instructions", "max_output_tokens", "metadata", "parallel_tool_calls", "previous_response_id"}
_ECHOED |= {"temperature", "text", "tool_choice", "top_p", "truncation"}


class _Body(SampledBody):
    unsupported = {"background": (False,), "top_logprobs": (0,), "reasoning.effort": ("none", "minimal")}
    unsupported |= {"conversation": (), "prompt": (), "response_format": (), "n": (1,)}

    input: str | list[Json] = []
    instructions: str | None = None
    tools: list[Json] = []
    tool_choice: Any = "auto"
    parallel_tool_calls: bool = True
    max_output_tokens: Count | None = None
    text: Json = {"format": {"type": "text"}}
    previous_response_id: str | None = None
    stop: Stops = []
    store: bool = True
    truncation: Literal["auto", "disabled"] = "disabled"
    include: list[str] = []
    metadata: dict[str, str] = {}


class ModelResponse:
    def __init__(self, data: bytes, model: str, store: ResponseStore) -> None:
        body = _Body.read(data)
        if "message.output_text.logprobs" in body.include:
            raise bad_field("include", "this server gives no logprobs")
        earlier = store.get(key, "previous_response_id").messages if (key := body.previous_response_id) else []
        items = [{"role": "user", "content": body.input}] if isinstance(body.input, str) else body.input
        items = [
            store.item(own.get("id"), f"input.{number}") if _is_reference(own) else own
            for number, own in enumerate(items)
        ]
        self._messages = _extended(earlier, items)  # instructions are not carried over
        self._store = store if body.store else None
        self.is_streamed = body.stream
        self.chat = Chat(
            [{"role": "system", "content": body.instructions}] * bool(body.instructions) + self._messages,
            function_tools(body.tools, "function"),
            openai_choice(body.tool_choice, MOST_CALLS if body.parallel_tool_calls else 1),
            body.sampling,
            body.max_output_tokens,
            body.stop,
            format=format_of(body.text.get("format"), "text.format"),
            messages_field="input",
            may_truncate=body.truncation == "auto",
        )
        self._head = {"id": new_id("resp_"), "object": "response", "created_at": int(time.time()), "model": model}
        self._head |= body.model_dump(include=_ECHOED) | {"error": None, "incomplete_details": None, "output": []}
        self._head["tools"] = [
            {"type": "function", "parameters": None, "strict": True} | _flat(tool) for tool in body.tools
        ]
        self._message = {"type": "message", "id": new_id("msg_"), "role": "assistant"}
        self._in_text = {"item_id": self._message["id"], "output_index": 0, "content_index": 0}
        self._numbers, self._has_text = count(), False

    def whole(self, replies: list[Reply]) -> Json:
        (reply,), output = replies, list[Json]()
        status = _status(reply.truncated)
        if reply.text is not None:
            output.append(self._message | {"status": status, "content": [_part(reply.text)]})
        for call in reply.calls:
            item = {"type": "function_call", "id": new_id("fc_"), "call_id": new_id("call_"), "name": call.name}
            output.append(item | {"arguments": spell(call.parameters), "status": _status(call.truncated)})
        response = self._head | {"status": status, "output": output, "usage": _usage(reply)} | reply.doubts()
        response |= {"incomplete_details": {"reason": "max_output_tokens"}} if reply.truncated else {}
        if self._store:
            self._store.add(response, _extended(self._messages, output))
        return response

    def opening(self, prompt_tokens: int) -> Iterator[str]:
        for kind in ("created", "in_progress"):
            yield self._event(kind, response=self._head | {"status": "in_progress"})

    def piece(self, number: int, text: str) -> Iterator[str]:
        if not self._has_text:
            self._has_text, item = True, self._message | {"status": "in_progress", "content": []}
            yield self._event("output_item.added", output_index=0, item=item)
            yield self._event("content_part.added", **self._in_text, part=_part(""))
        yield self._event("output_text.delta", **self._in_text, delta=text, logprobs=[])

    def ending(self, replies: list[Reply]) -> Iterator[str]:
        response = self.whole(replies)
        for index, item in enumerate(response["output"]):
            if item["type"] == "message":
                yield from () if self._has_text else self.piece(0, "")
                yield self._event("output_text.done", **self._in_text, text=replies[0].text, logprobs=[])
                yield self._event("content_part.done", **self._in_text, part=item["content"][0])
            else:
                place, begun = (
                    {"item_id": item["id"], "output_index": index},
                    {"arguments": "", "status": "in_progress"},
                )
                yield self._event("output_item.added", output_index=index, item=item | begun)
                yield self._event("function_call_arguments.delta", **place, delta=item["arguments"])
                yield self._event(
                    "function_call_arguments.done", **place, name=item["name"], arguments=item["arguments"]
                )
            yield self._event("output_item.done", output_index=index, item=item)
        yield self._event(response["status"], response=response)

    def failure(self, error: ApiError) -> str:
        cause = {"code": "server_error" if error.status >= 500 else "invalid_prompt", "message": error.message}
        return self._event("failed", response=self._head | {"status": "failed", "error": cause})

    def _event(self, kind: str, **fields: Any) -> str:
        return event({"type": f"response.{kind}", "sequence_number": next(self._numbers), **fields})


def _extended(earlier: list[Message], items: list[Json]) -> list[Message]:
    """Calls are items of their own here, and join the assistant's message before them."""
    messages = list(earlier)
    for number, item in enumerate(items):
        kind, role, place = item.get("type") or "message", item.get("role"), f"input.{number}"
        if kind == "message" and role in ("system", "developer", "user", "assistant"):
            role = "system" if role == "developer" else role
            messages.append({"role": role, "content": text_of(item.get("content"), f"{place}.content")})
        elif kind == "function_call":
            call = past_call(item.get("call_id"), item.get("name"), item.get("arguments"), place)
            is_joined = messages and messages[-1]["role"] == "assistant"
            turn = messages.pop() if is_joined else {"role": "assistant", "content": ""}
            messages.append(turn | {"tool_calls": [*turn.get("tool_calls", ()), call]})
        elif kind == "function_call_output":
            text = text_of(item.get("output"), f"{place}.output")
            messages.append({"role": "tool", "content": text, "tool_call_id": str(item.get("call_id"))})
        elif kind != "reasoning":  # another model's thoughts
            raise bad_field(place, "expected a message with a role, a function_call or a function_call_output")
    return messages


def _is_reference(item: Json) -> bool:
    return item.get("type") == "item_reference" or item.keys() - {"type"} == {"id"} and not item.get("type")


def _flat(tool: Json) -> Json:
    return tool["function"] if isinstance(tool.get("function"), dict) else tool


def _status(is_cut: bool) -> str:
    return "incomplete" if is_cut else "completed"


def _part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}


def _usage(reply: Reply) -> Json:
    return {
        "input_tokens": reply.prompt_tokens,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": reply.completion_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": reply.prompt_tokens + reply.completion_tokens,
    }
