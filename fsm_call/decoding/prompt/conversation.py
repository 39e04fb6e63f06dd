"""A conversation as text, in a form that the model's template accepts."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from fsm_call.decoding.prompt.formats import CallFormat, call_id, tagged_format
from fsm_call.errors import PromptError
from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.template import Message, Template, TemplateError, Tool


def tool_instruction(tools: Sequence[Tool]) -> str:
    """Qwen3's tool format, for templates that have none in JSON."""
    lines = "".join(f"\n{spell(tool)}" for tool in tools)
    return (
        "# Tools\n\nYou may call one or more functions to assist with the user query.\n\n"
        f"You are provided with function signatures within <tools></tools> XML tags:\n<tools>{lines}\n</tools>\n\n"
        "For each function call, return a json object with function name and arguments within "
        '<tool_call></tool_call> XML tags:\n<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n'
        "</tool_call>"
    )


def render_native(template: Template, form: CallFormat, messages: Sequence[Message], tools: Sequence[Tool]) -> str:
    """With the template's own roles. If it refuses them, or loses the system message, they become plain turns."""
    if not form.renders_calls:
        messages = [_as_text(message, form) if message.get("tool_calls") else message for message in messages]
    with suppress(TemplateError):
        text = template.render(_numbered(messages), tools)
        if all(m["content"].strip() in text for m in messages if m["role"] == "system"):
            return text
    return render_plain(template, messages, tools=tools, form=form)


def render_plain(
    template: Template,
    messages: Sequence[Message],
    instruction: str = "",
    tools: Sequence[Tool] | None = None,
    form: CallFormat | None = None,
) -> str:
    """With only the roles that every template knows, taking turns, and with calls and their results as text."""
    system = "\n\n".join(filter(None, [*(m["content"] for m in messages if m["role"] == "system"), instruction]))
    turns = _alternating([_as_text(message, form) for message in messages if message["role"] != "system"])
    with suppress(TemplateError):  # some templates refuse a system message, and some drop it
        text = template.render([{"role": "system", "content": system}, *turns] if system else turns, tools)
        if system.strip() in text:
            return text
    opening = [{"role": "user", "content": system}] if system or turns[0]["role"] != "user" else []
    try:
        return template.render(_alternating([*opening, *turns]), tools)
    except TemplateError as error:
        raise PromptError(f"the model's chat template refuses these messages: {error}") from None


def without_calls(messages: Sequence[Message]) -> list[Message]:
    """For a reply in text. Each result says what it is of, and no markup is left for the model to copy."""
    plain, called = [], dict[str | None, Any]()
    for message in _numbered(messages):
        called |= {call["id"]: call["function"] for call in message.get("tool_calls") or ()}
        if function := message["role"] == "tool" and called.get(message.get("tool_call_id")):
            heading = f"Result of {function['name']} with {spell(function['arguments'])}:"
            plain.append({"role": "user", "content": f"{heading}\n{message['content']}"})
        elif message["content"] or not message.get("tool_calls"):
            plain.append({"role": message["role"], "content": message["content"]})
    if messages[-1]["role"] == "tool":  # or a small model takes the result for a question that it can't answer
        asked = next(message["content"] for message in reversed(messages) if message["role"] == "user")
        plain.append({"role": "user", "content": f"Using this result, answer: {asked}"})
    return plain


def instructions_first(messages: Sequence[Message]) -> Sequence[Message]:
    """If a system message comes last, where the turn to answer must stand, they all become one at the start."""
    if not messages or messages[-1]["role"] != "system":
        return messages
    system = "\n\n".join(message["content"] for message in messages if message["role"] == "system")
    return [{"role": "system", "content": system}, *(message for message in messages if message["role"] != "system")]


def in_call_order(messages: Sequence[Message]) -> list[Message]:
    """Most templates leave ids out, so a result must stand where its call does."""
    ordered: list[Message] = []
    for is_result, group in groupby(messages, key=lambda message: message["role"] == "tool"):
        run, calls = list(group), ordered[-1].get("tool_calls", ()) if ordered else ()
        places = {call.get("id"): place for place, call in enumerate(calls)}
        if is_result and all(result.get("tool_call_id") in places for result in run):
            run.sort(key=lambda result: places[result.get("tool_call_id")])
        elif (
            is_result
            and len(places) > 1
            and (strays := {result.get("tool_call_id") for result in run} - {*places, None})
        ):
            raise PromptError(f"the result with the id {strays.pop()!r:.80} answers none of the calls before it")
        ordered += run
    return ordered


def _numbered(messages: Sequence[Message]) -> list[Message]:
    """Clients' ids become ones that every template takes. A result without an id answers the oldest open call."""
    numbered, unanswered, count = [], deque[tuple[str | None, str]](), 0
    for message in messages:
        if given := message.get("tool_calls"):
            calls = [{**call, "id": call_id(count + index)} for index, call in enumerate(given)]
            unanswered = deque((old.get("id"), new["id"]) for old, new in zip(given, calls, strict=True))
            message, count = {**message, "tool_calls": calls}, count + len(calls)
        elif message["role"] == "tool" and unanswered:
            pair = next((pair for pair in unanswered if pair[0] == message.get("tool_call_id")), unanswered[0])
            unanswered.remove(pair)
            message = {**message, "tool_call_id": pair[1]}
        numbered.append(message)
    return numbered


def _as_text(message: Message, form: CallFormat | None) -> Message:
    if message["role"] == "tool":
        return {"role": "user", "content": f"Result of the call:\n{message['content']}"}
    known, calls = form or tagged_format(), [call["function"] for call in message.get("tool_calls") or ()]
    bodies = [known.body(call["name"], call["arguments"]) for call in calls]
    if known.notation and bodies:  # the template ends the turn
        texts = [known.lead + (known.between or "").join(bodies) + known.end[: known.end.rindex("<")]]
    else:
        texts = [known.lead + body + ("}" if form else known.end) for body in bodies]
    return {"role": message["role"], "content": "\n".join(filter(None, [message["content"], *texts]))}


def _alternating(turns: list[Message]) -> list[Message]:
    merged: list[Message] = []
    for turn in turns:
        if merged and merged[-1]["role"] == turn["role"]:
            turn = {**turn, "content": f"{merged.pop()['content']}\n\n{turn['content']}"}
        merged.append(turn)
    return merged
