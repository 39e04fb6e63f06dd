"""A runtime that keeps its answers on disk, so that a second run only computes where its tokens differ.

An answer is keyed by the weights, their number type, the runtime's code, every token before it and the mask.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from benchmarks.kept import Kept
from fsm_call.calling.engine import Engine, Tuning
from fsm_call.calling.loading import load_engine
from fsm_call.compiler.tokens.vocabulary import members
from fsm_call.models.protocol import Extension, LogitsQuery, Runtime, Scores
from fsm_call.models.runtime.prefixes import PrefixCache
from fsm_call.models.runtime.scheduler import Batching
from llm_sdk.loading import default_device

_BEST, _ALLOWED = 48, 6


def keeping_engine(name: str, dtype: str | None = None) -> Engine:
    """By default in int8 on a CPU and float32 on a GPU, where drafts and the size of a batch change no result."""
    engine = load_engine(name, dtype=dtype or (None if default_device() == "cpu" else "float32"))
    assert engine.model.storage
    kept = Kept("scores", engine.model.storage.identity)
    model = replace(engine.model, runtime=_KeepingRuntime(engine.model.runtime, kept), storage=None)
    return Engine(model, engine.calibration, Tuning(Batching(2000, 30_000, draft_tokens=0)))


@dataclass
class _Sequence:
    prefix: tuple[int, ...]
    tokens: list[int] = field(default_factory=list)
    tree: list[int] = field(default_factory=list)
    inner: Any = None
    fed: int = 0  # of `tokens`, to the real runtime
    backlog: int | None = None  # tokens that went in before the last tree, if the real runtime saw that


class _KeepingRuntime:
    batches = on_device = True  # with a mask, an answer is a few numbers

    def __init__(self, inner: Runtime, kept: Kept) -> None:
        self.context, self._inner, self._kept = inner.context, inner, kept
        self._prefixes = PrefixCache(inner, None)

    def prefill(self, tokens: list[int], known: Any = None, common: int = 0) -> tuple[int, ...]:
        return tuple(tokens)

    def open(self, prefix: tuple[int, ...] | None) -> _Sequence:
        return _Sequence(prefix or ())

    def run(self, extensions: Sequence[Extension]) -> list[list[Scores]]:
        keys = [[_key(extension, query) for query in extension.queries] for extension in extensions]
        missed = [(e, own) for e, own in zip(extensions, keys, strict=True) if any(k not in self._kept for k in own)]
        for extension in extensions:
            extension.sequence.tree, extension.sequence.backlog = extension.tokens, None
        results = self._inner.run([self._caught_up(extension) for extension, _ in missed]) if missed else []
        for (extension, own), answers in zip(missed, results, strict=True):
            for key, query, (ids, logits) in zip(own, extension.queries, answers, strict=True):
                self._kept[key] = _packed(ids, logits, query)
        return [[_unpacked(*self._kept[key]) for key in own] for own in keys]

    def _caught_up(self, extension: Extension) -> Extension:
        sequence = extension.sequence
        if sequence.inner is None:
            sequence.inner = self._inner.open(self._prefixes.get(sequence.prefix, False) if sequence.prefix else None)
        backlog = sequence.tokens[sequence.fed :]
        shift = sequence.backlog = len(backlog)
        parents = [*range(-1, shift - 1), *(parent + shift for parent in extension.parents)]
        queries = [query._replace(place=query.place + shift, summary=None) for query in extension.queries]
        return Extension(sequence.inner, backlog + extension.tokens, parents, queries)

    def keep(self, sequence: _Sequence, path: Sequence[int]) -> None:
        sequence.tokens += [sequence.tree[place] for place in path]
        if (shift := sequence.backlog) is not None:
            self._inner.keep(sequence.inner, [*range(shift), *(place + shift for place in path)])
            sequence.fed, sequence.backlog = len(sequence.tokens), None

    def close(self, sequence: _Sequence) -> None:
        if sequence.inner is not None:
            self._inner.close(sequence.inner)


def _packed(ids: Any, logits: Any, query: LogitsQuery) -> tuple[Any, ...]:
    """Of a whole row, the listed ids and the best few; the rest share their probability evenly."""
    if ids is not None:
        return ids.tolist(), logits.tolist()
    if query.bitmask is not None:  # a CPU leaves the masking to its caller
        allowed = members(query.bitmask)
        ids = np.union1d([*allowed[np.argsort(-logits[allowed])[:_ALLOWED]], logits.argmax()], query.ids)
        return ids.tolist(), logits[ids].tolist()
    ids = np.union1d(np.argpartition(-logits, _BEST)[:_BEST], query.ids)
    rest = np.delete(logits, ids).astype(np.float64)
    return ids.tolist(), logits[ids].tolist(), len(logits), float(np.log(np.exp(rest).mean()))


def _unpacked(ids: list[int], logits: list[float], size: int = 0, rest: float = 0.0) -> Scores:
    if not size:
        return np.array(ids, np.int32), np.array(logits, np.float32)
    row = np.full(size, rest, np.float32)
    row[ids] = logits
    return None, row


def _key(extension: Extension, query: LogitsQuery) -> str:
    path, place = [], query.place
    while place >= 0:
        path.append(extension.tokens[place])
        place = extension.parents[place]
    numbers = np.array([*extension.sequence.prefix, *extension.sequence.tokens, *path[::-1], -1, *query.ids], np.int32)
    return hashlib.sha256(
        numbers.tobytes() + (b"all" * query.wide if query.bitmask is None else query.bitmask.tobytes())
    ).hexdigest()
