"""What the command line, the library and the server all turn their input into, and what they get back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from fsm_call import limits
from fsm_call.call import Call
from fsm_call.calling.tools import Tools
from fsm_call.compiler.functions.example import Example
from fsm_call.compiler.functions.values import ValueForm
from fsm_call.decoding.loop import Watch
from fsm_call.decoding.sampling import Sampling
from fsm_call.errors import PromptError
from fsm_call.jsontext import spell
from fsm_call.judging.policy import Thresholds
from fsm_call.judging.state import IDLE, State
from fsm_call.models.checkpoint.template import Message
from fsm_call.values.evidence import Evidence
from fsm_call.values.setting import Place, Setting

_FOLLOW_UP = 8  # words


class AnswerSchema(NamedTuple):
    """What a reply in text must be a JSON value of."""

    tools: Tools  # the one function that stands for the schema
    form: ValueForm


@dataclass(frozen=True)
class Options:
    tool_choice: Literal["required", "auto", "none"] = "required"
    max_calls: int = 1
    max_tokens: int = limits.DEFAULT_TOKENS
    is_budget_shared: bool = False  # `max_tokens` is for all the calls, and not for each
    thresholds: Thresholds = Thresholds()
    confirms: bool = True  # a destructive call gets the status "confirm" first
    on_text: Callable[[str], None] | None = None  # gets a text reply as it is written
    sampling: Sampling = Sampling()
    stop: tuple[str, ...] = ()  # each ends a reply in free text
    answer_schema: AnswerSchema | None = None
    watch: Watch | None = None


def called_in(message: Message) -> list[dict[str, Any]]:
    return [call["function"] for call in message.get("tool_calls") or ()]


@dataclass
class Reply:
    text: str | None = None
    calls: list[Call] = field(default_factory=list)
    truncated: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0
    stop: str | None = None  # the one of `Options.stop` that ended it
    source: Call | None = None  # if the text is a value of a schema, the call that stood for it

    def doubts(self) -> dict[str, Any]:
        """What the server adds to a response: an entry for each call, if review doubts any of them."""
        doubts = [call.doubts() for call in ([self.source] if self.source else self.calls)]
        return {"doubts": doubts} if any(doubts) else {}


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]  # in OpenAI's form, with text as their content
    tools: Tools | None
    options: Options
    context: str | None = None  # background for the last message
    setting: Setting = field(default_factory=Place().at)
    is_extraction: bool = False  # its function stands for a schema, whose values a text may lack
    previous: State = IDLE  # that the last decision left
    examples: Sequence[Example] = ()  # that came with it, and only count as precedents

    @classmethod
    def of_prompt(
        cls,
        prompt: str,
        tools: Tools,
        options: Options,
        context: str | None = None,
        setting: Setting | None = None,
        is_extraction: bool = False,
    ) -> "Request":
        return cls(
            [{"role": "user", "content": prompt}], tools, options, context, setting or Place().at(), is_extraction
        )

    @cached_property
    def evidence(self) -> list[Evidence]:
        """The prompt, and then the other messages with their calls, the latest first."""
        texts = [
            text
            for message in self.messages[::-1]
            for text in (message["content"], *(spell(call["arguments"]) for call in called_in(message)))
        ]
        return [Evidence(text, self.setting) for text in dict.fromkeys([self.prompt, *filter(None, texts)])]

    @property
    def prompt(self) -> str:
        """What the user asked last."""
        return str(next(message["content"] for message in reversed(self.messages) if message["role"] == "user"))

    def about(self, prompt: str) -> "Request":
        """The same request with another text, or itself."""
        return self if prompt == self.prompt else replace(self, messages=[{"role": "user", "content": prompt}])

    @property
    def earlier_prompts(self) -> str:
        """What a short last message may only complete or vary; nothing for a longer one."""
        said = [message["content"] for message in self.messages if message["role"] == "user"]
        return " ".join(said[-3:-1]) if len(said) > 1 and len(self.prompt.split()) <= _FOLLOW_UP else ""

    @property
    def follows_result(self) -> bool:
        return bool(self.messages[-1]["role"] == "tool")

    @property
    def calls_so_far(self) -> list[Call]:
        """Since the user's last message."""
        turn = takewhile(lambda message: message["role"] != "user", reversed(self.messages))
        return [Call(call["name"], call["arguments"]) for message in turn for call in called_in(message)]

    @property
    def offered(self) -> Tools:
        assert self.tools, "this task needs functions"
        return self.tools

    def check(self, context: int) -> None:
        prompt = next(message["content"] for message in reversed(self.messages) if message["role"] == "user")
        if not isinstance(prompt, str):
            raise PromptError(f"the prompt must be text, not {type(prompt).__name__}")
        is_empty = not prompt.strip() and len(self.messages) == 1
        if is_empty and self.tools and self.options.tool_choice != "none":
            raise PromptError("the prompt is empty")
        if len(prompt) + len(self.context or "") > 32 * context:  # not worth tokenising
            raise PromptError(f"the prompt is longer than the limit of the model's context, {context:,} tokens")
        try:
            f"{prompt}{self.context}".encode()
        except UnicodeEncodeError:
            raise PromptError("the prompt has a lone surrogate, which is not text") from None
