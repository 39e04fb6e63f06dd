"""From a request to the language model's proposals, and through review to its calls."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from os.path import commonprefix

from fsm_call.call import Call
from fsm_call.calling.focus import Focus, Focuser
from fsm_call.calling.guidance import SHOWN, Guidance
from fsm_call.calling.listing import Allowed, Listing
from fsm_call.calling.request import Options, Reply, Request
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.example import Example
from fsm_call.decoding.constraint import Shortcuts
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
from fsm_call.errors import PromptError
from fsm_call.limits import SMALLEST_REPLY
from fsm_call.models.checkpoint.template import Message, Tool
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.sequence import Open, Work
from fsm_call.notices import notice
from fsm_call.proposal import Proposal
from fsm_call.values.evidence import Evidence

_DESCRIBED = 200  # characters of the description of a function that isn't shown whole
_PREFILLED = 64  # functions at most; each listing takes a second, and over 10 MB of disk


@dataclass
class Turn:
    """The model's turn, opened for one request."""

    listing: Listing
    writer: CallWriter
    options: Options
    examples: Sequence[Example]  # in its prompt
    focus: Focus
    precedents: Precedents
    refocus: Callable[[str], Work["Turn"]] | None = None  # opens the same turn under another function's listing

    def propose(self) -> Work[Proposal]:
        """Decode one call. If the model names a function that it wasn't shown whole, the turn moves to that listing."""
        before, name = self.writer.sequence.written, None
        budget = self.options.max_tokens - (len(before) if self.options.is_budget_shared else 0)
        while isinstance(proposal := (yield from self.writer.write(budget, name, self.focus.name)), str):
            assert self.refocus
            other = yield from self.refocus(name := proposal)
            self.listing, self.writer, self.focus = other.listing, other.writer, other.focus
            self.writer.sequence.push(before)
        self.precedents.add(proposal.name, proposal.values, self.writer.request.text)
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
        focuser: Focuser,
        guidance: Guidance,
        weights: Weights,
        shortcuts: Shortcuts,
    ) -> None:
        self.trace: Watch | None = None
        self.latest: Request | None = None  # whose function the model chose
        self.listing, self._allowed = lru_cache(maxsize=256)(self._listing), lru_cache(maxsize=64)(Allowed)
        self._model = model
        self._codec = codec
        self.format = read_format(model.template, codec.controls.values())
        self._focuser = focuser
        self._guidance = guidance
        self._weights = weights.for_model(self.format.is_native)
        self._shortcuts = shortcuts

    def calls(self, request: Request, turn: Turn, opening: float = 1.0) -> Work[Reply]:
        """The calls of a turn that has opened one. `opening` is the probability that the model would have by itself."""
        proposals, is_cut = yield from self.proposals(request, turn, opening)
        return turn.reply([self._guidance.plain_call(request, proposal) for proposal in proposals], is_cut)

    def proposals(self, request: Request, turn: Turn, opening: float = 1.0) -> Work[tuple[list[Proposal], bool]]:
        """The model's calls up to the first that review doesn't admit, and whether the budget cut a wanted one."""
        proposals, review = list[Proposal](), self._guidance.review(request)
        bias = 0.0 if request.options.sampling.temperature else self._weights.more_bias
        while True:
            proposal = replace((yield from turn.propose()), opening=opening)
            if proposal.is_truncated and proposals and request.options.is_budget_shared:
                return proposals, opening > 0.5  # an agent would run it, with the filler that closed it
            made = [*request.calls_so_far, *(Call(other.name, other.values) for other in proposals)]
            if not review.admits(proposal, made, self.format.is_native):
                if opening > 0.5:
                    logging.getLogger(__name__).warning(
                        "left out a further call to %s, which added nothing", proposal.name
                    )
                return proposals, proposal.is_truncated and opening > 0.5
            proposals.append(proposal)
            is_full = len(proposals) == request.options.max_calls or turn.writer.sequence.room < 2 * SMALLEST_REPLY
            if is_full or (chance := (yield from turn.writer.opens_another(len(proposals) - 1, bias))) is None:
                return proposals, False
            opening = chance

    def begin(self, request: Request, opens_call: bool = True) -> Work[Turn]:
        """Choose what the model is shown, and open its turn."""
        compiled, several = request.offered.compiled, request.options.max_calls > 1
        request.check(self._model.runtime.context)
        index, self.latest = self._guidance.index(compiled), request
        focus = yield from self._focuser.focus(
            request, lambda: len(self.listing(compiled, several).prompter.prefix), index.votes(request.prompt)
        )
        if several and self.format.is_native and self.format.between is None:
            notice("this model's chat template allows one call a turn")

        def under(name: str | None) -> Work[Turn]:
            if name is None:
                base, listing = None, self.listing(compiled, several)
            else:  # rivals come last, so that what is before them is in the cache
                near = self._focuser.neighbours(compiled, name)
                base = self.listing(compiled, several, name, near)
                listing = self.listing(compiled, several, name, tuple(dict.fromkeys([*near, *focus.rivals])))
            examples = [e for e in index.nearest(request.prompt, SHOWN) if e.calls[0].name in listing.names]
            turn = yield from self._open(
                request, listing, compiled, examples, focus._replace(name=name), base, opens_call
            )
            return replace(turn, refocus=under)

        return (yield from under(focus.name))

    def listings_for(self, request: Request) -> Iterator[tuple[tuple[int, ...], bool]]:
        """The prefixes that requests like this one may start with, and whether each may be kept on disk."""
        compiled, several = request.offered.compiled, request.options.max_calls > 1
        instructions = _instructions(self._guidance.brief(request).messages)
        if self._focuser.shows_all(compiled, lambda: len(self.listing(compiled, several).prompter.prefix)):
            if request.offered.is_recurring:
                yield self.listing(compiled, several).prompter.prefix_after(instructions), _is_bare(request)
        elif len(compiled.signatures) <= _PREFILLED:
            for name in compiled.signatures:
                listing = self.listing(compiled, several, name, self._focuser.neighbours(compiled, name))
                yield listing.prompter.prefix_after(instructions), _is_bare(request)

    def open(self, request: Request, name: str, allowed: CompiledSet, examples: Sequence[Example] = ()) -> Work[Turn]:
        """Open the model's turn for a request whose function is settled."""
        listing = self.listing(request.offered.outline, False, name, (name,))
        return (yield from self._open(request, listing, allowed, examples, Focus(name, {name: 0.0}), listing))

    def _open(
        self,
        request: Request,
        listing: Listing,
        compiled: CompiledSet,
        examples: Sequence[Example],
        focus: Focus,
        base: Listing | None,
        opens_call: bool = True,
    ) -> Work[Turn]:
        """Write the prompt, open its sequence, and gather what the request's words say."""
        codec, briefing, options = self._codec, self._guidance.brief(request, examples, listing.leaves), request.options
        prefix, rest = listing.prompter.prompt(briefing.messages, briefing.shared, opens_call)
        instructions = _instructions(briefing.messages)
        cached = base.prompter.prefix_after(instructions) if base else ()
        if base is not listing and base and briefing.shared == len(instructions):  # nobody will want these rivals again
            common = len(commonprefix([prefix, cached]))
            prefix, rest = prefix[:common], [*prefix[common:], *rest]
        # A listing with no client's words in it is kept for the next process, whoever brought the functions.
        is_recurring = _is_bare(request) if base else request.offered.is_recurring and len(request.messages) == 1
        sequence = yield Open(prefix, rest, is_recurring, cached)
        said = "\n".join(message["content"] for message in request.messages if message["role"] in ("user", "tool"))
        others = [message["content"] for message in request.messages if message["role"] in ("system", "assistant")]
        words, form = Words(said, request.setting, "\n".join([briefing.background, *others])), listing.prompter.format
        allowed = self._allowed(compiled, form, codec, self._shortcuts)
        fits = {name: focus.fits[name] for name in listing.names}
        penalties = Penalties(words, fits, Mentions(allowed.keys, words), self._weights, bool(focus.name))
        background = Evidence(briefing.background, request.setting)
        steering = Steering(allowed.compiled.signatures, request.evidence, background, self._weights)
        # A draw follows the masked softmax, and no penalty bends it.
        is_drawn = bool(options.sampling.temperature)
        picker: Picker = Sampler(options.sampling) if is_drawn else Argmax(penalties, steering)
        precedents = Precedents(briefing.examples) if briefing.examples else allowed.precedents
        drafter = Drafter(Continuations(words, fits, precedents, steering).after)
        generator = Generator(sequence, codec.vocabulary, picker, drafter, options.watch or self.trace)
        constraint = allowed.dense if is_drawn and self._model.runtime.on_device else allowed.constraint
        writer = CallWriter(generator, constraint, allowed.compiled, form, codec, request.evidence[0])
        return Turn(listing, writer, options, briefing.examples, focus, precedents)

    def _listing(
        self, compiled: CompiledSet, several: bool, whole: str | None = None, names: tuple[str, ...] = ()
    ) -> Listing:
        """The listing of these `names`, with the parameters of the `whole` one. By default, of every function whole."""
        functions, names = compiled.functions.by_name, names or tuple(compiled.signatures)
        shown = [whole] if whole else names
        tools = {
            name: functions[name].as_tool() | {"parameters": shown_schema(functions[name].parameters)} for name in shown
        }
        return Listing(
            self.prompter([tools.get(name) or _brief(name, functions[name].description) for name in names], several),
            [compiled.signatures[name] for name in shown],
            names,
        )

    def prompter(self, tools: Sequence[Tool], several: bool = False) -> Prompter:
        try:
            return Prompter(self._codec, self._model.template, self.format, tools, several)
        except PromptError:  # some templates insist on parameters
            tools = [
                tool | {"parameters": tool.get("parameters", {"type": "object", "properties": {}})} for tool in tools
            ]
            return Prompter(self._codec, self._model.template, self.format, tools, several)


def _instructions(messages: Sequence[Message]) -> list[Message]:
    return list(takewhile(lambda message: message["role"] == "system", messages))


def _is_bare(request: Request) -> bool:
    return not _instructions(request.messages)


def _brief(name: str, description: str) -> Tool:
    """A function as a listing shows it when another one is in focus."""
    return {"name": name, "description": description[:_DESCRIBED]}
