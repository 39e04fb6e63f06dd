"""Ask a model behind an OpenAI-compatible endpoint for calls. The teacher and the fallback both do."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from fsm_call.call import Call
from fsm_call.compiler.functions.model import Function
from fsm_call.errors import InputError

TASK = "Call the function that the user asks for, with only the values that they give. Call none if none fits."


class BadReply(Exception):
    """A reply that is neither a call nor a plain refusal to call."""


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class _ToolCall(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


def check_address(url: str, option: str) -> None:
    if not re.fullmatch(r"https?://\S+", url):
        raise InputError(f"{option}: {url} is no address such as http://localhost:8000/v1")


def _choice(body: bytes) -> _Choice:
    try:
        return _Completion.model_validate_json(body).choices[0]
    except ValidationError:
        raise BadReply("its reply is cut, or is no chat completion") from None


def text_in(body: bytes) -> str:
    """A reply's text, without the model's thoughts."""
    return (_choice(body).message.content or "").rpartition("</think>")[2].partition("<think>")[0].strip()


class RemoteTools:
    """Functions under names that every endpoint takes: at most 64 letters, digits, hyphens and underscores."""

    def __init__(self, functions: Sequence[Function]) -> None:
        self._functions, own = dict[str, Function](), {function.name for function in functions}
        for number, function in enumerate(functions):
            name = re.sub(r"[^A-Za-z0-9_-]", "_", function.name)[:64]
            is_taken = name in self._functions or (name != function.name and name in own)
            self._functions[f"{name[:56]}_{number}" if is_taken else name] = function

    @property
    def definitions(self) -> list[dict[str, Any]]:
        return [{"type": "function", "function": f.as_tool() | {"name": name}} for name, f in self._functions.items()]

    def calls_in(self, body: bytes) -> list[Call]:
        """None at all only if the model finished, and chose to answer in words."""
        choice, text = _choice(body), text_in(body)
        if choice.finish_reason in ("length", "content_filter") or choice.message.refusal:
            raise BadReply(f"its reply was {'cut short' if choice.finish_reason == 'length' else 'refused'}")
        written = [call.function for call in choice.message.tool_calls or ()]
        if not written and (not text or re.search(r'"name"\s*:|<tool_call|<function', text) or self._is_code(text)):
            raise BadReply("it wrote its call as text" if text else "its reply is empty")
        return list(map(self._call, written))

    def _is_code(self, text: str) -> bool:
        return any(re.search(rf"\b{re.escape(name)}[({{]", text) for name in self._functions)

    def _call(self, written: _Function) -> Call:
        if written.name not in self._functions:
            raise BadReply(f"it called {written.name}, which is no function")
        try:
            given = json.loads(written.arguments or "{}") if isinstance(written.arguments, str) else written.arguments
            return Call(self._functions[written.name].name, {**(given or {})})
        except (ValueError, TypeError):
            raise BadReply("its arguments are no JSON object") from None
