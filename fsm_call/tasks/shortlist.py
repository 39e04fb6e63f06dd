"""When the list of functions is too long for a prompt, show only those nearest to the request."""

from collections.abc import Callable
from dataclasses import dataclass

from fsm_call.arguments.narrowing import subset
from fsm_call.relevance.similarity import Similarity
from fsm_call.tasks.request import Tools


@dataclass(frozen=True)
class ShortlistSize:
    listing_tokens: int = 3000  # past this, each prompt gets a shortlist
    shortlist: int = 8


class Shortlister:
    def __init__(self, similarity: Similarity, size: ShortlistSize) -> None:
        self._similarity = similarity
        self._size = size

    def shown(
        self, tools: Tools, prompt: str, context: int, listing_tokens: Callable[[], int], votes: dict[str, float]
    ) -> Tools:
        functions, most = tools.given.functions, self._size.shortlist
        if len(functions) <= most or listing_tokens() <= min(self._size.listing_tokens, context // 2):
            return tools
        cosines = self._similarity.match(tools.compiled, prompt).cosines
        best = (-cosines - [votes.get(function.name, 0.0) for function in functions]).argsort(kind="stable")[:most]
        names = tuple(functions[index].name for index in sorted(best))
        return Tools(tools.given, subset(tools.compiled, names), is_recurring=False)
