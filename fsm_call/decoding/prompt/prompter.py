"""A request as tokens: a prefix that other requests share, and the rest."""

from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from fsm_call.decoding.prompt.codec import SLOT, Codec
from fsm_call.decoding.prompt.conversation import render_native, render_plain, tool_instruction, without_calls
from fsm_call.decoding.prompt.formats import LISTED, CallFormat
from fsm_call.models.checkpoint.template import Message, Template, Tool


class Prompt(NamedTuple):
    prefix: tuple[int, ...]  # what other requests may start with too
    rest: list[int]  # through the opening of the first call, if one must come


class Prompter:
    """Writes the prompts for one list of functions."""

    def __init__(
        self, codec: Codec, template: Template, form: CallFormat, tools: Sequence[Tool], several: bool = False
    ) -> None:
        self._codec = codec
        self._template = template
        self.format = LISTED if several and not form.is_native else form
        self._tools = [{"type": "function", "function": tool} for tool in codec.shield(list(tools))]
        self._instruction = "" if self.format.is_native or not tools else tool_instruction(self._tools)
        self._split = lru_cache(maxsize=4)(self._split_off_seam)
        self._listing = self._before_last([{"role": "user"}])
        self._latest: tuple[Sequence[Message], str] = [], self._listing

    @property
    def prefix(self) -> tuple[int, ...]:
        """That of a request with no other messages."""
        return self._split(self._listing)[0]

    def prefix_after(self, instructions: Sequence[Message]) -> tuple[int, ...]:
        """That of a request with only these system messages before it."""
        if not instructions:
            return self.prefix
        return self.prompt([*instructions, {"role": "user", "content": ""}]).prefix

    def prompt(self, messages: Sequence[Message], shared: int | None = None, opens_call: bool = True) -> Prompt:
        """The prefix holds `shared` of the messages; by default, all but the last."""
        messages = self._codec.shield(list(messages))
        text = self._render(messages)
        text = text.removesuffix(self.format.withheld) + self.format.lead if opens_call else text
        earlier = messages[: len(messages) - 1 if shared is None else shared]
        if earlier != self._latest[0] or not text.startswith(self._latest[1]):  # a template may write today's date
            self._latest = earlier, self._before_last(messages[: len(earlier) + 1])
        before = self._latest[1] if text.startswith(self._latest[1]) else commonprefix([self._latest[1], text])
        prefix, seam, seam_tokens = self._split(before)
        joined = self._codec.encode(seam + text[len(before) :])
        if joined[: len(seam_tokens)] == seam_tokens:
            return Prompt(prefix, joined[len(seam_tokens) :])
        return Prompt(prefix, self._codec.encode(text[len(before) :]))

    def _render(self, messages: Sequence[Message]) -> str:
        if not self._tools:
            return render_plain(self._template, without_calls(messages))
        if self.format.is_native:
            return render_native(self._template, self.format, messages, self._tools)
        return render_plain(self._template, messages, self._instruction)

    def _before_last(self, messages: Sequence[Message]) -> str:
        return self._render([*messages[:-1], {**messages[-1], "content": SLOT}]).rpartition(SLOT)[0]

    def _split_off_seam(self, text: str) -> tuple[tuple[int, ...], str, list[int]]:
        """The last line is tokenised again with what follows, so that the request is cut as in the whole text."""
        seam = text[text.rstrip("\n").rfind("\n") + 1 :]
        return tuple(self._codec.encode(text)), seam, self._codec.encode(seam)
