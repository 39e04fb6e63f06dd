"""From a request to the language model's proposals, and through review to its calls."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from fsm_call.calling.guidance import SHOWN, Guidance
from fsm_call.calling.listing import Listing
from fsm_call.calling.request import Options, Reply, Request, called_in
from fsm_call.calling.review import Review
from fsm_call.calling.shortlist import Shortlister
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.call import Call
from fsm_call.compiler.functions.example import Example
from fsm_call.decoding.dfa_constraint import Shortcuts
from fsm_call.decoding.drafting.continuations import Continuations
from fsm_call.decoding.drafting.drafter import Drafter
from fsm_call.decoding.drafting.precedents import Precedents
from fsm_call.decoding.loop import Generator, Watch
from fsm_call.decoding.mentions import Mentions
from fsm_call.decoding.penalties import Penalties, Weights
from fsm_call.decoding.picking import Argmax, Picker
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import read_format
from fsm_call.decoding.prompt.prompter import Prompter
from fsm_call.decoding.prompt.schemas import shown_schema
from fsm_call.decoding.sampling import Sampler
from fsm_call.decoding.steering import Steering
from fsm_call.decoding.words import Words
from fsm_call.decoding.writer import CallWriter
from fsm_call.limits import SMALLEST_REPLY
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.sequence import Open, Work
from fsm_call.notices import notice
from fsm_call.proposal import Proposal
from fsm_call.values.evidence import Evidence

_RECENT = 0.3  # what a function that was just called gains in cosine, for a shortlist
_VOTE_WORDS = 2.0  # the examples' vote for a function counts as this many words that it explains


class Turn(NamedTuple):
    """The model's turn, opened for one request."""

    listing: Listing
    writer: CallWriter
    options: Options
    examples: Sequence[Example]  # in its prompt
    by_name: dict[str, float] = {}  # see `Shortlist`

    def propose(self) -> Work[Proposal]:
        spent = self.writer.sequence.generated if self.options.is_budget_shared else 0
        proposal = yield from self.writer.write(self.options.max_tokens - spent)
        shown = [value for example in self.examples for call in example.calls for value in call.parameters.values()]
        # What several examples have is a default that they teach.
        copied = [
            key
            for key, argument in proposal.arguments.items()
            if not argument.options and shown.count(argument.value) == 1
        ]
        marked = {key: proposal.arguments[key]._replace(is_from_example=True) for key in copied}
        return replace(proposal, arguments=proposal.arguments | marked)

    def reply(self, calls: list[Call], is_cut: bool = False) -> Reply:
        sequence, is_cut = self.writer.sequence, is_cut or any(call.truncated for call in calls)
        return Reply(None, calls, is_cut, sequence.shared + sequence.given, sequence.generated + 1)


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
        self.listing = lru_cache(maxsize=128)(self._listing)
        self._model = model
        self._codec = codec
        self.format = read_format(model.template)
        self.shortlister = shortlister
        self._guidance = guidance
        self._weights = weights.for_model(self.format.is_native)
        self._shortcuts = shortcuts

    def review(self, request: Request) -> Review:
        return Review(request, self._guidance.instructions, self.format.is_native)

    def calls(self, request: Request, turn: Turn, opening: float = 1.0) -> Work[Reply]:
        """Those of a turn that has opened a call. `opening` is the probability that the model would have by itself."""
        review = self.review(request)
        proposals, is_cut = yield from self.proposals(request, turn, review, opening)
        return turn.reply(list(map(review.call, proposals)), is_cut)

    def proposals(
        self, request: Request, turn: Turn, review: Review, opening: float = 1.0
    ) -> Work[tuple[list[Proposal], bool]]:
        """Up to the first that review doesn't admit, and whether the budget ended in one that the model wanted."""
        proposals: list[Proposal] = []
        bias = 0.0 if request.options.sampling.temperature else self._weights.more_bias
        while True:
            proposal = replace((yield from turn.propose()), opening=opening)
            if not review.admits(proposal, proposals):
                return proposals, proposal.is_truncated and opening > 0.5
            proposals.append(proposal)
            is_full = len(proposals) == request.options.max_calls or turn.writer.sequence.room < 2 * SMALLEST_REPLY
            if is_full or (chance := (yield from turn.writer.opens_another(len(proposals) - 1, bias))) is None:
                return proposals, False
            opening = chance

    def begin(self, request: Request, opens_call: bool = True) -> Work[Turn]:
        """Choose what the model is shown, and open its turn."""
        context, compiled = self._model.runtime.context, request.offered.compiled
        several = request.options.max_calls > 1
        request.check(context)
        index = self._guidance.index(compiled)
        votes = index.votes(request.prompt)
        # A follow-up may not name its function again.
        recent = {call["name"]: _RECENT for message in request.messages[-6:] for call in called_in(message)}
        shortlist = yield from self.shortlister.shortlist(
            request,
            lambda: len(self.listing(compiled, compiled, several).prompter.prefix),
            recent | votes,
            only_one=opens_call and not several,
        )
        listing = self.listing(shortlist.shown, compiled, several)
        if several and listing.prompter.format.between is None:
            notice("this model's chat template allows one call a turn")
        examples = [e for e in index.nearest(request.prompt, SHOWN) if e.calls[0].name in shortlist.shown.signatures]
        turn = yield from self.open(request, listing, examples, votes, shortlist.is_recurring, opens_call)
        return turn._replace(by_name=shortlist.by_name)

    def open(
        self,
        request: Request,
        listing: Listing,
        examples: Sequence[Example],
        votes: dict[str, float] | None = None,
        is_recurring: bool = True,
        opens_call: bool = True,
    ) -> Work[Turn]:
        """Write the prompt, open its sequence, and gather what the request's words say."""
        codec, briefing, options = self._codec, self._guidance.brief(request, examples, listing.leaves), request.options
        prefix, rest = listing.prompter.prompt(briefing.messages, briefing.shared, opens_call)
        sequence = yield Open(prefix, rest, is_recurring and len(request.messages) == 1)
        said = "\n".join(message["content"] for message in request.messages if message["role"] in ("user", "tool"))
        others = [message["content"] for message in request.messages if message["role"] in ("system", "assistant")]
        words, affinity = (
            Words(said, request.setting, "\n".join([briefing.background, *others])),
            _affinity(request, listing, votes or {}),
        )
        penalties = Penalties(words, affinity, Mentions(listing.keys, words), self._weights)
        background = Evidence(briefing.background, request.setting)
        steering = Steering(listing.compiled.signatures, request.evidence, background, self._weights)
        # A draw follows the masked softmax, and no penalty bends it.
        is_drawn = bool(options.sampling.temperature)
        picker: Picker = Sampler(options.sampling) if is_drawn else Argmax(codec.vocabulary.tokens, penalties, steering)
        drafter = Drafter(codec, Continuations(words, affinity, Precedents(briefing.examples), steering).after)
        generator = Generator(sequence, codec.vocabulary, picker, drafter, options.watch or self.trace)
        constraint = listing.dense if is_drawn and self._model.runtime.on_device else listing.constraint
        form, prompt = listing.prompter.format, request.evidence[0]
        return Turn(
            listing,
            CallWriter(generator, constraint, listing.compiled, form, codec, prompt),
            options,
            briefing.examples,
        )

    def _listing(self, shown: CompiledSet, allowed: CompiledSet, several: bool) -> Listing:
        tools = [function.as_tool() for function in shown.functions.functions]
        tools = [tool | {"parameters": shown_schema(tool["parameters"])} for tool in tools]
        prompter = Prompter(self._codec, self._model.template, self.format, tools, several)
        return Listing(shown, allowed, prompter, self._codec, self._model.embed, self._shortcuts)


def _affinity(request: Request, listing: Listing, votes: dict[str, float]) -> dict[str, float]:
    """Only the last message says which function is wanted now, and only until a function has answered."""
    affinity = listing.affinity.of(request.prompt)
    if request.follows_result:
        return dict.fromkeys(affinity, 0.0)
    may_answer = len(request.messages) > 2 and request.messages[-3]["role"] == "user"
    if may_answer and max(affinity.values()) - min(affinity.values()) < 1:  # a bare reply to a question
        affinity = listing.affinity.of(f"{request.earlier_prompts} {request.prompt}")
    return {name: words + _VOTE_WORDS * votes.get(name, 0.0) for name, words in affinity.items()}
