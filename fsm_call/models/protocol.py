"""All that the decoder sees of a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fsm_call.models.checkpoint.template import Template

Ids = NDArray[np.int32]
Floats = NDArray[np.float32]
Scores = tuple[Ids | None, Floats]  # token ids and their logits; None stands for every id
Embed = Callable[[list[int]], Floats]  # [tokens, dim] input embeddings as unit vectors, less their common direction


class LogitsQuery(NamedTuple):
    """Asks for the logits that follow one token of an extension."""

    place: int
    ids: Ids
    wide: bool  # every logit is wanted, and not only those of `ids`
    bitmask: Ids | None = None  # lets a device return only `ids`, the best few of these, and the best of all
    summary: Callable[[Floats], Scores] | None = None  # a runtime may return this in place of every logit


class Extension(NamedTuple):
    """A tree of tokens to hang from the end of a sequence."""

    sequence: Any  # from `Runtime.open`
    tokens: list[int]
    parents: list[int]  # each token's parent in this list, or -1
    queries: list[LogitsQuery]


class Runtime(Protocol):
    """Runs the weights. A prefix and a sequence are its own objects, which hold their KV caches."""

    batches: bool  # more tokens in a pass cost little
    on_device: bool  # logits are costly to bring back, so queries come with bitmasks
    context: int  # the most tokens in a sequence

    def prefill(self, tokens: list[int], known: Any = None, common: int = 0) -> Any:
        """A read-only prefix, whose first `common` tokens are those of the prefix `known`."""

    def open(self, prefix: Any) -> Any:
        """A sequence that starts with a prefix, or with nothing."""

    def run(self, extensions: Sequence[Extension]) -> list[list[Scores]]:
        """One pass, with scores for each query. `keep` or `close` follows for each sequence."""

    def keep(self, sequence: Any, path: Sequence[int]) -> None:
        """Make one path of the last tree part of the sequence, and forget the rest."""

    def close(self, sequence: Any) -> None: ...


class PrefixStorage(Protocol):
    """How a runtime's prefixes go to disk."""

    identity: str  # of all that their numbers depend on
    token_bytes: int
    state_bytes: int  # that a prefix of any length has besides

    def to_arrays(self, prefix: Any) -> Iterable[tuple[str, NDArray[Any]]]: ...

    def from_arrays(self, arrays: Mapping[str, NDArray[Any]], tokens: int) -> Any:
        """The arrays are read-only."""


class AddedToken(Protocol):
    @property
    def content(self) -> str: ...

    @property
    def special(self) -> bool: ...


class TextTokenizer(Protocol):
    @property
    def added(self) -> Mapping[int, AddedToken] | None:
        """None if the model doesn't tell."""

    @property
    def end_tokens(self) -> frozenset[int]: ...

    def encode(self, text: str) -> list[int]: ...


@dataclass(frozen=True)
class Model:
    tokenizer: TextTokenizer
    template: Template
    runtime: Runtime
    vocabulary_file: str  # a tokenizer.json or a vocab.json
    embed: Embed | None = None
    storage: PrefixStorage | None = None
