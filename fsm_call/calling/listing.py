"""A function set as one model is shown it and writes calls to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from fsm_call.calling.narrowing import subset
from fsm_call.calling.request import Tools
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.sets import with_key
from fsm_call.compiler.tokens.vocabulary import Vocabulary
from fsm_call.decoding.affinity import Affinity
from fsm_call.decoding.dfa_constraint import DfaConstraint, Shortcuts
from fsm_call.decoding.mentions import Keys
from fsm_call.decoding.prompt.codec import Codec
from fsm_call.decoding.prompt.formats import CallFormat
from fsm_call.decoding.prompt.prompter import Prompter
from fsm_call.decoding.scanner import NAMED
from fsm_call.encoder.profiles import profile
from fsm_call.encoder.similarity import Similarity
from fsm_call.models.protocol import Embed
from fsm_call.models.runtime.sequence import Pause, Work

_LONGEST_TOKEN = 10  # characters, on average; a longer list isn't worth tokenising


@dataclass(frozen=True)
class ShortlistSize:
    listing_tokens: int = 3000  # past this, each prompt gets a shortlist
    shortlist: int = 8


class Shortlister:
    """When the list is too long for a prompt, only the functions nearest to the request are shown."""

    def __init__(self, similarity: Similarity, size: ShortlistSize) -> None:
        self._similarity = similarity
        self._size = size

    def shown(
        self, tools: Tools, prompt: str, context: int, listing_tokens: Callable[[], int], votes: dict[str, float]
    ) -> Work[Tools]:
        functions, most = tools.compiled.functions.functions, self._size.shortlist
        room = min(self._size.listing_tokens, context // 2)
        if len(functions) <= most or (len(tools.given.text) < _LONGEST_TOKEN * room and listing_tokens() <= room):
            return tools
        for _ in self._similarity.prepare(tools.compiled):
            yield Pause()
        cosines = self._similarity.match(tools.compiled, prompt).cosines
        best = (-cosines - [votes.get(function.name, 0.0) for function in functions]).argsort(kind="stable")[:most]
        names = tuple(functions[index].name for index in sorted(best))
        return Tools(tools.given, subset(tools.compiled, names), is_recurring=False)


class Listing:
    """All that requests with these functions share."""

    def __init__(
        self,
        shown: CompiledSet,
        compiled: CompiledSet,
        prompter: Prompter,
        codec: Codec,
        embed: Embed | None,
        shortcuts: Shortcuts,
    ) -> None:
        """The model reads `shown`, and may write any call of `compiled`."""
        self.shown = shown
        self.prompter = prompter
        self.compiled = with_key(compiled, prompter.format.key)
        self._codec = codec
        self._shortcuts = shortcuts
        self.constraint = self._constraint(shortcuts)
        self.keys = Keys(compiled.signatures)
        profiles = {name: profile(signature) for name, signature in shown.signatures.items()}
        self.affinity = Affinity(
            codec.encode, embed, {name: (p.summaries[0], p.details) for name, p in profiles.items()}
        )

    @cached_property
    def dense(self) -> DfaConstraint:
        """It asks for every logit, which a draw on a GPU needs."""
        return self._constraint(replace(self._shortcuts, sparse_head=False))

    def _constraint(self, shortcuts: Shortcuts) -> DfaConstraint:
        """A budget never cuts into the name."""
        enders = _enders(self._codec.vocabulary, self.prompter.format)
        return DfaConstraint(
            self.compiled.cursor(), self._codec, shortcuts, enders, lambda text: bool(NAMED.match(text))
        )


@lru_cache(maxsize=8)
def _enders(vocabulary: Vocabulary, form: CallFormat) -> dict[int, bytes]:
    """The tokens that end a call and run on into the model's text after it, each with its part inside the call.

    Qwen nearly always ends on one like `"}}\\n`. Without them its strings would run on.
    """
    tails = [tail.encode() for tail in (form.between, form.end) if tail]
    found = {}
    for token, text in enumerate(vocabulary.tokens):
        if b"}" in text:
            inside, brace, beyond = text.rpartition(b"}")
            if beyond and any(tail.startswith(brace + beyond) for tail in tails):
                found[token] = inside + brace
            elif beyond and any(tail.startswith(beyond) for tail in tails):  # the call has more members, such as an id
                found[token] = inside + brace + brace
    return found
