"""How a model writes calls, read off an example that its own chat template renders."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

from fsm_call.decoding.syntax.notations import NOTATIONS, Notation, PythonCall
from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.template import Message, Template, TemplateError

OPENING = '{"name":'  # the start of every call, up to a place where tokenizers cut
_REQUEST, _REPLY, _DESCRIPTION = "probe request", "probe reply", "probe description"
_PYTHON_START, _PYTHON_END = "<|tool_call_start|>", "<|tool_call_end|>"
_NAMES = "probe_first", "probe_second"
_ARGUMENTS = {"probe_text": "é", "probe_list": [1, 2], "probe_flag": True}
_PARAMETERS = {
    "type": "object",
    "properties": {
        "probe_text": {"type": "string", "description": "Text."},
        "probe_list": {"type": "array", "items": {"type": "integer"}, "description": "A list."},
        "probe_flag": {"type": "boolean", "description": "A flag."},
    },
    "required": list(_ARGUMENTS),
}


@dataclass(frozen=True)
class CallFormat:
    """A turn is `lead`, ` "NAME", "KEY": {...}`, then `between` and that again, and at last `end`.

    With a `notation`, that stands for the JSON, and the other texts are in it.
    """

    lead: str
    between: str | None  # None if the template allows one call a turn
    end: str  # through the token that ends the turn
    key: str = "arguments"
    is_native: bool = False  # the template lists the tools; otherwise our instruction does
    withheld: str = ""  # the end of the template's generation prompt that a turn with calls doesn't have
    notation: Notation | None = None
    renders_calls: bool = True  # or else the template takes earlier calls as part of a message's text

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

    def body(self, name: str, arguments: Any) -> str:
        """A call between `lead` and the text after its arguments."""
        body = f' {spell(name)}, "{self.key}": {spell(arguments)}'
        if not self.notation:
            return body
        return self.notation.write(f"{OPENING}{body}".encode())[1].decode().removeprefix(_opened(self.notation))

    def describe(self) -> str:
        if not self.is_native:
            return "fsm-call's JSON instruction, since the chat template writes no calls in a known syntax"
        body = self.body("NAME", {"KEY": "VALUE"}).replace('{"KEY": "VALUE"}', "{...}")
        one = spell(self.lead + body + self.end).replace('\\"', '"')[1:-1]
        return f"the chat template's own{', one call a turn' * (self.between is None)}: {one}"


def _opened(notation: Notation) -> str:
    return notation.unmerged(notation.write(OPENING.encode())[1]).decode()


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


def read_format(template: Template, controls: Collection[str] = ()) -> CallFormat:
    """`controls` has the texts of the tokenizer's added tokens."""
    prompt, one, two = (_rendered(template, _NAMES[:count]) for count in range(3))
    if _DESCRIPTION not in prompt:
        return tagged_format(turn_end(template))
    formats = (_native_format(prompt, one, two, notation) for notation in (None, *NOTATIONS))
    if found := next(filter(None, formats), None):
        return found
    is_left_to_the_client = _NAMES[0] not in one.rpartition(_REQUEST)[2]  # as LFM2.5's smaller models do
    if is_left_to_the_client and _PYTHON_START in controls and _PYTHON_END in controls:
        end = f")]{_PYTHON_END}{turn_end(template)}"
        return CallFormat(f"{_PYTHON_START}[", "),", end, is_native=True, notation=PythonCall(), renders_calls=False)
    return tagged_format(turn_end(template))


def turn_end(template: Template) -> str:
    """What follows the text of a model's turn."""
    messages = [{"role": "user", "content": _REQUEST}, {"role": "assistant", "content": _REPLY}]
    try:
        return template.render(messages, ended=True).partition(_REPLY)[2].rstrip()
    except TemplateError:
        return ""


def _native_format(prompt: str, one: str, two: str, notation: Notation | None) -> CallFormat | None:
    """From the probe's request alone, with one call, and with two."""
    if not (alone := _call(_NAMES[0], notation).search(one := one.rpartition(_REQUEST)[2])):
        return None
    waiting, before = prompt.rpartition(_REQUEST)[2], one[: alone.start()]
    shared = len(commonprefix([waiting, before]))
    first, second = (_call(name, notation).search(two) for name in _NAMES)
    between = two[first.end() : second.start()] if first and second else None
    between = notation.unmerged(between.encode()).decode() if notation and between else between
    end, key = one[alone.end() :].rstrip(), "arguments" if notation else alone[1]
    return CallFormat(before[shared:], between, end, key, True, waiting[shared:], notation)


def _call(name: str, notation: Notation | None) -> re.Pattern[str]:
    if not notation:
        return re.compile(rf'(?<=":) "{name}", "(\w+)": {re.escape(spell(_ARGUMENTS))}')
    body = CallFormat("", None, "", notation=notation).body(name, _ARGUMENTS)
    return re.compile(f"(?<={re.escape(_opened(notation))}){re.escape(body)}(?={re.escape(notation.close.decode())})")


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
