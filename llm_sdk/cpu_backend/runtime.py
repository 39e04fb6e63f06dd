"""Extend many sequences, each by a tree of tokens, in one pass of the CPU's kernels."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from fsm_call.models.kernels.tiles import Block, cut_into_tiles
from fsm_call.models.protocol import Extension, LogitsQuery, Scores
from llm_sdk.cpu_backend.kv_cache import EMPTY, PagedSequence, Pages, Prefix
from llm_sdk.cpu_backend.layout import Layout
from llm_sdk.cpu_backend.network import Network
from llm_sdk.cpu_backend.states import Memory, State, States
from llm_sdk.trees import chain, visibility

_CHUNK = 128  # tokens of a prefill in one pass
_SNAPSHOTS = 3  # of a prefix; each takes as much memory as a thousand tokens or more


class CpuRuntime:
    batches = True
    on_device = False

    def __init__(self, network: Network, pages: Pages, states: States | None, context: int) -> None:
        self.context = context
        self._network = network
        self._pages = pages
        self._states = states

    def open(self, prefix: Prefix | None) -> PagedSequence:
        prefix = prefix or EMPTY
        state = self._states and (prefix.snapshots[len(prefix.slots)] if len(prefix.slots) else self._states.empty)
        return PagedSequence(prefix, Memory(state) if state else None)

    def keep(self, sequence: PagedSequence, path: Sequence[int]) -> None:
        kept = [sequence.tentative[place] for place in path]
        sequence.free[:0] = sorted(set(sequence.tentative).difference(kept))
        sequence.slots += kept
        sequence.tentative = []
        if self._states and sequence.memory:
            self._states.keep(sequence.memory, path)

    def close(self, sequence: PagedSequence) -> None:
        self._pages.release(sequence)
        if self._states and sequence.memory:
            self._states.release(sequence.memory)

    def prefill(self, tokens: list[int], known: Prefix | None = None, common: int = 0) -> Prefix:
        """A recurrent state can't be wound back, so a hybrid goes on from the last snapshot in the common part."""
        known = known or EMPTY
        start = max([0, *(place for place in known.snapshots if place <= common)]) if self._states else common
        snapshots = {place: state for place, state in known.snapshots.items() if place == start}
        sequence = self.open(Prefix(known.slots[:start], known.pages[:start], snapshots))
        if state := self._feed(sequence, tokens[start:common]):
            snapshots[common] = state
            if len(known.snapshots) < _SNAPSHOTS:  # the next prefix is likely to part there too
                known.snapshots[common] = state
        if state := self._feed(sequence, tokens[common:]):
            snapshots[len(tokens)] = state
        return self._pages.extended(sequence.prefix, sequence.pages, len(sequence.slots), snapshots)

    def _feed(self, sequence: PagedSequence, tokens: list[int]) -> State | None:
        """Returns a snapshot, if there were tokens and recurrent layers."""
        for start in range(0, len(tokens), _CHUNK):
            chunk = tokens[start : start + _CHUNK]
            self.run([Extension(sequence, chunk, chain(len(chunk)), [])])
            self.keep(sequence, range(len(chunk)))
        if not (tokens and sequence.memory):
            return None
        sequence.memory.is_shared = True
        return sequence.memory.state

    def run(self, extensions: Sequence[Extension]) -> list[list[Scores]]:
        order = sorted(range(len(extensions)), key=lambda number: id(extensions[number].sequence.prefix))
        scores = iter(self._network.forward(self._lay_out([extensions[number] for number in order])))
        results = {number: [next(scores) for _ in extensions[number].queries] for number in order}
        return [results[number] for number in range(len(extensions))]

    def _lay_out(self, extensions: Sequence[Extension]) -> Layout:
        """Sequences with one prefix make one block, so that they read it together."""
        tokens: list[int] = []
        queries: list[LogitsQuery] = []
        positions, slots, blocks, shape = [], [], [], self._network.shape
        for _, group in groupby(extensions, key=lambda extension: id(extension.sequence.prefix)):
            sharing, own, places, row = list(group), list[int](), [], 0
            rows = sum(len(extension.tokens) for extension in sharing)
            visible = np.zeros((rows, rows + sum(len(extension.sequence.slots) for extension in sharing)), bool)
            for sequence, new, parents, asked in sharing:
                sequence.tentative, sees = self._pages.take(sequence, len(new)), visibility(parents)
                end = len(own) + len(sequence.slots)
                visible[row : row + len(new), len(own) : end] = True
                visible[row : row + len(new), end : end + len(new)] = sees
                length = len(sequence.prefix.slots) + len(sequence.slots)
                positions.append(sees.sum(1) + (length - 1))
                places += [np.arange(len(sequence.prefix.slots), length), positions[-1]]
                queries += [query._replace(place=len(tokens) + query.place) for query in asked]
                own += sequence.slots + sequence.tentative
                slots += sequence.tentative
                tokens += new
                row += len(new)
            blocks.append(Block(sequence.prefix.slots, np.array(own, np.int64), np.concatenate(places), visible))
        highest = max(tokens + [query.ids.max(initial=0) for query in queries])
        if min(tokens) < 0 or highest >= shape.logits:
            raise IndexError("a token is outside the model's vocabulary")
        tiles = cut_into_tiles(self._network.target, shape.heads // shape.kv_heads, blocks)
        walk = self._states.walk([(own.sequence.memory, own.parents) for own in extensions]) if self._states else None
        return Layout(np.array(tokens), np.concatenate(positions), np.array(slots, np.int64), tiles, queries, walk)
