"""The work for one prompt, from its functions to its calls."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from fsm_call.automaton import Automaton
from fsm_call.checkpoint.template import Message
from fsm_call.compiler import compile, with_key
from fsm_call.decode.affinity import Affinity
from fsm_call.decode.calibration import Calibration
from fsm_call.decode.drafts import Drafter
from fsm_call.decode.finishing import to_call, without_guesses
from fsm_call.decode.fit import Fit, Fitter
from fsm_call.decode.formats import CallFormat
from fsm_call.decode.grammar import Grammar
from fsm_call.decode.mentions import Mentions, parameters_of
from fsm_call.decode.models import Model
from fsm_call.decode.picking import Picker
from fsm_call.decode.prefixes import Prefixes
from fsm_call.decode.prompt import Prompter
from fsm_call.decode.results import Call
from fsm_call.decode.scheduler import Job, Scheduler
from fsm_call.decode.tape import Tape, Turn, Work
from fsm_call.decode.tuning import Tuning
from fsm_call.decode.values import Request
from fsm_call.decode.writing import Trace, Writer, Written
from fsm_call.errors import PromptError
from fsm_call.functions.model import FunctionSet
from fsm_call.notices import notice

_SMALLEST_CALL = 16  # tokens of context that a prompt must leave
_PREFILL_STEP = 256


@dataclass(frozen=True)
class Task:
    automaton: Automaton
    functions: FunctionSet  # as this caller gave them: equal sets share an automaton, but not their callables
    prompt: str
    max_tokens: int
    max_calls: int = 1
    lasting: bool = True  # the functions are likely to be used again by a later command
    history: Sequence[Message] = ()  # a conversation, whose last message holds the prompt
    is_budget_shared: bool = False  # `max_tokens` is for all the calls, and not for each

    def about(self, prompt: str, max_calls: int = 1) -> "Task":
        return replace(self, prompt=prompt, max_calls=max_calls)

    @property
    def request(self) -> str:
        """What the user asked last."""
        return next((str(m["content"]) for m in reversed(self.history) if m["role"] == "user"), self.prompt)


class Menu:
    """A function set as one model sees it."""

    def __init__(self, pipeline: "Pipeline", automaton: Automaton, several: bool) -> None:
        language = pipeline.model.language
        self.prompter = Prompter(language, [function.as_tool() for function in automaton._functions.functions], several)
        self.grammar = Grammar(
            with_key(automaton, language.format.key), language, self.prompter.format, pipeline.tuning
        )
        self.affinity = Affinity(pipeline.model.language, pipeline.model.embed, automaton._functions.functions)
        self.parameters = cache(lambda name: parameters_of(automaton._functions.by_name[json.loads(b'"%b"' % name)]))


@dataclass
class Seat:
    """A prompt that is under way."""

    task: Task
    format: CallFormat
    request: Request
    mentions: Mentions
    writer: Writer
    context: int

    def room(self) -> int:
        return self.context - self.writer.tape.shared - self.writer.tape.length

    def budget(self) -> int:
        tape = self.writer.tape
        return min(self.task.max_tokens - (tape.length - tape.given) * self.task.is_budget_shared, self.room())


class Pipeline:
    def __init__(self, model: Model, tuning: Tuning, calibration: Calibration) -> None:
        self.model = model
        self.calibration = calibration
        self.fitter = Fitter(calibration.encoder)
        self.tuning = tuning
        self.scheduler = Scheduler(model.engine, tuning)
        self.prefixes = Prefixes(model.engine, model.identity)
        self.menu = lru_cache(maxsize=32)(lambda automaton, several: Menu(self, automaton, several))
        self.subset = lru_cache(maxsize=32)(self._subset)
        self.prefill_in_turns = False  # so that a long function list does not stall the jobs under way
        self._prefilling: Job | None = None
        self.trace: Trace | None = None

    def open_tape(self, job: Job, prefix: tuple[int, ...], own: list[int], lasting: bool) -> Work[Tape]:
        if len(prefix) + len(own) + _SMALLEST_CALL > self.model.context:
            raise PromptError(
                f"the prompt and the functions take {len(prefix) + len(own):,} tokens, "
                f"and the limit of the model's context is {self.model.context:,}"
            )
        if not self.tuning.shared_prefix:
            prefix, own = (), [*prefix, *own]
        while self.prefill_in_turns and self.model.engine.packs and self.prefixes.lacks(prefix) > _PREFILL_STEP:
            # One long prefix at a time: several half-built ones would evict each other.
            if not self._prefilling or self._prefilling.done or self._prefilling.tapes or self._prefilling is job:
                self._prefilling = job
                self.prefixes.approach(prefix, _PREFILL_STEP)
            yield Turn(len(own), None)
        tape = Tape(self.model.engine, self.prefixes.get(prefix, lasting) if prefix else None, len(prefix), own)
        job.tapes.append(tape)
        return tape

    def check(self, prompt: Any) -> None:
        if not isinstance(prompt, str):
            raise PromptError(f"the prompt must be text, not {type(prompt).__name__}")
        if not prompt.strip():
            raise PromptError("the prompt is empty")
        if len(prompt) > 32 * self.model.context:  # not worth tokenising
            raise PromptError(
                f"the prompt is longer than the limit of the model's context, {self.model.context:,} tokens"
            )
        try:
            prompt.encode()
        except UnicodeEncodeError:
            raise PromptError("the prompt has a lone surrogate, which is not text") from None

    def fit(self, task: Task) -> Fit:
        return self.fitter.fit(task.functions, task.request)

    def _subset(self, automaton: Automaton, names: tuple[str, ...]) -> Automaton:
        functions, options = automaton._functions, automaton._compiled
        kept = FunctionSet(functions=tuple(functions.by_name[name] for name in names), source=functions.source)
        return compile(kept, automaton._vocabulary, False, lenient=options.lenient, depth=options.depth)

    def _shortlisted(self, task: Task, fit: Fit | None) -> Task:
        functions, room = task.functions.functions, min(self.tuning.listing_tokens, self.model.context // 2)
        if (
            len(functions) <= self.tuning.shortlist
            or len(self.menu(task.automaton, task.max_calls > 1).prompter.prefix) <= room
        ):
            return task
        best = (-(fit or self.fit(task)).cosines).argsort(kind="stable")[: self.tuning.shortlist]
        names = tuple(functions[index].name for index in sorted(best))
        return replace(task, automaton=self.subset(task.automaton, names), lasting=False)

    def seat(self, job: Job, task: Task, fit: Fit | None = None) -> Work[Seat]:
        self.check(task.request)
        task = self._shortlisted(task, fit)
        language, menu = self.model.language, self.menu(task.automaton, task.max_calls > 1)
        messages = task.history or [{"role": "user", "content": task.prompt}]
        said = "\n".join(m["content"] for m in messages if m["role"] in ("user", "tool"))
        tape = yield from self.open_tape(job, *menu.prompter.prompt(messages), task.lasting and len(messages) == 1)
        if task.max_calls > 1 and menu.prompter.format.between is None:
            notice("this model's chat template allows one call a turn")
        request, affinity = Request(said), menu.affinity.of(said)
        mentions = Mentions(menu.parameters, request)
        picker = Picker(language.vocabulary.tokens, request, affinity, mentions, self.tuning)
        writer = Writer(tape, menu.grammar, picker, Drafter(menu.grammar, request, affinity), self.trace)
        return Seat(
            replace(task, automaton=menu.grammar.automaton),
            menu.prompter.format,
            request,
            mentions,
            writer,
            self.model.context,
        )

    def name(self, job: Job, task: Task) -> Work[str]:
        writer = (yield from self.seat(job, task)).writer
        written = yield from writer.call(writer.grammar.first_move, budget=0)  # the name is never cut short
        return str(json.loads(written.text)["name"])

    def calls(self, job: Job, task: Task) -> Work[list[Call]]:
        seat = yield from self.seat(job, task)
        calls: list[Call] = []
        while True:
            written = yield from seat.writer.call(seat.writer.grammar.first_move, seat.budget())
            call = to_call(seat.task.automaton, self.tidy(seat, written), written.last is None, task.functions.by_name)
            if call in calls:  # a model that starts over goes round until the limit
                return calls
            calls.append(call)
            if written.last is None or len(calls) == task.max_calls or seat.room() < 2 * _SMALLEST_CALL:
                return calls
            if not (yield from seat.writer.goes_on(seat.format, len(calls) - 1, written.last)):
                return calls

    def tidy(self, seat: Seat, written: Written) -> bytes:
        return without_guesses(seat.task.automaton, written, seat.request, seat.mentions, self.tuning)
