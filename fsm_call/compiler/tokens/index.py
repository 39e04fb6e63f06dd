"""Build the token tables. What a string of any text allows is only found once for a vocabulary."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from fsm_call import limits
from fsm_call.compiler.dfa.build import build_dfa
from fsm_call.compiler.dfa.machine import CEILING, COUNTER, MOST, ORIGIN, UNBOUNDED, Ints, Machine
from fsm_call.compiler.dfa.walk import follow_each
from fsm_call.compiler.regex.tree import concat
from fsm_call.compiler.schema.shapes import String
from fsm_call.compiler.schema.trees.containers import AFTER_STRING
from fsm_call.compiler.schema.trees.strings import Strings
from fsm_call.compiler.tokens.class_walk import with_patterns
from fsm_call.compiler.tokens.distances import distances_and_heights
from fsm_call.compiler.tokens.tables import (
    DISTANCE,
    HEIGHT,
    LIMIT,
    TRUST,
    TRUST_ALL,
    Tables,
)
from fsm_call.compiler.tokens.trie_walk import LEFT, MEMO, Walks, indexed
from fsm_call.compiler.tokens.vocabulary import (
    Vocabulary,
)

_THINNING = 8


class TooManyWideStates(Exception):
    def __init__(self, state: int) -> None:
        self.state = state


_PLAIN_WALKS: WeakKeyDictionary[Vocabulary, Walks] = WeakKeyDictionary()


def build_tables(dfa: Machine, vocabulary: Vocabulary) -> Tables:
    if vocabulary not in _PLAIN_WALKS:
        _PLAIN_WALKS[vocabulary] = _walk_plain_string(vocabulary)
    states, origins = _states_of(dfa, vocabulary), dfa.marks[:, ORIGIN].copy()
    narrow = 50 * len(states)  # a narrow state takes a few dozen steps
    known = with_patterns(dfa, vocabulary.arrays, origins, states, _PLAIN_WALKS[vocabulary])
    walk = partial(indexed, dfa, vocabulary.arrays, origins, known)
    stopped_at, walks, list_first, list_ids = walk(states, limits.TRIE_STEPS // 8 + narrow)
    if stopped_at >= 0:  # a long walk is tried on a sample first, so that a refusal comes quickly
        stopped_at = walk(_sampled(states, origins), (limits.TRIE_STEPS + narrow) // _THINNING)[0]
        if stopped_at < 0:
            stopped_at, walks, list_first, list_ids = walk(states, 2 * limits.TRIE_STEPS + narrow)
    if stopped_at >= 0:
        raise TooManyWideStates(stopped_at)
    # Inside a string, only its length can rule a token out.
    has_lengths = (dfa.rules[dfa.rules[:, COUNTER] == 0, MOST] < UNBOUNDED).any()
    is_free = (origins == 0) & (states[:, LIMIT] == UNBOUNDED) if has_lengths else origins >= 0
    states[is_free | (not len(dfa.rules)), TRUST] = TRUST_ALL
    masks = walks.masks.reshape(-1, len(vocabulary.arrays.plain)).copy()
    lists = list_first.copy(), list_ids.copy()
    return Tables(dfa.first.copy(), dfa.edges.copy(), dfa.rules, states, masks, *lists, dfa.returns)


def _states_of(dfa: Machine, vocabulary: Vocabulary) -> Ints:
    states = np.empty((len(dfa.marks), 6), np.int32)
    states[:, DISTANCE], states[:, HEIGHT] = distances_and_heights(dfa, vocabulary.arrays)
    states[:, LIMIT] = dfa.marks[:, CEILING]
    return states


def _walk_plain_string(vocabulary: Vocabulary) -> Walks:
    """Of the tokens that leave it, only those that go on as JSON can are kept."""
    (dfa, _), arrays = build_dfa([concat(Strings().node(String()), AFTER_STRING)]), vocabulary.arrays
    origins, nothing = dfa.marks[:, ORIGIN].copy(), np.empty(0, np.int32)
    known = Walks(nothing.reshape(0, 5), nothing, nothing)
    states = _states_of(dfa, vocabulary)
    shared, memos, masks = indexed(dfa, arrays, origins, known, states, 2**62)[1]
    for origin in np.flatnonzero(shared[:, MEMO] >= 0):
        _, _, begin, count, left = shared[origin]
        leaving, state = memos[begin + count : begin + count + left], int(np.argmax(origins == origin))
        kept = leaving[follow_each(dfa.first, dfa.edges, state, arrays.data, arrays.offsets, leaving) >= 0]
        leaving[: len(kept)], shared[origin, LEFT] = kept, len(kept)
    return Walks(shared, memos.copy(), masks.copy())


def _sampled(states: Ints, origins: Ints) -> Ints:
    """One in `_THINNING` of the states, or of their origins. The others look finished, so no walk starts there."""
    draws = np.random.default_rng(0).integers(_THINNING, size=len(states) + max(origins.max(), 0) + 1)
    is_skipped = draws[np.where(origins < 0, np.arange(len(states)), len(states) + origins)] > 0
    sample = states.copy()
    sample[is_skipped & (states[:, DISTANCE] > 0), DISTANCE] = 0
    return sample
