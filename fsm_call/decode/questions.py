"""Closed questions to the model: which of these texts comes next? Many share one pass."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray

from fsm_call.decode.engine import Ask
from fsm_call.decode.picking import finite
from fsm_call.decode.tape import Tape, Tree, Work
from fsm_call.dfa.machine import Ints

Path = tuple[int, ...]


@dataclass(eq=False)
class Fork:
    """A place where the options go on with different tokens."""

    ids: Ints

    def ask(self, place: int, on_device: bool) -> Ask:
        return Ask(place, self.ids, False)


def log_chances(tape: Tape, questions: Sequence[Sequence[Path]]) -> Work[list[NDArray[np.float64]]]:
    """For each question, the log probability of each whole option, given that one of them comes next.

    Tokens after an option's last fork tell nothing, so they are never fed.
    """
    forks = [_forks(options) for options in questions]
    places: dict[Fork, int] = {}

    def plant(tree: Tree, _room: int) -> None:
        places.update((fork, tree.grow(tree.root, stem, fork)) for own in forks for stem, fork in own.items())

    size = len({stem[:length] for own in forks for stem in own for length in range(len(stem))})
    answers = (yield from tape.explore(plant, size)) if any(forks) else {}
    results = []
    for options, own in zip(questions, forks, strict=True):
        totals = np.zeros(len(options))
        for stem, fork in own.items():
            logits = finite(answers[places[fork], fork][1]).astype(np.float64)
            logits -= logits.max()
            shares = dict(zip(fork.ids.tolist(), logits - np.log(np.exp(logits).sum()), strict=True))
            totals += [shares[o[len(stem)]] if o[: len(stem)] == stem and o != stem else 0 for o in options]
        results.append(totals)
    return results


def _forks(options: Sequence[Path]) -> dict[Path, Fork]:
    found, pending = {}, [list(dict.fromkeys(options))]
    for group in pending:
        if len(group) > 1:
            stem, branches = tuple(commonprefix(group)), defaultdict(list)
            for option in group:
                if option != stem:
                    branches[option[len(stem)]].append(option)
            found[stem] = Fork(np.array(sorted(branches), np.int32))
            pending += branches.values()
    return found
