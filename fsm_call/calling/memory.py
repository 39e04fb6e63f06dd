"""Look a request up among the user's examples, which go before any model."""

from collections.abc import Sequence

from fsm_call.calling.guidance import Guidance
from fsm_call.calling.request import Request
from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.precedents import Precedents, Wording, precedents_of, recalled, words_of
from fsm_call.proposal import Proposal


class Memory:
    """The examples that were given just now, and behind them those that a folder learned."""

    def __init__(self, guidance: Guidance, learned: Precedents) -> None:
        self._guidance, self._learned = guidance, learned
        self._indexed: Sequence[Example] = ()
        self._words: list[set[str]] = []

    def recall(self, request: Request) -> list[Proposal] | None:
        """The call of a matching example, or an empty list if that is no command. None if no example matches."""
        examples = [*self._guidance.examples, *request.examples] if request.examples else self._guidance.examples
        if request.is_extraction or request.follows_result or not (examples or self._learned):
            return None
        if examples is not self._indexed:
            self._indexed, self._words = examples, [words_of(example.prompt) for example in examples]
        wording = Wording(request.evidence[0], functions := request.offered.functions)
        plain = wording.plain_words
        near = [example for example, words in zip(examples, self._words, strict=True) if plain <= words]
        found = recalled(wording, precedents_of(near, functions, request.setting), functions)
        return recalled(wording, self._learned, functions) if found is None else found
