"""Closed questions to the model: which of these texts comes next? Many share one pass."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray

from fsm_call.decoding.constraint import Choice, finite
from fsm_call.models.protocol import Floats, Ids, LogitsQuery
from fsm_call.models.runtime.sequence import Open, Room, TokenSequence, Work
from fsm_call.models.runtime.tree import TokenTree

Path = tuple[int, ...]
_NEGLIGIBLE = 1e-5


@dataclass(eq=False)
class Branching:
    """A place where the options go on with different tokens."""

    ids: Ids

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        return LogitsQuery(place, self.ids, False)


@dataclass(eq=False)
class Lookback:
    """Whether the model would itself have written the first of the tokens that end its prompt."""

    ending: list[int]
    log_odds: float | None = None

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        return LogitsQuery(place, np.array(self.ending[:1], np.int32), True)


class _Everything:
    def query(self, place: int, on_device: bool) -> LogitsQuery:
        return LogitsQuery(place, np.empty(0, np.int32), True, summary=_likely)


@dataclass(eq=False)
class _Following:
    token: int

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        return LogitsQuery(place, np.array([self.token], np.int32), True)


def log_likelihood(prefix: Path, tokens: Sequence[int]) -> Work[float]:
    """Of all these tokens but the first, in a sequence of their own."""
    sequence, asked = (yield Open(prefix, [tokens[0]])), list[tuple[int, _Following]]()

    def plant(tree: TokenTree, _room: Room) -> None:
        for end, token in enumerate(tokens[1:], 1):
            asked.append((tree.grow(tree.root, tokens[1:end], question := _Following(token)), question))

    answers = yield from sequence.explore(plant, len(tokens) - 2)
    chances = [probabilities(answers[place, question][1])[question.token] for place, question in asked]
    answers.clear()
    return float(np.log(chances).sum())


def probabilities(logits: Floats) -> Floats:
    weights = finite(logits)
    np.exp(np.maximum(weights - weights.max(), -80), out=weights)  # denormals are slow
    shares: Floats = weights / weights.sum()
    return shares


def next_token_probabilities(
    sequence: TokenSequence, paths: Sequence[Path], choice: Choice
) -> Work[dict[Path, dict[int, float]]]:
    """After each of these continuations, the tokens that are not negligible. Whole rows would take megabytes.

    The pass also answers `choice`, which comes next, and the narrow choices after it that lie on these paths.
    """
    question, places = _Everything(), dict[Path, int]()

    def plant(tree: TokenTree, _room: Room) -> None:
        places.update((path, tree.grow(tree.root, path, question)) for path in paths)
        pending = [(tree.root, choice)]
        for place, own in pending:
            if not (query := own.query(place, False)).wide:
                tree.grow(place, (), own)
                moves = [own.move(token) for token in query.ids.tolist() if (place, token) in tree.children]
                within = [move for move in moves if not tree.missing(place, move.tokens)]
                pending += [(tree.grow(place, move.tokens), move.choice) for move in within if move.choice]

    answers = yield from sequence.explore(plant, len({path[:end] for path in paths for end in range(len(path))}))
    found = {place: _by_token(*answers.pop((place, question))) for place in set(places.values())}
    return {path: found[place] for path, place in places.items()}


def _likely(logits: Floats) -> tuple[Ids, Floats]:
    shares = probabilities(logits)
    ids = np.flatnonzero(shares > _NEGLIGIBLE).astype(np.int32)
    return ids, shares[ids]


def _by_token(ids: Ids | None, scores: Floats) -> dict[int, float]:
    ids, shares = _likely(scores) if ids is None else (ids, scores)
    return defaultdict(lambda: _NEGLIGIBLE, zip(ids.tolist(), shares.tolist(), strict=True))


def log_probabilities(
    sequence: TokenSequence, questions: Sequence[Sequence[Path]], lookback: Lookback | None = None
) -> Work[list[NDArray[np.float64]]]:
    """For each question, the log probability of each whole option, given that one of them comes next.

    Tokens after an option's last branching tell nothing, so they are never fed.
    """
    branchings = [_branchings(options) for options in questions]
    places: dict[Branching, int] = {}
    looked: list[int] = []

    def plant(tree: TokenTree, _room: Room) -> None:
        places.update(
            (branching, tree.grow(tree.root, stem, branching)) for own in branchings for stem, branching in own.items()
        )

        before = tree.root - len(lookback.ending) if lookback else -1
        if lookback and before >= 0 and tree.tokens[before + 1 : tree.root + 1] == lookback.ending:
            looked[:] = [tree.grow(before, (), lookback)]

    size = len({stem[:length] for own in branchings for stem in own for length in range(len(stem))})
    answers = (yield from sequence.explore(plant, size)) if any(branchings) or lookback else {}
    if lookback and looked:
        chance = float(np.clip(probabilities(answers[looked[0], lookback][1])[lookback.ending[0]], 1e-4, 1 - 1e-4))
        lookback.log_odds = float(np.log(chance / (1 - chance)))
    results = []
    for options, own in zip(questions, branchings, strict=True):
        totals = np.zeros(len(options))
        for stem, branching in own.items():
            logits = finite(answers[places[branching], branching][1]).astype(np.float64)
            logits -= logits.max()
            shares = dict(zip(branching.ids.tolist(), logits - np.log(np.exp(logits).sum()), strict=True))
            totals += [shares[o[len(stem)]] if o[: len(stem)] == stem and o != stem else 0 for o in options]
        results.append(totals)
    return results


def _branchings(options: Sequence[Path]) -> dict[Path, Branching]:
    found, pending = {}, [list(dict.fromkeys(options))]
    for group in pending:
        if len(group) > 1:
            stem, branches = tuple(commonprefix(group)), defaultdict(list)
            for option in group:
                if option != stem:
                    branches[option[len(stem)]].append(option)
            found[stem] = Branching(np.array(sorted(branches), np.int32))
            pending += branches.values()
    return found
