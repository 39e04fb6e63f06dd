"""What every protocol's request becomes, and the parts that their translations share."""

import json
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from fsm_call import jsontext, limits
from fsm_call.calling.request import Reply
from fsm_call.decoding.sampling import Sampling
from fsm_call.models.checkpoint.template import Message
from fsm_call.server.errors import ApiError, bad_field

MOST_CALLS = 8
Json = dict[str, Any]


class ToolChoice(NamedTuple):
    mode: Literal["none", "auto", "required"]
    names: list[str] | None = None  # that it applies to; by default, all
    most_calls: int = MOST_CALLS


class Format(NamedTuple):
    field: str  # for messages
    schema: Any


@dataclass(frozen=True)
class Chat:
    messages: list[Message]
    tools: list[Json]
    tool_choice: ToolChoice
    sampling: Sampling
    max_tokens: int | None = None  # with 0, the prompt is only read
    stop: Sequence[str] = ()
    format: Format | None = None
    replies: int = 1
    messages_field: str = "messages"  # for errors
    may_truncate: bool = False  # the oldest turns are dropped if they don't fit


class Exchange(Protocol):
    """One request in one protocol. A stream is `opening`, each `piece`, and `ending` or `failure`."""

    chat: Chat
    is_streamed: bool

    def whole(self, replies: list[Reply]) -> Json: ...

    def opening(self, prompt_tokens: int) -> Iterator[str]: ...

    def piece(self, number: int, text: str) -> Iterator[str]: ...

    def ending(self, replies: list[Reply]) -> Iterator[str]:
        """Calls are sent whole: closing one within its budget may take tokens back."""

    def failure(self, error: ApiError) -> str: ...


def event(data: Json, is_named: bool = True) -> str:
    return (f"event: {data['type']}\n" if is_named else "") + f"data: {json.dumps(data)}\n\n"


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(12)


def text_of(content: Any, place: str) -> str:
    """A string, or a list of parts that are all text."""
    if not isinstance(content, list):
        content = [{"type": "text", "text": "" if content is None else content}]
    texts = []
    for part in content:
        kind = part.get("type") if isinstance(part, dict) else None
        if kind not in ("text", "input_text", "output_text", "refusal"):
            raise bad_field(place, f"this server only takes text, not a part of type {json.dumps(kind)[:40]}")
        if not isinstance(text := part.get("refusal" if kind == "refusal" else "text"), str):
            raise bad_field(place, "expected text")
        texts.append(text)
    return "\n".join(texts)


def past_call(call_id: Any, name: Any, arguments: Any, place: str) -> Json:
    """Arguments that are no JSON, or that a template couldn't show, stay text."""
    if not (isinstance(name, str) and isinstance(call_id, str | None)):
        raise bad_field(place, "a call needs a name and an id that are strings")
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(arguments or "{}")
            arguments = value if jsontext.is_plain(value, limits.JSON_NESTING) else arguments
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments or {}}}


def function_tools(tools: list[Json], kind: str) -> list[Json]:
    """The others are tools that a hosted service would run itself."""
    if other := next((tool for tool in tools if tool.get("type") not in (None, kind)), None):
        raise bad_field(
            "tools", f"this server only calls functions, not a tool of type {json.dumps(other['type'])[:40]}"
        )
    return tools


def openai_choice(given: Any, most_calls: int) -> ToolChoice:
    """Chat completions nest what Responses spells flat."""
    mode: Any = given or "auto"
    names = None
    try:
        if isinstance(given, dict) and given["type"] == "function":
            return ToolChoice("required", [given.get("function", given)["name"]], 1)
        if isinstance(given, dict) and given["type"] == "allowed_tools":
            allowed = given.get("allowed_tools", given)
            mode, names = allowed["mode"], [tool.get("function", tool)["name"] for tool in allowed["tools"]]
    except (AttributeError, KeyError, TypeError):
        mode = None
    if mode not in ("none", "auto", "required"):
        raise bad_field("tool_choice", "expected none, auto, required, a function or allowed_tools")
    return ToolChoice(mode, names, most_calls)


def format_of(given: Any, field: str) -> Format | None:
    if given is None or (kind := given.get("type") if isinstance(given, dict) else None) == "text":
        return None
    if kind not in ("json_object", "json_schema") or not isinstance(holder := given.get("json_schema", given), dict):
        raise bad_field(field, "expected the type text, json_object or json_schema")
    if (schema := holder.get("schema", {"type": "object"} if kind == "json_object" else None)) is None:
        raise bad_field(field, 'json_schema needs a "schema"')
    words = {"title": holder.get("name"), "description": holder.get("description")}
    return Format(field, {k: v for k, v in words.items() if v} | schema if isinstance(schema, dict) else schema)
