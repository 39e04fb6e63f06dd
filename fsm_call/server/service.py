"""From a request's body to the work that answers it. Compiling happens here, off the model's thread."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

from fsm_call.batch.answers import Settings
from fsm_call.decisions.decision import Thresholds
from fsm_call.engine.assembly import Tuning
from fsm_call.errors import InputError
from fsm_call.functions.model import FunctionSet
from fsm_call.functions.read import read_functions
from fsm_call.runtime.scheduler import Batching, Job
from fsm_call.server.chat_requests import ApiError, ChatRequest, DecideRequest
from fsm_call.tasks.request import Options, Request, Tools


class Service:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._thresholds = settings.thresholds or Thresholds()
        self.engine = settings.engine(Tuning(Batching(prefill_in_steps=True)))
        self._warm_up()

    def _warm_up(self) -> None:
        """Load the kernels now, and not under the first client. A learned folder's model stays lazy."""
        if self.engine.taught:
            self.engine.tools(list(self.engine.taught.lesson.functions.values())).compiled.accepts("{")
            return
        tools = self.engine.tools([{"name": "ready", "parameters": {"text": {"type": "string"}}}])
        request = Request.of_prompt("ready", tools, Options(max_tokens=24))
        self.engine.finish(self.engine.reply(request))

    def _read(self, tools: Any) -> FunctionSet:
        try:
            return read_functions(tools, "tools")
        except InputError as error:
            raise ApiError(400, str(error), "tools") from None

    def _compile(self, functions: FunctionSet) -> Tools:
        try:
            tools = self.engine.tools(functions, False, self._settings.lenient, self._settings.depth)
        except InputError as error:
            raise ApiError(400, str(error), "tools") from None
        assert tools.compiled.signatures  # working them out may be as slow as compiling
        return tools

    def decide(self, body: DecideRequest) -> Job:
        options = Options(max_tokens=self._settings.max_tokens, thresholds=self._thresholds)
        request = Request.of_prompt(body.prompt, self._compile(self._read(body.tools)), options, body.context)
        return Job(self.engine.decide(request))

    def chat(self, body: ChatRequest, emit: Callable[[str], None]) -> Job:
        messages = [message.plain() for message in body.messages]
        if messages[-1]["role"] not in ("user", "tool") or all(message["role"] != "user" for message in messages):
            raise ApiError(
                400, "messages: there must be a user message, and the last must be a user's or a tool's", "messages"
            )
        functions = self._read(body.tools).by_name if body.tools else {}
        mode, names = body.choice(list(functions))
        if mode == "auto":
            # Each function is offered until it has been called for this request, so that an agent's loop ends.
            turn = takewhile(lambda message: message["role"] != "user", reversed(messages))
            called = {call["function"]["name"] for message in turn for call in message.get("tool_calls", ())}
            names = [name for name in names if name not in called]
        budget = body.max_completion_tokens or body.max_tokens
        options = Options(
            mode, body.max_calls, budget or self._settings.max_tokens, bool(budget), self._thresholds, emit
        )
        offered = FunctionSet(functions=tuple(functions[name] for name in names), source="tools")
        tools = self._compile(offered) if names and mode != "none" else None
        return Job(self.engine.reply(Request(messages, tools, options)))
