"""The library's way from prompts to calls."""

import logging
import os
import threading
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

from fsm_call import limits
from fsm_call.batch.examples import example_records, examples_of
from fsm_call.call import Call
from fsm_call.calling.decide import Outside
from fsm_call.calling.engine import Engine
from fsm_call.calling.loading import load_engine
from fsm_call.calling.request import Options, Request
from fsm_call.calling.tools import Tools
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import checked
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.functions.values import ValueForm, read_schema, schema_and_builder
from fsm_call.errors import InputError, OtherVocabulary, PromptError
from fsm_call.jsontext import spell
from fsm_call.judging.decision import Decision
from fsm_call.judging.policy import Thresholds
from fsm_call.judging.state import state_of
from fsm_call.notices import notice
from fsm_call.values.setting import Place

Now = datetime | str | None  # what dates are relative to; None is the clock

_turns: WeakKeyDictionary["Decoder", Any] = WeakKeyDictionary()
_forking = threading.local()


def _before_a_fork() -> None:
    """The child would inherit a decode half done, with its locks held by a thread that isn't there."""
    _forking.held = ExitStack()
    for turn in list(_turns.values()):
        _forking.held.enter_context(turn)


def _after_a_fork() -> None:
    _forking.held.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_a_fork, after_in_parent=_after_a_fork, after_in_child=_after_a_fork)


