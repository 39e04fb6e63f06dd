"""From a request to its calls."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from fsm_call.calling.narrowing import other_calls
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.decoding.drafting.continuations import Continuations
from fsm_call.calling.guesses import differs_only_in, is_unasked
from fsm_call.decoding.mentions import Mentions
from fsm_call.decoding.penalties import UNCORRECTED, Penalties, Weights
from fsm_call.decoding.drafting.precedents import Precedents
from fsm_call.decoding.words import Words
from fsm_call.compiler.functions.call import Call
from fsm_call.compiler.functions.example import Example
from fsm_call.decoding.dfa_constraint import Shortcuts
from fsm_call.decoding.drafting.drafter import Drafter
from fsm_call.decoding.loop import Generator, Watch
from fsm_call.decoding.picking import Argmax, Picker, Watchful
from fsm_call.decoding.sampling import Sampler
from fsm_call.limits import SMALLEST_REPLY
from fsm_call.models.protocol import Model
from fsm_call.notices import notice
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import read_format
from fsm_call.decoding.prompt.prompter import Prompter
from fsm_call.decoding.prompt.schemas import shown_schema
from fsm_call.models.runtime.sequence import Open, Work
from fsm_call.calling.guidance import SHOWN, Guidance
from fsm_call.calling.listing import Listing, Shortlister
from fsm_call.calling.request import Reply, Request, called_in
from fsm_call.calling.turn import Turn, WrittenCall, to_call

_RECENT = 0.3  # what a function that was just called gains in cosine, for a shortlist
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
        self.format = read_format(model.template)
        self._shortlister = shortlister
        self._guidance = guidance
        self._weights = weights.for_model(self.format.is_native)
        self._shortcuts = shortcuts

    def calls(self, request: Request) -> Work[Reply]:
        """At least one. If the model only repeats a call that has its result, it is held to other calls."""
        turn = yield from self.begin(request)
        if not (calls := (yield from self.new_calls(request, turn))):
            turn = yield from self.begin(request, avoided=request.calls_so_far)
            calls = yield from self.new_calls(request, turn, may_repeat=True)
        return turn.reply(calls)

    def new_calls(self, request: Request, turn: Turn, may_repeat: bool = False) -> Work[list[Call]]:
        """Those of a turn that has opened a call, less any that were made since the user's last message."""
        calls: list[Call] = []
        while True:
            written = yield from turn.write(request.options)
            call = to_call(written.text, written.last is None, turn.listing.compiled, request.offered.given)
            if call in calls:  # a model that starts over goes round until the limit
                break
            if calls and call.truncated and request.options.is_budget_shared:  # an agent would invoke the stub
                turn.is_cut = not turn.is_reluctant
                break
            if calls and not self._is_borne_out(call, written, turn, calls):
                break
            calls.append(call)
            if not written.last or len(calls) == request.options.max_calls or turn.sequence.room < 2 * SMALLEST_REPLY:
                break
            if not (yield from turn.goes_on(len(calls) - 1, written.last, self._weights.more_bias)):
                break
        return [call for call in calls if may_repeat or call not in request.calls_so_far]

    def _is_borne_out(self, call: Call, written: WrittenCall, turn: Turn, earlier: list[Call]) -> bool:
        """Whether the request gives grounds for a further call."""
        if call.truncated or not self._weights.borne_out:
            return not turn.is_reluctant
        if (turn.is_reluctant or not self.format.is_native) and is_unasked(call, turn.words, earlier):
            return False
        listed = {own.name for own in turn.listing.compiled.signatures[call.name].parameters if own.choices}
        unheld = {own.name for own in written.arguments if not own.is_given}
        strings = {name for name in unheld - listed if isinstance(call.parameters.get(name), str)}
        return not differs_only_in(unheld if turn.is_reluctant else strings, call, earlier)

    def begin(
        self, request: Request, watchful: bool = False, opens_call: bool = True, avoided: Sequence[Call] = ()
    ) -> Work[Turn]:
        """Choose what the model is shown, and open its turn."""
        context, compiled = self._model.runtime.context, request.offered.compiled
        several = request.options.max_calls > 1
        request.check(context)
        index = self._guidance.index(compiled)
        votes = index.votes(request.prompt)
        # A follow-up may not name its function again.
        recent = {own["name"]: _RECENT for message in request.messages[-6:] for own in called_in(message)}
        tools = yield from self._shortlister.shown(
            request.offered,
            request.prompt,
            context,
            lambda: len(self.listing(compiled, several).prompter.prefix),
            recent | votes,
        )
        others = other_calls(tools.compiled, avoided) if avoided else None
        listing = self.listing(tools.compiled, several, others) if others else self.listing(tools.compiled, several)
        if several and listing.prompter.format.between is None:
            notice("this model's chat template allows one call a turn")
        examples = [e for e in index.nearest(request.prompt, SHOWN) if e.calls[0].name in tools.compiled.signatures]
        return (yield from self.open(request, listing, examples, votes, tools.is_recurring, watchful, opens_call))

    def open(
        self,
        request: Request,
        listing: Listing,
        examples: Sequence[Example],
        votes: dict[str, float] | None = None,
        is_recurring: bool = True,
        watchful: bool = False,
        opens_call: bool = True,
    ) -> Work[Turn]:
        """Write the prompt, open its sequence, and gather what the request's words say."""
        codec, briefing, options = self._codec, self._guidance.brief(request, examples), request.options
        prefix, rest = listing.prompter.prompt(briefing.messages, briefing.shared, opens_call)
        sequence = yield Open(prefix, rest, is_recurring and len(request.messages) == 1)
        said = "\n".join(message["content"] for message in request.messages if message["role"] in ("user", "tool"))
        # A value may come from any turn, but only the last says which function is wanted now, until one has answered.
        words, affinity = Words(said, briefing.background), listing.affinity.of(request.prompt)
        may_answer = len(request.messages) > 2 and request.messages[-3]["role"] == "user"
        if may_answer and max(affinity.values()) - min(affinity.values()) < 1:  # a bare reply to a question
            affinity = listing.affinity.of(f"{request.earlier_prompts} {request.prompt}")
        affinity = {name: own + _VOTE_WORDS * (votes or {}).get(name, 0.0) for name, own in affinity.items()}
        affinity = dict.fromkeys(affinity, 0.0) if request.follows_result else affinity
        weights = replace(self._weights, moves_beyond=0) if briefing.examples else self._weights  # they do it better
        mentions = Mentions(listing.keys, words)
        picker: Picker = Argmax(codec.vocabulary.tokens, Penalties(words, affinity, mentions, self._weights))
        if options.sampling.temperature:  # a draw follows the masked softmax, and nothing corrects it
            picker, weights = Sampler(options.sampling), UNCORRECTED
        picker = Watchful(picker, codec.vocabulary.tokens) if watchful else picker
        drafter = Drafter(codec, Continuations(words, affinity, Precedents(briefing.examples)).after)
        generator = Generator(sequence, codec.vocabulary, picker, drafter, options.watch or self.trace)
        is_dense = watchful or bool(options.sampling.temperature and self._model.runtime.on_device)
        return Turn(listing, generator, request.prompt, words, is_dense, codec, mentions, weights)

    def _listing(self, compiled: CompiledSet, several: bool, narrowed: CompiledSet | None = None) -> Listing:
        """The model is shown `compiled`, and held to `narrowed` if that is given."""
        tools = [function.as_tool() for function in compiled.functions.functions]
        tools = [tool | {"parameters": shown_schema(tool["parameters"])} for tool in tools]
        prompter = Prompter(self._codec, self._model.template, self.format, tools, several)
        return Listing(narrowed or compiled, prompter, self._codec, self._model.embed, self._shortcuts)
