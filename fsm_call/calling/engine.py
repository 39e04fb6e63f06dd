"""Gives each task the few objects that it needs, and sends each request to its task."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from fsm_call import limits
from fsm_call.calling.calibration import Calibration
from fsm_call.calling.calls import Caller
from fsm_call.calling.decide import Decider, Outside, Record
from fsm_call.calling.finding import Finder
from fsm_call.calling.focus import Focuser, ListingSize
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.learned import LearnedProposer
from fsm_call.calling.memory import Memory
from fsm_call.calling.opinions import UntaughtProposer
from fsm_call.calling.reply import Replier
from fsm_call.calling.request import Reply, Request
from fsm_call.calling.tools import Tools
from fsm_call.compiler.automaton import Automaton, CompiledSet
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.compiler.narrowing import outlined
from fsm_call.compiler.sets import compile_set, is_compiled, recipe_of
from fsm_call.compiler.tokens.vocabulary import Vocabulary, byte_vocabulary
from fsm_call.compiler.vocabularies import vocabulary_in
from fsm_call.decoding.constraint import Shortcuts
from fsm_call.decoding.penalties import Weights
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.encoder.similarity import Similarity
from fsm_call.judging.decision import Decision
from fsm_call.models.checkpoint.files import UNLIMITED
from fsm_call.models.lazy import deferred
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.prefixes import PrefixCache
from fsm_call.models.runtime.scheduler import Batching, Job, Scheduler
from fsm_call.models.runtime.sequence import CHUNK, Result, Work

if TYPE_CHECKING:
    from fsm_call.encoder.tagger.folder import LearnedModel

_KEPT_STATES = 2_000_000
_KEPT_SETS = 64
_READ_AHEAD = 32  # prompts
Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Tuning:
    """Each stage's constants, which benchmarks and tests vary."""

    batching: Batching = Batching()
    shortcuts: Shortcuts = Shortcuts()
    weights: Weights = Weights()
    listing: ListingSize = ListingSize()


