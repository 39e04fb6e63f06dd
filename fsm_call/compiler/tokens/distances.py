"""How far each state is from an end, in bytes and in depth."""

import numpy as np

from fsm_call.compiler.dfa.machine import ACCEPTS, CALL, CALLER, EXIT, HIGH, LOW, RESUME, TARGET, Ints, Machine
from fsm_call.compiler.dfa.reduce import cheapest, effects, goals, sources
from fsm_call.compiler.dfa.walk import follow_each
from fsm_call.compiler.tokens.vocabulary import VocabularyArrays

_DETOUR = 10_000


def distances_and_heights(dfa: Machine, vocabulary: VocabularyArrays) -> tuple[Ints, Ints]:
    """Counted in atoms, so that a vocabulary which lacks some bytes never leads into a dead end."""
    data, offsets, atoms = vocabulary.data, vocabulary.offsets, vocabulary.atoms
    single = offsets[atoms + 1] - offsets[atoms] == 1
    below = np.cumsum(np.bincount(data[offsets[atoms[single]]].astype(np.intp) + 1, minlength=257))
    all_tails, calls, resumes = sources(dfa), dfa.returns[:, CALLER], dfa.returns[:, RESUME]
    usable = (effects(dfa) < CALL) & (dfa.marks[all_tails, ACCEPTS] == 0)
    if below[-1] < 256:
        usable &= below[dfa.edges[:, HIGH] + 1] > below[dfa.edges[:, LOW]]
    tails, heads = [all_tails[usable]], [dfa.edges[:, TARGET][usable]]
    for state in () if single.all() else np.unique(all_tails[dfa.edges[:, HIGH] > 0x7F]):
        ends = np.unique(follow_each(dfa.first, dfa.edges, int(state), data, offsets, atoms[~single]))
        heads.append(ends[ends >= 0])
        tails.append(np.full(len(heads[-1]), state, np.int32))
    moves = np.concatenate([*tails, all_tails[calls]]), np.concatenate([*heads, resumes]), dfa.edges[calls, TARGET]
    costs, start = np.ones(len(moves[0]), np.int32), goals(dfa)
    found = cheapest(*moves, costs, start, False)
    if not len(calls):
        return found, np.zeros_like(found)
    # The shortest item of a list may not be the one that it still needs, and would be written over and over.
    if (is_idle := found[resumes] >= found[all_tails[calls]]).any() and len(np.unique(calls)) < len(calls):
        start[dfa.returns[is_idle & (np.bincount(calls)[calls] > 1), EXIT]] = _DETOUR
        found = cheapest(*moves, costs, start, False)
    costs[: -len(calls)] = 0
    return found, cheapest(*moves, costs, goals(dfa), True)
