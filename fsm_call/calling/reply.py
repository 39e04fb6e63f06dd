"""The next turn of a conversation: calls, text, or a value of a schema."""

from dataclasses import replace
from itertools import pairwise

from fsm_call.call import Call
from fsm_call.calling.agents import is_asked_for
from fsm_call.calling.calls import Caller
from fsm_call.calling.decide import Decider
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.learned import LearnedProposer, filled_in
from fsm_call.calling.memory import Memory
from fsm_call.calling.opinions import UntaughtProposer
from fsm_call.calling.request import Options, Reply, Request, called_in
from fsm_call.compiler.narrowing import settle, subset
from fsm_call.decoding.free_text import FreeText
from fsm_call.decoding.loop import Generator
from fsm_call.decoding.picking import Argmax, Picker
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.markup import Markup
from fsm_call.decoding.prompt.prompter import Prompter
from fsm_call.decoding.sampling import Sampler, Sampling
from fsm_call.decoding.text_stream import TextStream
from fsm_call.encoder.profiles import flattened
from fsm_call.jsontext import spell
from fsm_call.judging.confidence import chance
from fsm_call.judging.state import IDLE, Draft, State
from fsm_call.models.lazy import deferred
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.sequence import Open, TokenSequence, Work
from fsm_call.proposal import Argument, Proposal
from fsm_call.values.identifiers import spaced

_PREAMBLE = 24  # tokens
_REMEMBERED = 4  # exchanges


