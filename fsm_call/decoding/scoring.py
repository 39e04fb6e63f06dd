"""Closed questions to the model: which of these texts comes next? Many share one pass."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray

from fsm_call.decoding.constraint import favourite, finite
from fsm_call.models.protocol import Floats, Ids, LogitsQuery, Scores
from fsm_call.models.runtime.sequence import Draft, Open, Room, TokenSequence, Work
from fsm_call.models.runtime.tree import TokenTree

Path = tuple[int, ...]
Favourites = dict[Path, int | None]  # the token that the model wants most after each path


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


class _Unmasked:
    """Which token the model wants most."""

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        return LogitsQuery(place, np.empty(0, np.int32), True, summary=_best_two)


def _best_two(logits: Floats) -> Scores:
    """Enough to tell the favourite from a tie. Whole rows would take megabytes."""
    best = np.flatnonzero(logits == logits[logits.argmax()])[:2].astype(np.int32)
    return (best, logits[best]) if len(best) else (None, logits.copy())


@dataclass(eq=False)
class _Following:
    token: int

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        return LogitsQuery(place, np.array([self.token], np.int32), True)


def log_likelihood(prefix: Path, tokens: Sequence[int]) -> Work[float]:
    """Of all these tokens but the first, in a sequence of their own."""
    if len(tokens) < 2:
        return 0.0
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


def favourites(
    sequence: TokenSequence, draft: Draft | None, paths: Sequence[Path], is_given: Callable[[Path], bool]
) -> Work[Favourites]:
    """The model's favourite token, with no mask, along those of these paths that it would follow.

    It isn't asked about a step that `is_given`. If the last pass already shows where it leaves them, there is no other.
    """
    found: Favourites = {path[:n]: path[n] for path in paths for n in range(len(path)) if is_given(path[: n + 1])}
    stems = dict.fromkeys(path[:n] for path in paths for n in range(len(path)) if path[:n] not in found)
    stem: Path | None = ()
    while stem is not None:
        if stem in stems and (scores := sequence.seen_after(stem)):
            found[stem] = favourite(scores)
        if stem not in found:
            break
        stem = None if (token := found[stem]) is None else (*stem, token)
    if stem not in stems:
        return found
    question, places = _Unmasked(), dict[Path, int]()

    def plant(tree: TokenTree, room: Room) -> None:
        places.update((stem, tree.grow(tree.root, stem, question)) for stem in stems)
        if draft:
            draft(tree, room)

    answers = yield from sequence.explore(plant, len(stems))
    return found | {stem: favourite(answers.pop((place, question))) for stem, place in places.items()}


def log_probabilities(
    sequence: TokenSequence, options: Sequence[Path], lookback: Lookback | None = None, draft: Draft | None = None
) -> Work[NDArray[np.float64]]:
    """The log probability of each whole option, given that one of them comes next.

    Tokens after an option's last branching tell nothing, so they are never fed.
    """
    branchings = _branchings(options)
    places: dict[Branching, int] = {}
    looked: list[int] = []

    def plant(tree: TokenTree, room: Room) -> None:
        if draft:
            draft(tree, room)
        places.update((branching, tree.grow(tree.root, stem, branching)) for stem, branching in branchings.items())

        before = tree.root - len(lookback.ending) if lookback else -1
        if lookback and before >= 0 and tree.tokens[before + 1 : tree.root + 1] == lookback.ending:
            looked[:] = [tree.grow(before, (), lookback)]

    size = len({stem[:length] for stem in branchings for length in range(len(stem))})
    answers = (yield from sequence.explore(plant, size)) if branchings or lookback else {}
    if lookback and looked:
        chance = float(np.clip(probabilities(answers[looked[0], lookback][1])[lookback.ending[0]], 1e-4, 1 - 1e-4))
        lookback.log_odds = float(np.log(chance / (1 - chance)))
    totals = np.zeros(len(options))
    for stem, branching in branchings.items():
        logits = finite(answers[places[branching], branching][1]).astype(np.float64)
        logits -= logits.max()
        shares = dict(zip(branching.ids.tolist(), logits - np.log(np.exp(logits).sum()), strict=True))
        totals += [shares[path[len(stem)]] if path[: len(stem)] == stem and path != stem else 0 for path in options]
    return totals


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
