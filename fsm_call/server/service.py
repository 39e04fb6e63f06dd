"""From a request's body to the work that answers it. What is slow and needs no model happens here, off its thread."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, cast

from fsm_call.batch.answers import Settings
from fsm_call.batch.examples import read_examples
from fsm_call.calling.engine import Tuning
from fsm_call.calling.request import AnswerSchema, Options, Reply, Request, called_in
from fsm_call.calling.tools import Tools
from fsm_call.compiler.functions.model import FunctionSet
from fsm_call.compiler.functions.read import read_functions
from fsm_call.compiler.functions.values import read_schema
from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.decoding.constraint import Choice, Move
from fsm_call.decoding.prompt.conversation import in_call_order, instructions_first
from fsm_call.decoding.prompt.formats import OPENING
from fsm_call.decoding.scanner import NAMED
from fsm_call.encoder.similarity import EMBEDDED
from fsm_call.errors import InputError
from fsm_call.heap import trim_heap
from fsm_call.jsontext import spell
from fsm_call.judging.policy import Thresholds
from fsm_call.judging.state import state_of
from fsm_call.models.checkpoint.template import Message
from fsm_call.models.runtime.scheduler import Batching, Job
from fsm_call.models.runtime.sequence import Open, Work
from fsm_call.server.bodies import DecideBody
from fsm_call.server.chat import Chat
from fsm_call.server.errors import ApiError, bad_field

_SURELY_SHORT = 8000  # characters
_LISTING, _MARKUP, _TURN = (
    3000,
    256,
    16,
)  # tokens at most: of the tools that are shown, around them, and around a message


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ApiError(400, str(error), field.partition(".")[0]) from None


def _traced(moves: list[tuple[bytes, Choice | None, Move]], vocabulary: Vocabulary) -> list[dict[str, Any]]:
    """The first call's text, as each token that was chosen and each run that was forced."""
    parts = [(OPENING.encode() if moves else b"", True)]
    for number, (written, choice, move) in enumerate(moves):
        if number and not choice and written == OPENING.encode():  # the next call starts
            break
        if not choice and NAMED.match(written) and not NAMED.match(b"".join(part for part, _ in parts)):
            parts[1:] = [(move.text, False)]  # it named another function, and went on under that one's listing
            continue
        chosen = vocabulary.text(move.tokens[:1])[: len(move.text)] if choice else b""
        chosen = chosen if move.text.startswith(chosen) else move.text  # the end of an escape gives its character
        parts += [(chosen, False), (move.text[len(chosen) :], True)]
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    return [{"text": decoder.decode(part), "forced": is_forced} for part, is_forced in parts if part]


def _texts(messages: Sequence[Message]) -> list[str]:
    return [text for message in messages for text in (message["content"], *map(spell, called_in(message)))]


def _counting(work: Work[Reply], counted: Callable[[int], None] | None, is_answered: bool) -> Work[Reply]:
    answer, tokens = None, 0
    try:
        while True:
            if isinstance(need := work.send(answer), Open) and not tokens:
                tokens = len(need.prefix) + len(need.rest)
                if not counted:
                    break
                counted(tokens)
            answer = yield need
            if tokens and not is_answered:
                break
    except StopIteration as stop:
        if is_answered:
            return cast(Reply, stop.value)
    finally:
        work.close()
    return Reply(truncated=True, prompt_tokens=tokens)


