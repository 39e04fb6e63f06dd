"""A checkpoint's messages to text, by its chat template, in the Jinja dialect that transformers defines."""

import json
import logging
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NoReturn, Protocol

import jinja2.ext
import jinja2.sandbox

from fsm_call.errors import ModelError
from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.checkpoint.tokenizer import special_tokens

Message = dict[str, Any]
Tool = dict[str, Any]


class TemplateError(Exception):
    """The template refuses these messages."""


class Template(Protocol):
    def render(self, messages: Sequence[Message], tools: Sequence[Tool] | None = None, *, ended: bool = False) -> str:
        """The text up to the model's next turn, with thinking off; or if `ended`, the messages alone."""


class ChatML:
    """For a model that has no template."""

    def render(self, messages: Sequence[Message], tools: Sequence[Tool] | None = None, *, ended: bool = False) -> str:
        turns = (f"<|im_start|>{message['role']}\n{message['content']}<|im_end|>\n" for message in messages)
        return "".join(turns) + ("" if ended else "<|im_start|>assistant\n")


class JinjaTemplate:
    def __init__(self, source: str, tokens: Mapping[str, str], source_for_tools: str | None = None) -> None:
        environment = jinja2.sandbox.ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=[jinja2.ext.loopcontrols, _Generation]
        )
        environment.filters["tojson"] = _to_json
        environment.globals.update(tokens, raise_exception=_refuse, strftime_now=_now)
        self._plain = environment.from_string(source)
        self._for_tools = environment.from_string(source_for_tools) if source_for_tools else self._plain

    def render(self, messages: Sequence[Message], tools: Sequence[Tool] | None = None, *, ended: bool = False) -> str:
        options = {"documents": None, "add_generation_prompt": not ended, "enable_thinking": False}
        try:
            return (self._for_tools if tools else self._plain).render(messages=messages, tools=tools, **options)
        except Exception as error:  # a template is a program, and may raise anything
            raise TemplateError(str(error)) from None


def load_template(checkpoint: Checkpoint) -> Template:
    settings = checkpoint.settings("tokenizer_config.json") | checkpoint.settings("chat_template.json")
    inline = settings.get("chat_template")
    sources = (
        {entry["name"]: entry["template"] for entry in inline} if isinstance(inline, list) else {"default": inline}
    )
    files = {"default": "chat_template.jinja", "tool_use": "additional_chat_templates/tool_use.jinja"}
    sources |= {name: checkpoint.text(file) for name, file in files.items() if checkpoint.has(file)}
    if not (source := sources.get("default")):
        logging.getLogger(__name__).warning("%s: has no chat template, so it gets plain ChatML", checkpoint.name)
        return ChatML()
    try:
        return JinjaTemplate(source, special_tokens(checkpoint), sources.get("tool_use"))
    except jinja2.TemplateSyntaxError as error:
        raise ModelError(f"{checkpoint.name}: the chat template, line {error.lineno}: {error.message}") from None


class _Generation(jinja2.ext.Extension):
    """`{% generation %}` marks text for training, and changes nothing in it."""

    tags = {"generation"}

    def parse(self, parser: Any) -> Any:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _to_json(value: Any, ensure_ascii: bool = False, indent: int | None = None, **options: Any) -> str:
    """Jinja's own escapes HTML and sorts keys."""
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, **options)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


def _now(form: str) -> str:
    return datetime.now().strftime(form)
