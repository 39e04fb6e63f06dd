"""The text around a request, in the form that suits the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fsm_call.decode.language import SLOT, Language, Message
from fsm_call.jsontext import spell

Tool = dict[str, Any]
OPENING = '{"name":'  # the start of every call, up to a place where tokenizers cut


class Wrapping(NamedTuple):
    """What the model writes before a call, between two, and after the last."""

    lead: str
    between: str
    end: str


_TAGGED = Wrapping("<tool_call>\n", "\n</tool_call>\n<tool_call>\n", "\n</tool_call>")
_LISTED = Wrapping("<tool_call>\n[", ", ", "]")  # models without a tool format go on more readily in a list


def has_tool_format(language: Language) -> bool:
    """Whether the chat template lists tools itself, and asks for calls that look like Qwen's."""
    probe = {"type": "function", "function": {"name": SLOT, "description": "", "parameters": {"type": "object"}}}
    try:
        text = language.render([{"role": "user", "content": "?"}], [probe])
    except Exception:  # a template may raise anything on tools that it doesn't expect
        return False
    return SLOT in text and "<tool_call>" in text and OPENING in text


def system_message(tools: Sequence[Tool]) -> str:
    """Qwen3's tool format, for templates that have none."""
    lines = "".join(f"\n{spell({'type': 'function', 'function': tool})}" for tool in tools)
    return (
        "# Tools\n\nYou may call one or more functions to assist with the user query.\n\n"
        f"You are provided with function signatures within <tools></tools> XML tags:\n<tools>{lines}\n</tools>\n\n"
        "For each function call, return a json object with function name and arguments within "
        '<tool_call></tool_call> XML tags:\n<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n'
        "</tool_call>"
    )


@dataclass(frozen=True)
class Frame:
    """A prompt with a hole for the request."""

    language: Language
    prefix: tuple[int, ...]  # the tokens before the hole
    wrapping: Wrapping
    stop: int | None  # the token that ends the model's turn
    _seam: str  # the last line before the hole
    _seam_tokens: list[int]
    _after: str

    def request_tokens(self, request: str) -> list[int]:
        """From the end of the prefix to the end of the call's opening."""
        text = self.language.shield(request) + self._after + self.wrapping.lead + OPENING
        joined, count = self.language.encode(self._seam + text), len(self._seam_tokens)
        return joined[count:] if joined[:count] == self._seam_tokens else self.language.encode(text)


def make_frame(
    language: Language, is_native: bool, tools: Sequence[Tool], several: bool = False, history: Sequence[Message] = ()
) -> Frame:
    """`history` holds the OpenAI-style messages up to the request's, whose content becomes the hole."""
    wrapping = _LISTED if several and not is_native else _TAGGED
    tools = language.shield(list(tools))
    *earlier, last = language.shield(list(history)) or [{"role": "user"}]
    messages = [*earlier, {**last, "content": SLOT}]
    if is_native:
        text = language.render(messages, [{"type": "function", "function": tool} for tool in tools])
    else:
        text = render_plain(language, messages, system_message(tools))
    before, _, after = text.rpartition(SLOT)
    seam = before[before.rstrip("\n").rfind("\n") + 1 :]
    stop = next((token for token in language.encode(after) if not language.vocabulary.text([token])), None)
    return Frame(language, tuple(language.encode(before)), wrapping, stop, seam, language.encode(seam), after)


def render_plain(language: Language, messages: list[Message], instruction: str = "") -> str:
    """Render with only the roles that every template knows, and with calls and their results as text."""
    system = "\n\n".join(filter(None, [*(m["content"] for m in messages if m["role"] == "system"), instruction]))
    turns: list[Message] = []
    for message in messages:
        role, content = message["role"], message["content"]
        if calls := message.get("tool_calls"):
            texts = [_call_text(call["function"]) for call in calls]
            content = "\n".join(filter(None, [content, _TAGGED.lead + _TAGGED.between.join(texts) + _TAGGED.end]))
        elif role == "tool":
            role, content = "user", f"Result of the call:\n{content}"
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += f"\n\n{content}"
        elif role != "system":
            turns.append({"role": role, "content": content})
    if not system:
        return language.render(turns)
    try:
        return language.render([{"role": "system", "content": system}, *turns])
    except Exception:  # some templates refuse a system message
        return language.render([{**turns[0], "content": f"{system}\n\n{turns[0]['content']}"}, *turns[1:]])


def _call_text(function: dict[str, Any]) -> str:
    return spell({"name": function["name"], "arguments": function["arguments"]})
