"""From a request to its calls."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from fsm_call.automaton import CompiledSet
from fsm_call.evidence.continuations import Continuations
from fsm_call.evidence.mentions import Mentions
from fsm_call.evidence.penalties import Penalties, Weights
from fsm_call.evidence.precedents import Precedents
from fsm_call.evidence.words import Words
from fsm_call.functions.call import Call
from fsm_call.functions.example import Example
from fsm_call.generate.dfa_constraint import Shortcuts
from fsm_call.generate.drafts import Drafter
from fsm_call.generate.loop import Generator, Watch
from fsm_call.generate.picking import Argmax, Watchful
from fsm_call.limits import SMALLEST_REPLY
from fsm_call.model.protocol import Model
from fsm_call.notices import notice
from fsm_call.prompt.codec import Codec
from fsm_call.prompt.formats import read_format
from fsm_call.prompt.prompter import Prompter
from fsm_call.runtime.sequence import Open, Work
from fsm_call.tasks.guidance import SHOWN, Guidance
from fsm_call.tasks.listing import Listing
from fsm_call.tasks.reply import Reply
from fsm_call.tasks.request import Request
from fsm_call.tasks.shortlist import Shortlister
from fsm_call.tasks.turn import Turn, to_call

_VOTE_WORDS = 2.0  # the examples' vote for a function counts as this many words that it explains


class Caller:
    def __init__(
        self,
        model: Model,
        codec: Codec,
        shortlister: Shortlister,
        guidance: Guidance,
        weights: Weights,
        shortcuts: Shortcuts,
    ) -> None:
        self.trace: Watch | None = None
        self.listing = lru_cache(maxsize=32)(self._listing)
        self._model = model
        self._codec = codec
        self._format = read_format(model.template)
        self._shortlister = shortlister
        self._guidance = guidance
        self._weights = weights.for_model(self._format.is_native)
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
        return turn.reply(calls)

    def begin(self, request: Request, watchful: bool = False) -> Work[Turn]:
        """Choose what the model is shown, and open its turn."""
        context, several, compiled = (
            self._model.runtime.context,
            request.options.max_calls > 1,
            request.offered.compiled,
        )
        request.check(context)
        index = self._guidance.index(compiled)
        votes = index.votes(request.prompt)
        tools = self._shortlister.shown(
            request.offered,
            request.prompt,
            context,
            lambda: len(self.listing(compiled, several).prompter.prefix),
            votes,
        )
        listing = self.listing(tools.compiled, several)
        if several and listing.prompter.format.between is None:
            notice("this model's chat template allows one call a turn")
        examples = [e for e in index.nearest(request.prompt, SHOWN) if e.calls[0].name in tools.compiled.signatures]
        return (yield from self.open(request, listing, examples, votes, tools.is_recurring, watchful))

    def open(
        self,
        request: Request,
        listing: Listing,
        examples: Sequence[Example],
        votes: dict[str, float] | None = None,
        is_recurring: bool = True,
        watchful: bool = False,
    ) -> Work[Turn]:
        """Write the prompt, open its sequence, and gather what the request's words say."""
        codec, briefing = self._codec, self._guidance.brief(request, examples)
        prefix, rest = listing.prompter.prompt(briefing.messages, briefing.shared)
        sequence = yield Open(prefix, rest, is_recurring and len(request.messages) == 1)

        said = "\n".join(message["content"] for message in request.messages if message["role"] in ("user", "tool"))
        # A value may come from any turn, but only the last says which function is wanted now.
        words, affinity = Words(said, briefing.background), listing.affinity.of(request.prompt)
        affinity = {name: own + _VOTE_WORDS * (votes or {}).get(name, 0.0) for name, own in affinity.items()}
        weights = (
            replace(self._weights, moves_beyond=0) if briefing.examples else self._weights
        )  # examples do it better
        mentions = Mentions(listing.keys, words)
        picker = Argmax(codec.vocabulary.tokens, Penalties(words, affinity, mentions, self._weights))
        drafter = Drafter(codec, Continuations(words, affinity, Precedents(briefing.examples)).after)
        watcher = Watchful(picker, codec.vocabulary.tokens) if watchful else picker
        generator = Generator(sequence, codec.vocabulary, watcher, drafter, self.trace)
        return Turn(listing, generator, request.prompt, words, watchful, codec, mentions, weights)

    def _listing(self, compiled: CompiledSet, several: bool, narrowed: CompiledSet | None = None) -> Listing:
        """The model is shown `compiled`, and held to `narrowed` if that is given."""
        tools = [function.as_tool() for function in compiled.functions.functions]
        prompter = Prompter(self._codec, self._model.template, self._format, tools, several)
        return Listing(narrowed or compiled, prompter, self._codec, self._model.embed, self._shortcuts)
