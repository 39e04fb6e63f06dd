"""A user's instructions and examples, as messages and as evidence for one request."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from fsm_call.call import Call
from fsm_call.calling.request import Request
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.conformity import checked
from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.examples import ExampleIndex
from fsm_call.encoder.similarity import Similarity
from fsm_call.judging.review import Review
from fsm_call.models.checkpoint.template import Message
from fsm_call.notices import notice
from fsm_call.proposal import Proposal
from fsm_call.signature import Parameter
from fsm_call.values.evidence import Evidence
from fsm_call.values.notes import with_notes
from fsm_call.values.setting import Setting

SHOWN = 8  # examples in a prompt; each costs as much as the request and its call


class Briefing(NamedTuple):
    messages: list[Message]
    shared: int  # how many of them other requests are likely to start with too
    examples: Sequence[Example]  # that are among the messages
    background: str  # what values may be copied from, apart from the request


class Guidance:
    def __init__(self, instructions: str | None, examples: Sequence[Example], similarity: Similarity) -> None:
        self.instructions = instructions
        self.examples = examples
        self.similarity = similarity
        self._examples_by_set: WeakKeyDictionary[CompiledSet, Sequence[Example]] = WeakKeyDictionary()
        self.index = lru_cache(maxsize=32)(self._index)

    def review(self, request: Request) -> Review:
        background = Evidence("\n".join(filter(None, [self.instructions, request.context])), request.setting)
        certain = request.options.thresholds.choice
        return Review(request.offered.functions, request.evidence, background, certain, request.is_extraction)

    def plain_call(self, request: Request, proposal: Proposal) -> Call:
        """The call for a caller that always gets one, with its doubts marked."""
        return request.offered.finished(self.review(request).call(proposal))

    def teach(self, compiled: CompiledSet, examples: Callable[[], Sequence[Example]]) -> None:
        """Give one set examples of its own that were checked, before its first request."""
        if compiled not in self._examples_by_set:
            self._examples_by_set[compiled] = examples()

    def _index(self, compiled: CompiledSet) -> ExampleIndex:
        """One decoder may meet several sets, so examples of other functions are only set aside."""
        if compiled in self._examples_by_set:
            return ExampleIndex(self._examples_by_set[compiled], self.similarity)
        usable = [example for example in self.examples if all(c.name in compiled.signatures for c in example.calls)]
        if len(usable) < len(self.examples):
            first = next(example for example in self.examples if example not in usable)
            notice(f"{first.place}: its function is not on offer, so examples like it are not used")
        return ExampleIndex(checked(usable, compiled), self.similarity)

    def brief(
        self, request: Request, examples: Sequence[Example] = (), parameters: Sequence[Parameter] = ()
    ) -> Briefing:
        """Instructions join the system message. Examples and the context come last, so the prefix stays shared.

        The request gets notes on what its dates and amounts are for these `parameters`.
        """
        messages = list(request.messages)
        asked = max(place for place, message in enumerate(messages) if message["role"] == "user")
        messages[asked] = {**messages[asked], "content": with_notes(request.evidence[0], parameters)}
        *earlier, last = messages
        if self.instructions and earlier and earlier[0]["role"] == "system":
            earlier[0] = {"role": "system", "content": f"{self.instructions}\n\n{earlier[0]['content']}"}
        elif self.instructions:
            earlier.insert(0, {"role": "system", "content": self.instructions})
        if request.context:
            last = {**last, "content": f"{request.context}\n\n{last['content']}"}
        examples = examples if last["role"] == "user" else ()  # a result must follow its call
        turns = [turn for example in examples for turn in _turns(example, request.setting, parameters)]
        background = "\n".join(filter(None, [self.instructions, request.context]))
        return Briefing([*earlier, *turns, last], len(earlier), examples, background)


def _turns(example: Example, setting: Setting, parameters: Sequence[Parameter]) -> list[Message]:
    calls = [{"type": "function", "function": {"name": c.name, "arguments": c.parameters}} for c in example.calls]
    # An example with dates and no `now` would get notes that contradict its call.
    prompt = (
        with_notes(Evidence(example.prompt, setting.at(example.now)), parameters) if example.now else example.prompt
    )
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": "", "tool_calls": calls}]
