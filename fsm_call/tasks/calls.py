"""From a request to its calls."""

from collections.abc import Callable
from functools import lru_cache

from fsm_call.automaton import CompiledSet
from fsm_call.evidence.continuations import Continuations
from fsm_call.evidence.mentions import Mentions
from fsm_call.evidence.penalties import Penalties, Weights
from fsm_call.evidence.words import Words
from fsm_call.functions.call import Call
from fsm_call.generate.dfa_constraint import DfaConstraint, Shortcuts
from fsm_call.generate.drafts import Drafter
from fsm_call.generate.loop import Generator, Watch
from fsm_call.generate.picking import Argmax
from fsm_call.limits import SMALLEST_REPLY
from fsm_call.model.protocol import Model
from fsm_call.notices import notice
from fsm_call.prompt.codec import Codec
from fsm_call.prompt.formats import read_format
from fsm_call.prompt.prompter import Prompter
from fsm_call.runtime.sequence import Open, Work
from fsm_call.tasks.listing import Listing
from fsm_call.tasks.reply import Reply
from fsm_call.tasks.request import Request
from fsm_call.tasks.shortlist import Shortlister
from fsm_call.tasks.turn import Turn, to_call


class Caller:
    def __init__(
        self, model: Model, codec: Codec, shortlister: Shortlister, weights: Weights, shortcuts: Shortcuts
    ) -> None:
        self.trace: Callable[[DfaConstraint], Watch] | None = None
        self.listing = lru_cache(maxsize=32)(self._listing)
        self._model = model
        self._codec = codec
        self._format = read_format(model.template)
        self._shortlister = shortlister
        self._weights = weights
        self._shortcuts = shortcuts

    def calls(self, request: Request) -> Work[Reply]:
        turn, calls = (yield from self.begin(request)), list[Call]()
        while True:
            written = yield from turn.write(request.options)
            call = to_call(written.text, written.last is None, turn.listing.compiled, request.offered.given)
            if call in calls:  # a model that starts over goes round until the limit
                break
            calls.append(call)
            if not written.last or len(calls) == request.options.max_calls or turn.sequence.room < 2 * SMALLEST_REPLY:
                break
            if not (yield from turn.goes_on(len(calls) - 1, written.last)):
                break
        sequence = turn.sequence
        return Reply(None, calls, calls[-1].truncated, sequence.shared + sequence.given, sequence.generated + 1)

    def name(self, request: Request) -> Work[str]:
        """Of the function that `calls` would call first."""
        return (yield from (yield from self.begin(request)).name())

    def begin(self, request: Request) -> Work[Turn]:
        """Write the prompt, open its sequence, and gather what the request's words say."""
        context, several, codec = self._model.runtime.context, request.options.max_calls > 1, self._codec
        request.check(context)
        tools = self._shortlister.shown(
            request.offered,
            request.prompt,
            context,
            lambda: len(self.listing(request.offered.compiled, several).prompter.prefix),
        )
        listing = self.listing(tools.compiled, several)
        if several and listing.prompter.format.between is None:
            notice("this model's chat template allows one call a turn")
        prefix, rest = listing.prompter.prompt(request.messages)
        sequence = yield Open(prefix, rest, tools.is_recurring and len(request.messages) == 1)

        said = "\n".join(message["content"] for message in request.messages if message["role"] in ("user", "tool"))
        # A value may come from any turn, but only the last says which function is wanted now.
        words, affinity = Words(said), listing.affinity.of(request.prompt)
        mentions = Mentions(listing.keys, words)
        picker = Argmax(codec.vocabulary.tokens, Penalties(words, affinity, mentions, self._weights))
        drafter = Drafter(codec, Continuations(words, affinity).after)
        generator = Generator(
            sequence, codec.vocabulary, picker, drafter, self.trace and self.trace(listing.constraint)
        )
        return Turn(listing, codec, generator, words, mentions, self._weights)

    def _listing(self, compiled: CompiledSet, several: bool) -> Listing:
        tools = [function.as_tool() for function in compiled.functions.functions]
        prompter = Prompter(self._codec, self._model.template, self._format, tools, several)
        return Listing(compiled, prompter, self._codec, self._model.embed, self._shortcuts)