class Engine:
    """The models and the stages around them. `tools` may be called from any thread, and the rest from one at a time."""

    def __init__(
        self,
        model: Model,
        calibration: Calibration,
        tuning: Tuning | None = None,
        instructions: str | None = None,
        examples: Sequence[Example] = (),
        learned: "LearnedModel | None" = None,
        is_lazy: bool = False,
        outside: Outside | None = None,
    ) -> None:
        """If it `is_lazy` or is `learned`, nothing of the language model is touched until a request needs it."""
        self.model, self.tuning, self.calibration = model, (tuning := tuning or Tuning()), calibration
        make: Callable[[Callable[[], Any]], Any] = deferred if learned or is_lazy else lambda maker: maker()
        self.codec: Codec = make(lambda: Codec(vocabulary_in(model.vocabulary_file), model.tokenizer, model.template))
        self.scheduler = Scheduler(model.runtime, PrefixCache(model.runtime, model.storage), tuning.batching)
        self.similarity = similarity = Similarity(calibration.encoder, calibration.is_scaled)
        self.guidance = guidance = Guidance(instructions, examples, similarity)
        focuser = Focuser(similarity, tuning.listing, self.codec, model)
        self.caller: Caller = make(
            lambda: Caller(model, self.codec, focuser, guidance, tuning.weights, tuning.shortcuts)
        )
        untaught = UntaughtProposer(self.caller, self.codec, similarity, guidance, calibration)
        self.learned = LearnedProposer(learned, self.caller, similarity) if learned else None
        memory = Memory(guidance, learned.precedents if learned else {})
        finder = Finder(untaught, self.learned, memory, guidance, calibration)
        self.decider = Decider(finder, guidance, calibration, outside or Outside())
        self._replier = Replier(self.caller, untaught, self.learned, memory, self.decider, guidance, self.codec, model)
        self._context = UNLIMITED if learned or is_lazy else model.runtime.context
        self._sets: OrderedDict[tuple[object, ...], CompiledSet] = OrderedDict()
        self._remembering = threading.Lock()

    def tools(
        self, functions: Any, is_recurring: bool = True, lenient: bool = False, depth: int = limits.NO_DEPTH
    ) -> Tools:
        """The tools for anything that `compile` takes. The sets that were used last stay compiled."""
        is_made = isinstance(functions, Automaton | CompiledSet)
        if not self.learned and (is_made or is_compiled(functions)):
            functions = known = compile_set(functions, self.codec.vocabulary)
        else:
            known = None
        given, lenient, depth = recipe_of(functions, lenient, depth)
        options: dict[str, Any] = {"lenient": lenient, "depth": depth}
        if not self.learned:
            whole = self._compiled(given, self.codec.vocabulary, is_recurring, known, **options)
            return Tools(given, whole, {}, lambda: whole, is_recurring)
        outline, lists = outlined(given)
        return Tools(
            given,
            self._compiled(outline, byte_vocabulary(), is_recurring, is_derived=is_made, **options),
            lists,
            cache(
                lambda: self._compiled(
                    given, self.codec.vocabulary, is_recurring and not lists, is_derived=True, **options
                )
            ),
            is_recurring,
        )

    def _compiled(
        self,
        given: FunctionSet,
        vocabulary: Vocabulary,
        is_cached: bool,
        known: CompiledSet | None = None,
        **options: Any,
    ) -> CompiledSet:
        key = (given.text, vocabulary, options["lenient"], options["depth"])
        compiled = self._sets.get(key) or known or compile_set(given, vocabulary, is_cached, **options)
        with self._remembering:
            self._sets[key] = compiled
            self._sets.move_to_end(key)
            while len(self._sets) > _KEPT_SETS or (
                len(self._sets) > 1 and sum(len(kept.tables.states) for kept in self._sets.values()) > _KEPT_STATES
            ):
                self._sets.popitem(last=False)
        return compiled

    def read_ahead(self, entries: Iterable[Entry], prompt_of: Callable[[Entry], object]) -> Iterator[Entry]:
        """The same entries. A tagger gets their prompts in batches, just before they are asked for."""
        waiting = iter(entries)
        while batch := list(islice(waiting, _READ_AHEAD if self.learned else 1)):
            if self.learned:
                self.learned.model.tagger.read_ahead(text for text in map(prompt_of, batch) if isinstance(text, str))
            yield from batch

    def reply(self, request: Request) -> Work[Reply]:
        """Calls or text, as the request's `tool_choice` has it."""
        request.check(self._context)
        return (yield from self._replier.reply(request))

    def name(self, request: Request) -> Work[str]:
        """The name of the function that `reply` would call first."""
        request.check(self._context)
        taggings = self.learned.tag_each(request) if self.learned else []
        return (
            taggings[0].proposal.name
            if taggings
            else (yield from (yield from self.caller.begin(request)).writer.name())
        )

    def decide(self, request: Request, record: Record | None = None) -> Work[Decision]:
        request.check(self._context)
        return (yield from self.decider.decide(request, record))

    def prefill(self, request: Request, step: int = CHUNK) -> Iterator[None]:
        """Compute the listings that requests like this one will need, with a pause after each `step` tokens."""
        for listing, is_recurring in self.caller.listings_for(request):
            yield from self.scheduler.prefixes.prepare(listing, is_recurring, step)

    def run(self, works: Iterable[tuple[Any, Work[Any]]]) -> Iterator[tuple[Any, Any]]:
        """Run some works in shared batches, and yield each one's key with its result or its error, as they finish."""
        for job in self.scheduler.run(Job(work, key) for key, work in works):
            yield job.key, job.result

    def finish(self, work: Work[Result]) -> Result:
        result: Result
        ((_, result),) = self.run([(None, work)])
        if isinstance(result, Exception):
            raise result
        return result