class Decoder:
    """A loaded model. `functions` is anything that `compile` takes, or an `Automaton`.

    A `context` is text or a JSON value that goes before the prompt, such as the open document.
    Calls from several threads take turns.
    """

    def __init__(
        self,
        model: Any = None,
        *,
        device: str | None = None,
        dtype: str | None = None,
        max_tokens: int = limits.DEFAULT_TOKENS,
        calibration: str | os.PathLike[str] | None = None,
        encoder: str | None = None,
        instructions: str | None = None,
        examples: str | os.PathLike[str] | Iterable[Any] | None = None,
        timezone: str | None = None,
        locale: str | None = None,
        fallback: str | None = None,
        fallback_model: str | None = None,
        log: str | os.PathLike[str] | None = None,
    ) -> None:
        """`model` is a hub name, a folder, one that `learn` wrote, or any object with the four methods of `llm_sdk`.

        `examples` is a path, or records such as `{"prompt": ..., "expected": {"name": ..., "parameters": ...}}`.
        For `extract`, `expected` is the value itself. `timezone` and `locale`, such as "Europe/Berlin" and "de_DE",
        say how to read dates and numbers; they default to the machine's.

        `decide` sends what it holds back to `fallback_model` at the address `fallback`, and appends to the file `log`.
        """
        if max_tokens < 1:
            raise InputError("max_tokens must be at least 1")
        self._place = Place(timezone, locale)
        self._place.at()  # a wrong zone or locale is refused before a model loads
        self._examples = None if examples is None else example_records(examples)
        options = device, dtype, calibration, encoder, instructions, (), None, Outside.of(fallback, fallback_model, log)
        self._engine = load_engine(model, *options)
        self._other_engine = None if model is not None else cache(lambda name: load_engine(name, *options))
        self._max_tokens = max_tokens
        _turns[self] = self._running = threading.RLock()

    def _prepare(self, functions: Any) -> tuple[Engine, Tools]:
        """With no model named, a compiled set gets its own: the default may have been another when it was made."""
        engine = self._engine
        try:
            tools = engine.tools(functions)
        except OtherVocabulary as error:
            if not (self._other_engine and error.model):
                raise
            engine = self._other_engine(error.model)
            notice(f"using {error.model}, which these functions were compiled for")
            tools = engine.tools(functions)
        engine.guidance.examples = self._example_calls
        return engine, tools

    @cached_property
    def _example_calls(self) -> tuple[Example, ...]:
        """They are read on first use, since only that tells whether they are calls or values."""
        return examples_of(self._examples) if self._examples else ()

    def _example_values(self, form: ValueForm, compiled: CompiledSet) -> Sequence[Example]:
        assert self._examples
        try:
            return checked(examples_of(self._examples, form), compiled)
        except InputError:
            with suppress(InputError):
                if any(call.parameters for example in self._example_calls for call in example.calls):
                    notice("the examples are calls, so they are not used to extract values")
                    return ()
            raise

    def _request(self, prompt: str, tools: Tools, context: Any = None, now: Now = None, **options: Any) -> Request:
        context = context if isinstance(context, str | None) else spell(context)
        return Request.of_prompt(
            prompt, tools, Options(max_tokens=self._max_tokens, **options), context, self._place.at(now)
        )

    def decode(self, functions: Any, prompt: str, context: Any = None, now: Now = None) -> Call:
        """The call for a prompt. There always is one; `decide` can also say that nothing fits."""
        return self.decode_calls(functions, prompt, 1, context, now)[0]

    def decode_many(self, functions: Any, prompts: Iterable[str], context: Any = None, now: Now = None) -> list[Call]:
        """The call for each prompt, in order. Much faster than one by one."""
        if isinstance(prompts, str):
            raise TypeError("decode_many takes a list of prompts; use decode for one")
        with self._running:
            (engine, tools), calls = self._prepare(functions), {}
            requests = (
                self._request(prompt, tools, context, now) for prompt in engine.read_ahead(prompts, lambda text: text)
            )
            for number, reply in engine.run(enumerate(map(engine.reply, requests))):
                if isinstance(reply, Exception):
                    raise PromptError(f"prompt {number + 1}: {reply}") if isinstance(reply, InputError) else reply
                calls[number] = reply.calls[0]
        return [calls[number] for number in range(len(calls))]

    def decode_calls(
        self, functions: Any, prompt: str, max_calls: int, context: Any = None, now: Now = None
    ) -> list[Call]:
        """One call or more, up to `max_calls`. The model decides when to stop."""
        if max_calls < 1:
            raise InputError("max_calls must be at least 1")
        with self._running:
            engine, tools = self._prepare(functions)
            request = self._request(prompt, tools, context, now, max_calls=max_calls)
            return engine.finish(engine.reply(request)).calls

    def extract(self, schema: Any, text: str, context: Any = None, now: Now = None) -> Any:
        """A value of a JSON Schema, or an instance of a pydantic model or another type, from the text."""
        schema, instance = schema_and_builder(schema)
        functions, form = read_schema(schema)
        with self._running:
            tools = self._engine.tools(functions)
            request = replace(self._request(text, tools, context, now), is_extraction=True)
            if self._examples:
                self._engine.guidance.teach(tools.compiled, partial(self._example_values, form, tools.compiled))
            (call,) = self._engine.finish(self._engine.reply(request)).calls
        if call.truncated:
            logging.getLogger(__name__).warning("the value was cut short by max_tokens, and closed by the shortest way")
        elif doubts := call.doubts_in_words():
            logging.getLogger(__name__).warning("extract: %s", doubts)
        return instance(form.value_of(call))

    def select_function(self, functions: Any, prompt: str) -> Any:
        """The definition, as it was given, of the function that `decode` would call."""
        with self._running:
            engine, tools = self._prepare(functions)
            name = engine.finish(engine.name(self._request(prompt, tools)))
        return tools.given.by_name[name].definition

    def decide(
        self,
        functions: Any,
        prompt: str,
        thresholds: Thresholds | None = None,
        *,
        context: Any = None,
        now: Now = None,
        previous: Any = None,
        confirm: bool = True,
    ) -> Decision:
        """Whether to call, to ask back, or to treat the prompt as no command.

        `previous` is the last decision, if the prompt may be the answer to it. Without `confirm`, a destructive call
        has the status `call` at once.
        """
        with self._running:
            engine, tools = self._prepare(functions)
            request = self._request(
                prompt, tools, context, now, thresholds=thresholds or Thresholds(), confirms=confirm
            )
            return engine.finish(engine.decide(replace(request, previous=state_of(previous))))
