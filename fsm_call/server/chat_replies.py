"""A reply in OpenAI's shapes, whole or as a stream."""

import json
import secrets
import time
from collections.abc import Iterator
from typing import Any

from fsm_call.jsontext import spell
from fsm_call.tasks.reply import Reply


def event(data: Any) -> str:
    return f"data: {json.dumps(data)}\n\n"


class Completion:
    def __init__(self, model: str, include_usage: bool) -> None:
        self._head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": model}
        self._include_usage = include_usage

    def whole(self, reply: Reply) -> dict[str, Any]:
        message = {
            "role": "assistant",
            "content": reply.text,
            **({"tool_calls": _tool_calls(reply)} if reply.calls else {}),
        }
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(reply), "logprobs": None}
        return {**self._head, "object": "chat.completion", "choices": [choice], "usage": _usage(reply)}

    def piece(self, delta: dict[str, Any], finish_reason: str | None = None) -> str:
        return self._chunk([{"index": 0, "delta": delta, "finish_reason": finish_reason}], None)

    def ending(self, reply: Reply) -> Iterator[str]:
        """Calls are sent whole: closing one within its budget may take tokens back."""
        for index, call in enumerate(_tool_calls(reply)):
            yield self.piece({"tool_calls": [{"index": index, **call}]})
        yield self.piece({}, _finish_reason(reply))
        if self._include_usage:
            yield self._chunk([], _usage(reply))
        yield "data: [DONE]\n\n"

    def _chunk(self, choices: list[Any], usage: dict[str, int] | None) -> str:
        counts = {"usage": usage} if self._include_usage else {}
        return event({**self._head, "object": "chat.completion.chunk", "choices": choices, **counts})


def _tool_calls(reply: Reply) -> list[dict[str, Any]]:
    functions = [{"name": call.name, "arguments": spell(call.parameters)} for call in reply.calls]
    return [{"id": f"call_{secrets.token_hex(12)}", "type": "function", "function": function} for function in functions]


def _finish_reason(reply: Reply) -> str:
    return "length" if reply.truncated else "tool_calls" if reply.calls else "stop"


def _usage(reply: Reply) -> dict[str, int]:
    counts = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.completion_tokens}
    return {**counts, "total_tokens": sum(counts.values())}
