"""From a request to the work that answers it. Compiling happens here, off the model's thread."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import Any

from fsm_call.batch.answers import Settings
from fsm_call.decode.deciding import gather, weigh
from fsm_call.decode.pipeline import Task
from fsm_call.decode.replying import Reply, wants_call, with_calls, with_text
from fsm_call.decode.results import Decision, Thresholds
from fsm_call.decode.scheduler import Job
from fsm_call.decode.tape import Work
from fsm_call.errors import InputError
from fsm_call.functions.model import FunctionSet
from fsm_call.functions.read import read_functions
from fsm_call.integrations.server.schema import ApiError, ChatRequest, DecideRequest


class Service:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._thresholds = settings.thresholds or Thresholds()
        self._decoder = settings.decoder()
        self.pipeline = self._decoder._pipeline
        self.pipeline.prefill_in_turns = True
        # Loads the encoder and the kernels now, and not under the first client.
        self._decoder.decide(
            [{"name": "ready", "parameters": {"text": {"type": "string"}}}], "ready", Thresholds(0, 0, 0, 0)
        )

    def _read(self, tools: Any) -> FunctionSet:
        try:
            return read_functions(tools, "tools")
        except InputError as error:
            raise ApiError(400, str(error), "tools") from None

    def _task(self, functions: FunctionSet) -> Task:
        try:
            task = self._decoder._task(functions, False, self._settings.lenient, self._settings.depth)
        except InputError as error:
            raise ApiError(400, str(error), "tools") from None
        for name in functions.by_name:  # finishing a call needs its tree, which may be as slow as compiling
            task.automaton._tree(name)
        return task

    def decide(self, request: DecideRequest) -> Job:
        task = self._task(self._read(request.tools)).about(request.prompt)

        def work(job: Job) -> Work[Decision]:
            evidence = yield from gather(self.pipeline, job, task, self._thresholds)
            return weigh(evidence, self.pipeline.calibration, self._thresholds)

        return Job(work)

    def chat(self, request: ChatRequest, emit: Callable[[str], None]) -> Job:
        messages = [message.plain() for message in request.messages]
        if messages[-1]["role"] not in ("user", "tool") or all(message["role"] != "user" for message in messages):
            raise ApiError(
                400, "messages: there must be a user message, and the last must be a user's or a tool's", "messages"
            )
        functions = self._read(request.tools).by_name if request.tools else {}
        mode, names = request.choice(list(functions))
        if mode == "auto":
            # Each function is offered until it has been called for this request, so that an agent's loop ends.
            turn = takewhile(lambda message: message["role"] != "user", reversed(messages))
            called = {call["function"]["name"] for message in turn for call in message.get("tool_calls", ())}
            names = [name for name in names if name not in called]
        budget = request.max_completion_tokens or request.max_tokens or self._settings.max_tokens
        task = None
        if names and mode != "none":
            task = self._task(FunctionSet(functions=tuple(functions[name] for name in names), source="tools"))
            task = replace(task.about(messages[-1]["content"], request.max_calls), max_tokens=budget, history=messages)
            task = replace(task, is_budget_shared=bool(request.max_completion_tokens or request.max_tokens))

        def work(job: Job) -> Work[Reply]:
            if task and (mode == "required" or wants_call(self.pipeline, task, self._thresholds)):
                return (yield from with_calls(self.pipeline, job, task))
            return (yield from with_text(self.pipeline, job, messages, budget, emit))

        return Job(work)
