"""A vocabulary, prepared once: its bytes, their trie, and masks by token length."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.dfa.machine import Ints

Bytes = NDArray[np.uint8]

# A trie node is a row of these. Nodes are in level order, so that siblings are adjacent and sorted.
LABEL, CHILDREN = 0, 1  # its byte; its first child (the next row's is where its children end)
BEGIN, OWN_END, END = 2, 3, 4  # order[BEGIN:OWN_END] end here, and order[BEGIN:END] are in its subtree
_LENGTH_MASKS = 129
_TEXT_RUN = re.compile(rb'[^"\\\x00-\x1f]*')
_CONTINUATIONS = bytes(range(0x80, 0xC0))


class VocabularyArrays(NamedTuple):
    data: Bytes  # token t is data[offsets[t]:offsets[t + 1]]
    offsets: Ints  # [tokens + 1]
    trie: Ints  # [nodes + 1, 5]
    order: Ints  # the tokens that have bytes, sorted by them
    fits: Ints  # [lengths, words] row n: the tokens that start with at most n characters of string text
    plain: Ints  # [words] the tokens that are whole characters of string text, and that `fits` measures
    atoms: Ints  # the one-byte tokens, and one-character tokens that those can't spell; letters first


@dataclass(frozen=True, eq=False)
class Vocabulary:
    arrays: VocabularyArrays

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.arrays.offsets.tobytes() + self.arrays.data.tobytes()).hexdigest()

    @cached_property
    def tokens(self) -> list[bytes]:
        data, offsets = self.arrays.data.tobytes(), self.arrays.offsets.tolist()
        return [data[begin:end] for begin, end in zip(offsets, offsets[1:], strict=False)]

    def __len__(self) -> int:
        return len(self.arrays.offsets) - 1

    def text(self, tokens: Iterable[int]) -> bytes:
        return b"".join([self.tokens[token] if token < len(self) else b"" for token in tokens])

    def spell(self, text: bytes) -> list[int]:
        """Cut text into ordinary tokens, longest first. Bytes that no token covers are skipped."""
        trie, tokens, at = self.arrays.trie, [], 0
        while at < len(text):
            node, longest = 0, (-1, at + 1)
            for end in range(at, len(text)):
                first, last = trie[node : node + 2, CHILDREN]
                node = first + np.searchsorted(trie[first:last, LABEL], text[end])
                if node == last or trie[node, LABEL] != text[end]:
                    break
                if trie[node, OWN_END] > trie[node, BEGIN]:
                    longest = (int(self.arrays.order[trie[node, OWN_END] - 1]), end + 1)
            token, at = longest
            tokens += [token] if token >= 0 else []
        return tokens


def prepare(tokens: list[bytes]) -> Vocabulary:
    order = sorted((index for index, token in enumerate(tokens) if token), key=tokens.__getitem__)
    runs = [token[: _TEXT_RUN.match(token).end()] for token in tokens]  # type: ignore[union-attr]
    lengths = np.array([len(run.translate(None, _CONTINUATIONS)) for run in runs])
    whole = [
        len(run) > 0 and run.decode(errors="ignore").encode() == token for run, token in zip(runs, tokens, strict=True)
    ]
    return Vocabulary(
        VocabularyArrays(
            data=np.frombuffer(b"".join(tokens), np.uint8).copy(),
            offsets=np.cumsum([0, *map(len, tokens)], dtype=np.int32),
            trie=_trie([tokens[index] for index in order]),
            order=np.array(order, np.int32),
            fits=np.stack([bitmask(lengths <= room) for room in range(_LENGTH_MASKS)]),
            plain=bitmask(np.array(whole) & (lengths < _LENGTH_MASKS)),
            atoms=_atoms(tokens),
        )
    )


@cache
def byte_vocabulary() -> Vocabulary:
    """For a set that only checks calls, and so needs no model."""
    return prepare([bytes([byte]) for byte in range(256)])


def bitmask(flags: NDArray[np.bool_]) -> Ints:
    """Token t is bit t % 32 of word t // 32."""
    return np.packbits(np.pad(flags, (0, -len(flags) % 32)), bitorder="little").view("<i4")


def members(mask: Ints) -> NDArray[np.intp]:
    return np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little").view(bool))


def _trie(tokens: list[bytes]) -> Ints:
    nodes = [(0, 0, 0, len(tokens))]  # label, depth, and the range of its subtree
    rows = []
    for label, depth, begin, end in nodes:
        at = begin
        while at < end and len(tokens[at]) == depth:
            at += 1
        rows.append((label, len(nodes), begin, at, end))
        while at < end:
            start, byte = at, tokens[at][depth]
            while at < end and tokens[at][depth] == byte:
                at += 1
            nodes.append((byte, depth + 1, start, at))
    return np.array([*rows, (0, len(nodes), 0, 0, 0)], np.int32)


def _atoms(tokens: list[bytes]) -> Ints:
    single = {token[0] for token in tokens if len(token) == 1}
    atoms = {
        token: index
        for index, token in enumerate(tokens)
        if len(token) == 1 or (not single.issuperset(token) and len(token.decode(errors="replace")) == 1)
    }
    return np.array([atoms[token] for token in sorted(atoms, key=lambda token: (not token.isalnum(), token))], np.int32)