class Replier:
    def __init__(
        self,
        caller: Caller,
        untaught: UntaughtProposer,
        learned: LearnedProposer | None,
        memory: Memory,
        decider: Decider,
        guidance: Guidance,
        codec: Codec,
        model: Model,
    ) -> None:
        self._caller, self._untaught, self._learned, self._decider = caller, untaught, learned, decider
        self._memory, self._guidance, self._codec = memory, guidance, codec
        self._without_tools = deferred(lambda: Prompter(codec, model.template, caller.format, []))
        self._markup = deferred(lambda: Markup(codec, caller.format))

    def reply(self, request: Request) -> Work[Reply]:
        """Calls or text, as the request's `tool_choice` has it."""
        choice, learned = request.options.tool_choice if request.tools else "none", self._learned
        if (
            choice != "none"
            and learned
            and not (request.follows_result or request.is_extraction)
            and request.previous == IDLE
        ):
            request = replace(request, previous=(yield from self._state_after(request)))
        if choice == "required":
            return (yield from self._calls(request))
        if choice == "auto" and self._is_for_the_judge(request):
            reply = yield from self._decided(request)
        elif choice == "auto" and not (learned and request.follows_result and not learned.model.has_language_model):
            reply = yield from (self._by_model if self._caller.format.chooses_itself else self._by_encoder)(request)
            reply = reply and self._only_asked_for(request, reply)
        else:
            reply = None
        if reply or (choice == "auto" and learned and not learned.model.has_language_model):
            return reply or Reply("")
        return (yield from self._value(request) if request.options.answer_schema else self._text(request))

    def _is_for_the_judge(self, request: Request) -> bool:
        """Whether an example or a tagger has a say, so that the language model doesn't choose by itself."""
        if self._memory.recall(request) is not None:
            return True
        if not self._learned or (request.follows_result and request.previous == IDLE):
            return False
        can_only_send = self._decider.has_fallback and not self._learned.model.has_language_model
        return request.previous != IDLE or can_only_send or bool(self._learned.tag_each(request))

    def _calls(self, request: Request) -> Work[Reply]:
        """At least one whole call, whatever the doubts about it."""
        if request.previous != IDLE and (decision := (yield from self._decider.locally(request, {}))).call:
            if decision.missing:
                return (yield from self._completed_by_guesses(request, decision.call))
            if decision.state != request.previous:  # or else the text was no answer
                return Reply(calls=[decision.call, *decision.further])
        for proposal in self._memory.recall(request) or ():
            call = self._guidance.plain_call(request, proposal)
            return (yield from self._completed_by_guesses(request, call)) if call.missing else Reply(calls=[call])
        if not (self._learned and (taggings := self._learned.tag_each(request))):
            return (yield from self._caller.calls(request, (yield from self._caller.begin(request))))
        calls, turn = [], None
        for tagging in taggings:
            proposal, turn = yield from self._learned.propose(request, tagging)
            calls.append(self._guidance.plain_call(request, proposal))
        return turn.reply(calls) if turn else Reply(calls=calls)

    def _completed_by_guesses(self, request: Request, call: Call) -> Work[Reply]:
        """A call with a guess for each value that it lacks. The guesses stay in `missing`."""
        known = {key: Argument(value, 1.0, "previous") for key, value in call.parameters.items()}
        if self._learned and not self._learned.model.has_language_model:
            return Reply(
                calls=[self._guidance.plain_call(request, filled_in(request.offered, Proposal(call.name, known)))]
            )
        every = subset(request.offered.compiled, (call.name,))
        turn = yield from self._caller.open(
            request, call.name, (whole := settle(every, call.name, call.parameters)) or every
        )
        written = yield from turn.propose()
        written = replace(written, arguments=written.arguments | known) if whole else written
        return turn.reply([self._guidance.plain_call(request, written)])

    def _decided(self, request: Request) -> Work[Reply | None]:
        """The calls of a decision, or its question. None if it has neither. Confirming is the client's job here."""
        decision = yield from self._decider.decide(replace(request, options=replace(request.options, confirms=False)))
        if decision.call and decision.status == "call":
            return Reply(calls=[decision.call, *decision.further])
        if not decision.question or request.options.answer_schema:
            return None
        if request.options.on_text:
            request.options.on_text(decision.question)
        return Reply(decision.question)

    def _state_after(self, request: Request) -> Work[State]:
        """Where the history leaves the dialogue: after its last call, and the messages that the user has sent since."""
        state, asked = IDLE, [place for place, message in enumerate(request.messages) if message["role"] == "user"]
        options = replace(request.options, max_calls=1, confirms=False)
        for start, end in list(pairwise(asked))[-_REMEMBERED:]:
            if calls := [call for message in request.messages[start:end] for call in called_in(message)]:
                name, arguments = calls[-1]["name"], calls[-1]["arguments"]
                is_known = isinstance(arguments, dict)
                state = State(stage="after a call", drafts=(Draft(name=name, values=arguments),)) if is_known else IDLE
            elif request.messages[start]["content"].strip():
                earlier = replace(request, messages=[request.messages[start]], options=options, previous=state)
                decision = yield from self._decider.locally(earlier, {})
                state = decision.state
                if decision.status == "call":  # which the assistant didn't make; only a question leaves it open
                    has_asked = request.messages[end - 1]["content"].rstrip().endswith(("?", "？"))
                    state = state.model_copy(update={"stage": "awaiting a confirmation"}) if has_asked else IDLE
        return state

    def _only_asked_for(self, request: Request, reply: Reply) -> Reply | None:
        """A model's reply without the calls that the user didn't ask for. None if it had no others."""
        least = self._decider.case(request).least if reply.calls else 0.0
        learned = self._learned.model if self._learned else None
        asked = [call for call in reply.calls if is_asked_for(request, call, learned, least)]
        return replace(reply, calls=asked) if asked or not reply.calls else None

    def _by_model(self, request: Request) -> Work[Reply | None]:
        """The model writes freely, and the automaton takes over if it opens a call."""
        turn, options = (yield from self._caller.begin(request, opens_call=False)), request.options
        if options.answer_schema:  # its text would be thrown away, so it only gets room to announce a call
            options = replace(options, max_tokens=_PREAMBLE, on_text=None, stop=())
        said, stream = yield from self._write(turn.writer.sequence, options, may_call=True)
        if stream.stop != self._markup.opener or stream.stop in options.stop:
            return None if options.answer_schema else said
        turn.writer.sequence.push(self._markup.rest_of_lead(stream.beyond))
        reply = yield from self._caller.calls(request, turn)
        return replace(reply, text=None if options.answer_schema else said.text or None)

    def _by_encoder(self, request: Request) -> Work[Reply | None]:
        """The calls of a model that wasn't trained to choose, if the encoder takes the request for a command."""
        thresholds, earlier = request.options.thresholds, request.earlier_prompts
        # After a result the request still fits, though it may be done, so a further call needs more.
        least = thresholds.accept if request.follows_result else thresholds.reject
        is_command = chance((yield from self._untaught.command(request, request.prompt))) >= least
        if not is_command:
            if request.follows_result or not earlier:
                return None
            if chance((yield from self._untaught.command(request, f"{earlier} {request.prompt}"))) < least:
                return None
        reply = yield from self._caller.calls(request, (yield from self._caller.begin(request)), opening=0.0)
        # "And in Rome?" gives a value, and "Thanks" doesn't.
        values = spaced(flattened(reply.calls[0].parameters)).split() if reply.calls else ()
        return reply if reply.calls and (is_command or any(map(request.evidence[0].find, values))) else None

    def _value(self, request: Request) -> Work[Reply]:
        """A reply whose text is a value of the request's schema."""
        schema = request.options.answer_schema
        assert schema
        options = replace(request.options, tool_choice="required", max_calls=1, answer_schema=None)
        reply = yield from self.reply(
            replace(request, tools=schema.tools, options=options, is_extraction=True, previous=IDLE)
        )
        text = spell(schema.form.value_of(reply.calls[0]))
        if options.on_text:
            options.on_text(text)
        return replace(reply, text=text, calls=[], source=reply.calls[0])

    def _text(self, request: Request, is_strict: bool = False) -> Work[Reply]:
        """A reply in free text. A model that was trained with tools keeps them in view, to know its own calls."""
        if request.tools and self._caller.format.is_native:
            sequence = (yield from self._caller.begin(request, opens_call=False)).writer.sequence
        else:
            sequence = yield Open(*self._without_tools.prompt(self._guidance.brief(request).messages, opens_call=False))
        has_tools = bool(request.tools) or any(map(called_in, request.messages))
        reply, stream = yield from self._write(sequence, request.options, False, has_tools, is_strict)
        is_only_markup = stream.stop and not (reply.stop or reply.text)
        return (yield from self._text(request, is_strict=True)) if is_only_markup and not is_strict else reply

    def _write(
        self, sequence: TokenSequence, options: Options, may_call: bool, has_tools: bool = True, is_strict: bool = False
    ) -> Work[tuple[Reply, TextStream]]:
        markup, codec = self._markup, self._codec
        text = FreeText(codec, markup.banned(may_call), markup.opener_token)
        text = FreeText(codec, markup.banned_first, {}, text) if is_strict else text
        stream = TextStream([*options.stop, *markup.tags * has_tools], options.on_text, markup.opener * has_tools)
        is_greedy = replace(options.sampling, seed=None) == Sampling()
        picker: Picker = Argmax() if is_greedy else Sampler(options.sampling, is_text=True)
        generator = Generator(
            sequence, codec.vocabulary, picker, watch=lambda _text, _choice, move: stream.add(move.text)
        )
        output = yield from generator.generate(
            text.start, min(options.max_tokens, sequence.room), until=lambda: stream.stop
        )
        stream.finish()
        counts = sequence.shared + sequence.given, sequence.generated + bool(output.last)
        stop = stream.stop if stream.stop in options.stop else None
        return Reply(stream.text, [], not (output.last or stream.stop), *counts, stop), stream
