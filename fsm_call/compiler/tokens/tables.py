"""The layout of the token tables, and the checks that make them safe for a kernel to read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsm_call.compiler.dfa.machine import (
    CALL,
    CALL_MIXED,
    COUNTER,
    EFFECT,
    EXIT,
    HIGH,
    LEAST,
    LOW,
    NEXT,
    RESUME,
    RULE,
    TARGET,
    UNBOUNDED,
    Ints,
)
from fsm_call.compiler.tokens.vocabulary import BEGIN, CHILDREN, END, LABEL, VocabularyArrays

# A state is a row of these.
DISTANCE = 0  # bytes to the end, or to that of its nested part, if no counter is in the way; -1 if no token leads here
MASK = 1  # its row of `masks`, or -1 for a narrow state
LIST = 2  # its list of the allowed tokens that are not in the mask
LIMIT = 3  # the most characters that the open string may reach, or UNBOUNDED
TRUST = 4  # which tokens of the mask need no replay to be checked against the counters
HEIGHT = 5  # the least nesting that this end needs
TRUST_NONE, TRUST_PLAIN, TRUST_ALL = range(3)
FARTHEST = 2**30


class Tables(NamedTuple):
    """A state allows these tokens for some counters and stack. Replaying a token's bytes over `edges` gives its
    next state, and tells whether the present ones allow it."""

    first: Ints  # [states + 1], edges [edges, 4] and rules [rules, 4] as in `dfa.machine`
    edges: Ints
    rules: Ints
    states: Ints  # [states, 6]
    masks: Ints  # [masks, words] distinct bitmasks
    list_first: Ints  # [lists + 1] list i is list_ids[list_first[i]:list_first[i + 1]]
    list_ids: Ints
    returns: Ints  # [returns, 4] as in `dfa.machine`


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"invalid {what}")


def _within(values: NDArray[Any], low: int, end: int) -> bool:
    return not values.size or bool(low <= values.min() and values.max() < end)


def _are_offsets(offsets: Ints, total: int) -> bool:
    return len(offsets) > 1 and offsets[0] == 0 and offsets[-1] == total and bool((offsets[1:] >= offsets[:-1]).all())


def _check_shapes(arrays: Tables | VocabularyArrays, widths: tuple[int | None, ...]) -> None:
    array: Any
    for name, array, width in zip(arrays._fields, arrays, widths, strict=True):
        _require(array.dtype == (np.uint8 if name == "data" else np.int32), f"type of {name}")
        _require(array.ndim and array.shape[1:] == (() if width is None else (width,)), f"shape of {name}")


def check_tables(tables: Tables, tokens: int) -> None:
    """Raise ValueError unless every index in the tables is in range: kernels don't check."""
    first, edges, rules, states, masks, list_first, list_ids, returns = tables
    _check_shapes(tables, (None, 4, 4, 6, (tokens + 31) // 32, None, None, 4))
    _require(len(first) == len(states) + 1 and _are_offsets(first, len(edges)), "edge offsets")
    _require(_within(edges[:, LOW : HIGH + 1], 0, 256), "bytes")
    _require(_within(edges[:, TARGET], 0, len(states)), "target states")
    _require(_within(edges[:, RULE], -1, len(rules)), "rule numbers")
    _require(_within(rules[:, COUNTER], 0, 2) and _within(rules[:, EFFECT], 0, CALL_MIXED), "rules")
    _require(_within(rules[rules[:, EFFECT] >= CALL, LEAST], 0, len(returns)), "calls")
    _require(_within(returns[:, EXIT : RESUME + 1], 0, len(states)), "returns")
    _require((returns[:, NEXT] < np.arange(len(returns))).all(), "chains of returns")
    _require(_are_offsets(list_first, len(list_ids)) and _within(list_ids, 0, tokens), "token lists")
    _require(_within(states[:, MASK], -1, len(masks)), "mask numbers")
    _require(_within(states[:, LIST], 0, len(list_first) - 1), "list numbers")
    _require(_within(states[:, LIMIT], 0, UNBOUNDED + 1), "string limits")
    _require(_within(states[:, DISTANCE], -1, FARTHEST + 1) and states[0, DISTANCE] > 0, "distances")
    _require(not tokens % 32 or not (masks[:, -1] >> tokens % 32).any(), "bits past the last token")


def check_vocabulary(arrays: VocabularyArrays) -> None:
    data, offsets, trie, order, fits, plain, atoms = arrays
    tokens = offsets.size - 1
    _check_shapes(arrays, (None, None, 5, None, (tokens + 31) // 32, None, None))
    _require(_are_offsets(offsets, len(data)), "token offsets")
    _require(len(fits) and len(plain) == fits.shape[1], "length masks")
    _require(_within(order, 0, tokens) and _within(atoms, 0, tokens), "token ids")
    _require(len(trie) > 1 and _within(trie[:, LABEL], 0, 256), "trie labels")
    _require(_within(trie[:, BEGIN : END + 1], 0, len(order) + 1), "trie ranges")
    _require(_are_offsets(trie[:, CHILDREN] - 1, len(trie) - 2), "trie children")
    _require((trie[:-1, CHILDREN] > np.arange(len(trie) - 1)).all(), "trie order")