class Service:
    def __init__(self, settings: Settings, functions: FunctionSet | None = None) -> None:
        """`functions` serve the page, and decisions that come with no tools."""
        self._settings, self.functions = settings, functions
        self._thresholds = settings.thresholds or Thresholds()
        self.engine = settings.engine(Tuning(Batching(prefill_in_steps=True)))
        self._warm_up()
        trim_heap()

    def _warm_up(self) -> None:
        """Load the kernels now, and not under the first client. A learned folder's model stays lazy."""
        if self.engine.learned:
            self.engine.tools(list(self.engine.learned.model.functions.values()), False)
            self.engine.learned.model.tagger.score("ready")
            return
        tools = self.engine.tools([{"name": "ready", "parameters": {"text": {"type": "string"}}}])
        request = Request.of_prompt("ready", tools, Options(max_tokens=24))
        self.engine.finish(self.engine.reply(request))

    def _compile(self, functions: FunctionSet) -> Tools:
        tools = self.engine.tools(functions, False, self._settings.lenient, self._settings.depth)
        if len(signatures := tools.outline.signatures) <= EMBEDDED:  # working them out may be as slow as compiling
            assert all(signatures.values())
        return tools

    def _load_encoder(self) -> None:
        """The first time may take a download, which must not hold up the model's thread."""
        if not self.engine.learned:
            assert self.engine.similarity.encoder

    def _check_length(self, field: str, texts: list[str]) -> None:
        if self.engine.learned and sum(map(len, texts)) + len(texts) < _SURELY_SHORT:
            return  # its language model may never be needed
        context = self.engine.model.runtime.context
        if len(texts) > context // 2 or self.engine.codec.exceeds(" ".join(texts), context):
            cause = f"{field}: longer than the limit of the model's context, {context:,} tokens"
            raise ApiError(400, cause, field, "context_length_exceeded")

    def decide(self, body: DecideBody) -> list[Job]:
        self._check_length("prompt", [body.prompt, body.context or ""])
        with _blaming("tools"):
            if (given := self.functions if body.tools is None else body.tools) is None:
                raise InputError("tools: give them here, or start the server with --functions_definition")
            tools = self._compile(read_functions(given, "tools", self._settings.lenient))
        self._load_encoder()
        options = Options(max_tokens=self._settings.max_tokens, thresholds=self._thresholds)
        settings = self._settings
        for field in ("timezone", "locale", "now"):  # one by one, so that an error names its field
            with _blaming(field):
                settings = replace(settings, **{field: getattr(body, field) or getattr(settings, field)})
                setting = settings.setting()
        with _blaming("previous"):
            request = replace(
                Request.of_prompt(body.prompt, tools, options, body.context, setting),
                previous=state_of(body.previous),
            )
        with _blaming("examples"):
            request = replace(request, examples=read_examples(body.examples) if body.examples else ())
        return [Job(self._decision(request, body.trace))]

    def _decision(self, request: Request, is_traced: bool) -> Work[dict[str, Any]]:
        moves, codec = list[tuple[bytes, Choice | None, Move]](), self.engine.codec
        options = replace(request.options, watch=lambda *step: moves.append(step))
        decision = yield from self.engine.decide(replace(request, options=options))
        found = {"prompt": request.prompt} | decision.to_dict()
        if is_traced:
            found["is_reply"] = decision.state.prompt not in ("", request.prompt)
            found["now"] = request.setting.now.isoformat(timespec="minutes")
            found["tokens"] = _traced(moves, codec.vocabulary) if moves and decision.call else []
        return found

    def chat(self, chat: Chat, emit: Callable[[int, str], None], counted: Callable[[int], None] | None) -> list[Job]:
        """One job for each reply. `emit` gets its number and each piece of its text, and `counted` its prompt's tokens.

        With no `counted`, those tokens are all that is wanted, and the model reads nothing.
        """
        messages, (mode, _, most_calls) = in_call_order(instructions_first(chat.messages)), chat.tool_choice
        if all(own["role"] != "user" for own in messages) or messages[-1]["role"] not in ("user", "tool"):
            raise bad_field(
                chat.messages_field, "there must be a user message, and the last must be a user's or a tool's"
            )
        messages = self._truncated(messages, chat) if chat.may_truncate else messages
        self._check_length(chat.messages_field, _texts(messages))
        tools, schema = self._offered(chat), None
        if tools and mode == "auto" and not self.engine.learned and not self.engine.caller.format.chooses_itself:
            self._load_encoder()
        if chat.format:
            with _blaming(chat.format.field):
                if isinstance(chat.format.schema, str):  # it would be taken for a path
                    raise InputError(f"{chat.format.field}: the schema must be an object")
                functions, form = read_schema(chat.format.schema, chat.format.field)
                schema = AnswerSchema(self._compile(functions), form)
        budget, seed = chat.max_tokens or self._settings.max_tokens, chat.sampling.seed
        options = Options(mode, most_calls, budget, bool(chat.max_tokens), self._thresholds)
        options, jobs = replace(options, stop=tuple(chat.stop), answer_schema=schema), []
        for number in range(chat.replies):
            sampling = replace(chat.sampling, seed=seed and (*seed, number))
            own = replace(options, on_text=partial(emit, number), sampling=sampling)
            work = self.engine.reply(Request(messages, tools, own, setting=self._settings.setting()))
            jobs.append(Job(_counting(work, counted, chat.max_tokens != 0)))
        return jobs

    def _truncated(self, messages: list[Message], chat: Chat) -> list[Message]:
        """Without the oldest turns, as far as it takes to leave room for the tools and the reply."""
        if sum(map(len, _texts(messages))) < _SURELY_SHORT and self.engine.learned:
            return messages
        codec, context = self.engine.codec, self.engine.model.runtime.context
        tools = min(len(codec.encode(spell(chat.tools)[: 10 * _LISTING])), _LISTING) + _MARKUP * bool(chat.tools)
        tools += sum(len(codec.encode(m["content"][: 10 * context])) for m in messages if m["role"] == "system")
        room = context - tools - min(chat.max_tokens or self._settings.max_tokens, context // 2)
        first = len(messages) - 1
        for place, message in reversed(list(enumerate(messages))):
            text = " ".join(_texts([message]))
            room -= _TURN + (context if codec.exceeds(text, context) else len(codec.encode(text)))
            if room < 0 and messages[first]["role"] == "user":
                break
            first = place if message["role"] == "user" else first
        instructions = [message for message in messages[:first] if message["role"] == "system"]
        return instructions + messages[first:]

    def _offered(self, chat: Chat) -> Tools | None:
        mode, names, _ = chat.tool_choice
        with _blaming("tools"):
            given = read_functions(chat.tools, "tools", self._settings.lenient) if chat.tools else None
            functions = given.by_name if given else {}
            if unknown := [name for name in names or () if not isinstance(name, str) or name not in functions]:
                raise bad_field("tool_choice", f"{unknown[0]!r} is not among the tools")
            offered = given if given is None or names is None else given.only(names) if names else None
            if mode == "required" and not offered:
                raise bad_field("tool_choice", "a call is required, but there are no tools")
            try:
                return self._compile(offered) if offered else None
            except InputError:
                if mode != "none":  # with "none" they would only have been shown
                    raise
        return None
