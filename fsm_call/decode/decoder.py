"""The library's way from prompts to calls."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from fsm_call import limits
from fsm_call.automaton import Automaton
from fsm_call.compiler import compile, is_compiled
from fsm_call.decode.calibration import load_calibration
from fsm_call.decode.deciding import gather, weigh
from fsm_call.decode.models import open_model
from fsm_call.decode.pipeline import Pipeline, Task
from fsm_call.decode.results import Call, Decision, Thresholds
from fsm_call.decode.scheduler import Job
from fsm_call.decode.tape import Work
from fsm_call.decode.tuning import Tuning
from fsm_call.errors import InputError, PromptError
from fsm_call.functions.read import read_functions

_KEPT_STATES = 2_000_000
_KEPT_AUTOMATA = 64


class Decoder:
    """A loaded model. `functions` is anything that `compile` takes, or an `Automaton`.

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
    ) -> None:
        """`model` is a hub name, a folder, or any object with the four methods of `llm_sdk`."""
        if max_tokens < 1:
            raise InputError("max_tokens must be at least 1")
        weights = load_calibration(calibration)
        weights = weights.model_copy(update={"encoder": encoder}) if encoder else weights
        self._pipeline = Pipeline(open_model(model, device, dtype), Tuning(), weights)
        self._max_tokens = max_tokens
        self._automata: OrderedDict[tuple[str, bool, int], Automaton] = OrderedDict()
        self._running = threading.RLock()
        self._remembering = threading.Lock()

    def decode(self, functions: Any, prompt: str) -> Call:
        """The call for a prompt. There always is one; `decide` can also say that nothing fits."""
        return self.decode_calls(functions, prompt, 1)[0]

    def decode_many(self, functions: Any, prompts: Iterable[str]) -> list[Call]:
        """The call for each prompt, in order. Much faster than one by one."""
        if isinstance(prompts, str):
            raise TypeError("decode_many takes a list of prompts; use decode for one")
        task, calls = self._task(functions), {}
        jobs = (
            (number, partial(self._pipeline.calls, task=task.about(prompt))) for number, prompt in enumerate(prompts)
        )
        with self._running:
            for number, result in self._finished(jobs):
                if isinstance(result, InputError):
                    raise PromptError(f"prompt {number + 1}: {result}")
                calls[number] = result[0]
        return [calls[number] for number in range(len(calls))]

    def decode_calls(self, functions: Any, prompt: str, max_calls: int) -> list[Call]:
        """One call or more, up to `max_calls`. The model decides when to stop."""
        if max_calls < 1:
            raise InputError("max_calls must be at least 1")
        calls: list[Call] = self._one(
            partial(self._pipeline.calls, task=self._task(functions).about(prompt, max_calls))
        )
        return calls

    def select_function(self, functions: Any, prompt: str) -> Any:
        """The definition, as it was given, of the function that `decode` would call."""
        task = self._task(functions).about(prompt)
        return task.functions.by_name[self._one(partial(self._pipeline.name, task=task))].definition

    def decide(self, functions: Any, prompt: str, thresholds: Thresholds | None = None) -> Decision:
        """Whether to call, to ask back, or to treat the prompt as no command."""
        task, thresholds = self._task(functions).about(prompt), thresholds or Thresholds()
        evidence = self._one(partial(gather, self._pipeline, task=task, thresholds=thresholds))
        return weigh(evidence, self._pipeline.calibration, thresholds)

    def _task(
        self, functions: Any, lasting: bool = True, lenient: bool = False, depth: int = limits.DEFAULT_DEPTH
    ) -> Task:
        vocabulary, automaton = self._pipeline.model.language.vocabulary, None
        if isinstance(functions, Automaton) or is_compiled(functions):
            automaton = compile(functions, vocabulary)
            given, lenient, depth = automaton._functions, automaton._compiled.lenient, automaton._compiled.depth
        else:
            given = read_functions(functions)
        key = (given.text, lenient, depth)
        automaton = (
            self._automata.get(key) or automaton or compile(given, vocabulary, lasting, lenient=lenient, depth=depth)
        )
        with self._remembering:
            self._automata[key] = automaton
            self._automata.move_to_end(key)
            while len(self._automata) > _KEPT_AUTOMATA or (
                len(self._automata) > 1
                and sum(len(kept._tables.states) for kept in self._automata.values()) > _KEPT_STATES
            ):
                self._automata.popitem(last=False)
        return Task(automaton, given, "", self._max_tokens, lasting=lasting)

    def _finished(self, works: Iterable[tuple[Any, Callable[[Job], Work[Any]]]]) -> Iterator[tuple[Any, Any]]:
        """Each key with its result or its InputError, as they finish."""
        for job in self._pipeline.scheduler.run(Job(work, key) for key, work in works):
            yield job.key, job.result

    def _one(self, work: Callable[[Job], Work[Any]]) -> Any:
        with self._running:
            ((_, result),) = self._finished([(None, work)])
        if isinstance(result, InputError):
            raise result
        return result
