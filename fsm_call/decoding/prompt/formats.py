"""How a model writes calls, read off an example that its own chat template renders."""

import re
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.template import Message, Template, TemplateError

OPENING = '{"name":'  # the start of every call, up to a place where tokenizers cut
_REQUEST, _REPLY, _DESCRIPTION = "probe request", "probe reply", "probe description"
_NAMES = "probe_first", "probe_second"
_ARGUMENTS = {"probe_text": "é", "probe_list": [1, 2]}
_PARAMETERS = {
    "type": "object",
    "properties": {
        "probe_text": {"type": "string", "description": "Text."},
        "probe_list": {"type": "array", "items": {"type": "integer"}, "description": "A list."},
    },
    "required": list(_ARGUMENTS),
}


@dataclass(frozen=True)
class CallFormat:
    """A turn is `lead`, ` "NAME", "KEY": {...}`, then `between` and that again, and at last `end`."""

    lead: str
    between: str | None  # None if the template allows one call a turn
    end: str  # through the token that ends the turn
    key: str = "arguments"
    is_native: bool = False  # the template lists the tools; otherwise our instruction does
    withheld: str = ""  # the end of the template's generation prompt that a turn with calls doesn't have

    @property
    def chooses_itself(self) -> bool:
        """Whether the model's turn starts alike for text and for a call, so that it can be left to choose."""
        return self.is_native and not self.withheld

    def after_call(self, number: int) -> tuple[str | None, str]:
        """`between` and `end` after this call of a turn, counting from 0, since they may hold its id."""
        between = self.between and self.between.replace(call_id(1), call_id(number + 1), 1)
        return between and between.replace(call_id(0), call_id(number), 1), self.end.replace(
            call_id(0), call_id(number)
        )

    def describe(self) -> str:
        if not self.is_native:
            return "fsm-call's JSON instruction, since the chat template writes no JSON calls"
        one = spell(f'{self.lead} "NAME", "{self.key}": {{...}}{self.end}').replace('\\"', '"')[1:-1]
        return f"the chat template's own{', one call a turn' * (self.between is None)}: {one}"


def call_id(number: int) -> str:
    """Nine letters and digits, as the strictest templates demand."""
    return f"call{number:05}"


def tagged_format(turn_end: str = "") -> CallFormat:
    """Qwen's, which our instruction asks for."""
    return CallFormat(
        f"<tool_call>\n{OPENING}", f"}}\n</tool_call>\n<tool_call>\n{OPENING}", f"}}\n</tool_call>{turn_end}"
    )


# Models without a tool format go on more readily in a list.
LISTED = CallFormat(f"<tool_call>\n[{OPENING}", f"}}, {OPENING}", "}]")


def read_format(template: Template) -> CallFormat:
    return _native_format(template) or tagged_format(turn_end(template))


def turn_end(template: Template) -> str:
    """What follows the text of a model's turn."""
    messages = [{"role": "user", "content": _REQUEST}, {"role": "assistant", "content": _REPLY}]
    try:
        return template.render(messages, ended=True).partition(_REPLY)[2].rstrip()
    except TemplateError:
        return ""


def _native_format(template: Template) -> CallFormat | None:
    prompt, one, two = (_rendered(template, _NAMES[:count]) for count in range(3))
    if _DESCRIPTION not in prompt or not (alone := _call(_NAMES[0]).search(one := one.rpartition(_REQUEST)[2])):
        return None
    waiting, before = prompt.rpartition(_REQUEST)[2], one[: alone.start()]
    shared = len(commonprefix([waiting, before]))
    first, second = (_call(name).search(two) for name in _NAMES)
    between = two[first.end() : second.start()] if first and second else None
    return CallFormat(before[shared:], between, one[alone.end() :].rstrip(), alone[1], True, waiting[shared:])


def _call(name: str) -> re.Pattern[str]:
    return re.compile(rf'(?<=":) "{name}", "(\w+)": {re.escape(spell(_ARGUMENTS))}')


def _rendered(template: Template, called: tuple[str, ...]) -> str:
    """A request, and a turn with these calls if there are any. Empty if the template refuses."""
    functions = [{"name": name, "description": _DESCRIPTION, "parameters": _PARAMETERS} for name in _NAMES]
    calls: list[dict[str, Any]] = [
        {"id": call_id(number), "type": "function", "function": {"name": name, "arguments": _ARGUMENTS}}
        for number, name in enumerate(called)
    ]
    messages: list[Message] = [{"role": "user", "content": _REQUEST}]
    messages += [{"role": "assistant", "content": "", "tool_calls": calls}] if calls else []
    try:
        return template.render(messages, [{"type": "function", "function": f} for f in functions], ended=bool(calls))
    except TemplateError:
        return ""
