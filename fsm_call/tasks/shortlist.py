"""When the list of functions is too long for a prompt, show only those nearest to the request."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from fsm_call.automaton import CompiledSet
from fsm_call.compiler import compile_set
from fsm_call.functions.model import FunctionSet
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
        self._subset = lru_cache(maxsize=32)(_subset)

    def shown(self, tools: Tools, prompt: str, context: int, listing_tokens: Callable[[], int]) -> Tools:
        functions, most = tools.given.functions, self._size.shortlist
        if len(functions) <= most or listing_tokens() <= min(self._size.listing_tokens, context // 2):
            return tools
        best = (-self._similarity.match(tools.compiled, prompt).cosines).argsort(kind="stable")[:most]
        names = tuple(functions[index].name for index in sorted(best))
        return Tools(tools.given, self._subset(tools.compiled, names), is_recurring=False)


def _subset(whole: CompiledSet, names: tuple[str, ...]) -> CompiledSet:
    kept = FunctionSet(functions=tuple(whole.functions.by_name[name] for name in names), source=whole.functions.source)
    return compile_set(kept, whole.vocabulary, False, lenient=whole.stored.lenient, depth=whole.stored.depth)
