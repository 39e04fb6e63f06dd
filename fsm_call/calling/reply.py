"""The next turn of a conversation: calls, text, or a value of a schema."""

from dataclasses import replace
from itertools import pairwise

from fsm_call.calling.calls import Caller
from fsm_call.calling.decide import Decider
from fsm_call.calling.decision import Previous
from fsm_call.calling.dialogue import Dialogue
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.learned import LearnedProposer
from fsm_call.calling.questions import asking_for
from fsm_call.calling.request import Options, Reply, Request, called_in
from fsm_call.compiler.conformity import call_text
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
from fsm_call.models.lazy import deferred
from fsm_call.models.protocol import Model
from fsm_call.models.runtime.sequence import Open, TokenSequence, Work
from fsm_call.values.identifiers import spaced

_PREAMBLE = 24  # tokens
_REMEMBERED = 4  # exchanges


class Replier:
    def __init__(
        self,
        caller: Caller,
        decider: Decider,
        learned: LearnedProposer | None,
        dialogue: Dialogue,
        guidance: Guidance,
        codec: Codec,
        model: Model,
    ) -> None:
        self._caller = caller
        self._decider = decider
        self._learned = learned
        self._dialogue = dialogue
        self._guidance = guidance
        self._codec = codec
        self._without_tools = deferred(lambda: Prompter(codec, model.template, caller.format, []))
        self._markup = deferred(lambda: Markup(codec, caller.format))

    def reply(self, request: Request) -> Work[Reply]:
        choice = request.options.tool_choice if request.tools else "none"
        if choice != "none" and self._learned and (reply := (yield from self._by_tagger(request, self._learned))):
            if reply.calls or reply.text:
                return reply
            if not self._learned.model.has_language_model:
                return Reply("")
        elif choice == "required":
            return (yield from self._caller.calls(request, (yield from self._caller.begin(request))))
        elif choice == "auto":
            reply = yield from (self._by_model if self._caller.format.chooses_itself else self._by_encoder)(request)
            least, calls = request.options.thresholds.reject, reply.calls if reply else []
            asked = [call for call in calls if self._decider.is_asked_for(request, [call.name]) >= least]
            if reply and (asked or not calls):
                return replace(reply, calls=asked)
        return (yield from self._value(request) if request.options.answer_schema else self._text(request))

    def _by_tagger(self, request: Request, learned: LearnedProposer) -> Work[Reply | None]:
        """An empty reply if no call is wanted, and None if the language model must judge."""
        may_ask = request.options.tool_choice == "auto" and not request.options.answer_schema
        if request.follows_result:
            return None if learned.model.has_language_model else Reply()
        if previous := (yield from self._previous(request)):
            decision = yield from self._dialogue.decide(replace(request, previous=previous))
            if decision.call and not decision.missing:
                return Reply(calls=[decision.call, *decision.further])
            if request.options.tool_choice == "auto" and (decision.missing or decision.status == "not_a_command"):
                return self._asking(request, decision.question if may_ask else None)
        if not (taggings := learned.tag_each(request)):
            return None
        if request.options.tool_choice == "auto":
            is_wanted = learned.intent(request, taggings).is_command * learned.is_asked_for(
                request, [t.proposal.name for t in taggings]
            )
            if is_wanted < request.options.thresholds.reject:
                return Reply()
        review, calls, turn = self._guidance.review(request), [], None
        for tagging in taggings:
            proposal, turn = yield from learned.propose(request, tagging, may_lack=may_ask)
            calls.append(review.call(proposal))
        if may_ask and (lacking := next((call for call in calls if call.missing), None)):
            return self._asking(request, asking_for(request.offered.outline.signatures[lacking.name], lacking.missing))
        return turn.reply(calls) if turn else Reply(calls=calls)

    def _asking(self, request: Request, question: str | None) -> Reply:
        if question and request.options.on_text:
            request.options.on_text(question)
        return Reply(question)

    def _previous(self, request: Request) -> Work[Previous | None]:
        """From the history: the last call, carried through the messages that the user has sent since."""
        previous, asked = None, [place for place, message in enumerate(request.messages) if message["role"] == "user"]
        outline, options = request.offered.outline, replace(request.options, max_calls=1)
        for start, end in list(pairwise(asked))[-_REMEMBERED:]:
            if calls := [call for message in request.messages[start:end] for call in called_in(message)]:
                name, arguments = calls[-1]["name"], calls[-1]["arguments"]
                is_known = (
                    name in outline.signatures
                    and isinstance(arguments, dict)
                    and outline.accepts(call_text(outline, name, arguments))
                )
                previous = Previous(name, arguments, is_open=False) if is_known else None
            elif request.messages[start]["content"].strip():
                earlier = replace(request, messages=[request.messages[start]], options=options, previous=previous)
                decision = yield from self._dialogue.decide(earlier)
                # The assistant made no call, so whatever it said was a question about this one.
                previous = Previous.of(replace(decision, status="clarify_arguments")) if decision.call else None
        return previous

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
        """For a model that wasn't trained to choose."""
        thresholds, earlier = request.options.thresholds, request.earlier_prompts
        # After a result the request still fits, though it may be done, so a further call needs more.
        least = thresholds.accept if request.follows_result else thresholds.reject
        is_command = (yield from self._decider.is_command(request, request.prompt)) >= least
        if not is_command:
            if request.follows_result or not earlier:
                return None
            if (yield from self._decider.is_command(request, f"{earlier} {request.prompt}")) < least:
                return None
        reply = yield from self._caller.calls(request, (yield from self._caller.begin(request)), opening=0.0)
        # "And in Rome?" gives a value, and "Thanks" doesn't.
        values = spaced(flattened(reply.calls[0].parameters)).split() if reply.calls else ()
        return reply if reply.calls and (is_command or any(map(request.evidence[0].find, values))) else None

    def _value(self, request: Request) -> Work[Reply]:
        schema = request.options.answer_schema
        assert schema
        options = replace(request.options, tool_choice="required", max_calls=1, answer_schema=None)
        reply = yield from self.reply(replace(request, tools=schema.tools, options=options, is_extraction=True))
        text = spell(schema.form.value_of(reply.calls[0]))
        if options.on_text:
            options.on_text(text)
        return replace(reply, text=text, calls=[], source=reply.calls[0])

    def _text(self, request: Request, is_strict: bool = False) -> Work[Reply]:
        """A model that was trained with tools keeps them in view, or it would not know its own calls."""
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
        picker: Picker = Argmax(codec.vocabulary.tokens) if is_greedy else Sampler(options.sampling, is_text=True)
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
