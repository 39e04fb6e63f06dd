"""Closed questions to the model: which of these texts comes next? Many share one pass."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray

from fsm_call.generate.constraint import finite
from fsm_call.model.protocol import Ids, LogitsQuery
from fsm_call.runtime.sequence import TokenSequence, Work
from fsm_call.runtime.tree import TokenTree

Path = tuple[int, ...]


@dataclass(eq=False)
class Branching:
    """A place where the options go on with different tokens."""

    ids: Ids

    def query(self, place: int, on_device: bool) -> LogitsQuery:
        return LogitsQuery(place, self.ids, False)


def log_probabilities(sequence: TokenSequence, questions: Sequence[Sequence[Path]]) -> Work[list[NDArray[np.float64]]]:
    """For each question, the log probability of each whole option, given that one of them comes next.

    Tokens after an option's last branching tell nothing, so they are never fed.
    """
    branchings = [_branchings(options) for options in questions]
    places: dict[Branching, int] = {}

    def plant(tree: TokenTree, _room: int) -> None:
        places.update(
            (branching, tree.grow(tree.root, stem, branching)) for own in branchings for stem, branching in own.items()
        )

    size = len({stem[:length] for own in branchings for stem in own for length in range(len(stem))})
    answers = (yield from sequence.explore(plant, size)) if any(branchings) else {}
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
