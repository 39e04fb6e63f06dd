"""A request as tokens: a prefix that other requests share, and the rest."""

from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from fsm_call.checkpoint.template import Message, Template, Tool
from fsm_call.prompt.codec import SLOT, Codec
from fsm_call.prompt.conversation import render_native, render_plain, tool_instruction
from fsm_call.prompt.formats import LISTED, CallFormat


class Prompt(NamedTuple):
    prefix: tuple[int, ...]  # all that comes before the last message
    rest: list[int]  # through the opening of the first call


class Prompter:
    """Writes the prompts for one list of functions."""

    def __init__(
        self, codec: Codec, template: Template, form: CallFormat, tools: Sequence[Tool], several: bool = False
    ) -> None:
        self._codec = codec
        self._template = template
        self.format = LISTED if several and not form.is_native else form
        self._tools = [{"type": "function", "function": tool} for tool in codec.shield(list(tools))]
        self._instruction = "" if self.format.is_native else tool_instruction(self._tools)
        self._split = lru_cache(maxsize=4)(self._split_off_seam)
        self._listing = self._before_last([{"role": "user"}])

    @property
    def prefix(self) -> tuple[int, ...]:
        """That of a request with no other messages."""
        return self._split(self._listing)[0]

    def prompt(self, messages: Sequence[Message]) -> Prompt:
        messages = self._codec.shield(list(messages))
        text = self._render(messages).removesuffix(self.format.withheld) + self.format.lead
        before = self._listing
        if len(messages) > 1 or not text.startswith(before):  # a template may also write today's date
            before = commonprefix([self._before_last(messages), text])
        prefix, seam, seam_tokens = self._split(before)
        joined = self._codec.encode(seam + text[len(before) :])
        if joined[: len(seam_tokens)] == seam_tokens:
            return Prompt(prefix, joined[len(seam_tokens) :])
        return Prompt(prefix, self._codec.encode(text[len(before) :]))

    def _render(self, messages: Sequence[Message]) -> str:
        if self.format.is_native:
            return render_native(self._template, self.format, messages, self._tools)
        return render_plain(self._template, messages, self._instruction)

    def _before_last(self, messages: Sequence[Message]) -> str:
        return self._render([*messages[:-1], {**messages[-1], "content": SLOT}]).rpartition(SLOT)[0]

    def _split_off_seam(self, text: str) -> tuple[tuple[int, ...], str, list[int]]:
        """The last line is tokenised again with what follows, so that the request is cut as in the whole text."""
        seam = text[text.rstrip("\n").rfind("\n") + 1 :]
        return tuple(self._codec.encode(text)), seam, self._codec.encode(seam)
