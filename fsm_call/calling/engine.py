"""Gives each task the few objects that it needs, and sends each request to its task."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from fsm_call import limits
from fsm_call.calling.calibration import Calibration
from fsm_call.calling.calls import Caller
from fsm_call.calling.decide import Decider
from fsm_call.calling.decision import Decision
from fsm_call.calling.dialogue import Dialogue
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.learned import LearnedProposer
from fsm_call.calling.reply import Replier
from fsm_call.calling.request import Reply, Request, Tools
from fsm_call.calling.shortlist import Shortlister, ShortlistSize
from fsm_call.compiler.automaton import Automaton, CompiledSet
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.compiler.functions.read import read_functions
from fsm_call.compiler.narrowing import outlined
from fsm_call.compiler.sets import compile_set, is_compiled
from fsm_call.compiler.vocabularies import vocabulary_in
from fsm_call.decoding.dfa_constraint import Shortcuts
from fsm_call.decoding.penalties import Weights
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.encoder.similarity import Similarity
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.prefixes import PrefixCache
from fsm_call.models.runtime.scheduler import Batching, Job, Scheduler
from fsm_call.models.runtime.sequence import Result, Work

if TYPE_CHECKING:
    from fsm_call.encoder.tagger.folder import LearnedModel

_KEPT_STATES = 2_000_000
_KEPT_SETS = 64


@dataclass(frozen=True)
class Tuning:
    """Each stage's constants, which benchmarks and tests vary."""

    batching: Batching = Batching()
    shortcuts: Shortcuts = Shortcuts()
    weights: Weights = Weights()
    shortlist: ShortlistSize = ShortlistSize()


class Engine:
    """`tools` may be called from any thread; the rest from one at a time."""

    def __init__(
        self,
        model: Model,
        calibration: Calibration,
        tuning: Tuning | None = None,
        instructions: str | None = None,
        examples: Sequence[Example] = (),
        learned: "LearnedModel | None" = None,
    ) -> None:
        self.model, self.tuning = model, (tuning := tuning or Tuning())
        self.codec = Codec(vocabulary_in(model.vocabulary_file), model.tokenizer, model.template)
        self.scheduler = Scheduler(model.runtime, PrefixCache(model.runtime, model.storage), tuning.batching)
        self.similarity = similarity = Similarity(calibration.encoder, calibration.is_scaled)
        self.guidance = Guidance(instructions, examples, similarity)
        self.caller = Caller(
            model,
            self.codec,
            Shortlister(similarity, tuning.shortlist, calibration.function, self.codec, model),
            self.guidance,
            tuning.weights,
            tuning.shortcuts,
        )
        self.decider = Decider(self.caller, self.codec, similarity, self.guidance, calibration, model)
        self.learned = LearnedProposer(learned, self.caller, similarity) if learned else None
        self._dialogue = Dialogue(self.caller, self.decider, self.learned, similarity)
        self._replier = Replier(
            self.caller, self.decider, self.learned, self._dialogue, self.guidance, self.codec, model.template
        )
        self._sets: OrderedDict[tuple[str, bool, int], CompiledSet] = OrderedDict()
        self._remembering = threading.Lock()

    def tools(
        self, functions: Any, is_recurring: bool = True, lenient: bool = False, depth: int = limits.NO_DEPTH
    ) -> Tools:
        """`functions` is anything that `compile` takes. The sets that were used last stay compiled."""
        if isinstance(functions, Automaton | CompiledSet) or is_compiled(functions):
            compiled = compile_set(functions, self.codec.vocabulary)
            given, lenient, depth = compiled.functions, compiled.stored.lenient, compiled.stored.depth
        else:
            given, compiled = read_functions(functions, keep_going=lenient), None
        outline, lists = outlined(given) if self.learned else (given, {})
        whole = cache(partial(self._compiled, given, compiled, is_recurring and not lists, lenient, depth))
        return Tools(
            given,
            self._compiled(outline, None, is_recurring, lenient, depth) if lists else whole(),
            lists,
            whole,
            is_recurring,
        )

    def _compiled(
        self, given: FunctionSet, known: CompiledSet | None, is_cached: bool, lenient: bool, depth: int
    ) -> CompiledSet:
        key = (given.text, lenient, depth)
        compiled = (
            self._sets.get(key)
            or known
            or compile_set(given, self.codec.vocabulary, is_cached, lenient=lenient, depth=depth)
        )
        with self._remembering:
            self._sets[key] = compiled
            self._sets.move_to_end(key)
            while len(self._sets) > _KEPT_SETS or (
                len(self._sets) > 1 and sum(len(kept.tables.states) for kept in self._sets.values()) > _KEPT_STATES
            ):
                self._sets.popitem(last=False)
        return compiled

    def reply(self, request: Request) -> Work[Reply]:
        """Calls or text, as the request's `tool_choice` has it."""
        request.check(self.model.runtime.context)
        if request.previous and (decision := (yield from self._dialogue.decide(request))).call:
            if not decision.missing:
                return Reply(calls=[decision.call, *decision.further])
            return (yield from self._dialogue.completed_by_guesses(request, decision.call))
        return (yield from self._replier.reply(request))

    def name(self, request: Request) -> Work[str]:
        """Of the function that `reply` would call first."""
        request.check(self.model.runtime.context)
        taggings = self.learned.tag_each(request) if self.learned else []
        return (
            taggings[0].proposal.name
            if taggings
            else (yield from (yield from self.caller.begin(request)).writer.name())
        )

    def decide(self, request: Request) -> Work[Decision]:
        request.check(self.model.runtime.context)
        return (yield from self._dialogue.decide(request))

    def run(self, works: Iterable[tuple[Any, Work[Any]]]) -> Iterator[tuple[Any, Any]]:
        """In shared batches. Gives each key with its result or its error, as they finish."""
        for job in self.scheduler.run(Job(work, key) for key, work in works):
            yield job.key, job.result

    def finish(self, work: Work[Result]) -> Result:
        result: Result
        ((_, result),) = self.run([(None, work)])
        if isinstance(result, Exception):
            raise result
        return result
