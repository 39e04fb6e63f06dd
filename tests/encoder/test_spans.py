"""Against every set of spans, by brute force."""

from itertools import combinations, product

import numpy as np
import pytest
import torch

from fsm_call.encoder.tagger.heads import NEVER
from fsm_call.encoder.tagger.spans import Span, best_readings
from fsm_call.training.network import log_partition


def readings(words, slots):
    spans = [Span(a, b, slot) for a, b, slot in product(range(words), range(words), range(slots)) if a <= b]
    for count in range(words + 1):
        yield from (
            own
            for own in combinations(spans, count)
            if all(a.last < b.first for a, b in zip(own, own[1:], strict=False))
        )


@pytest.mark.parametrize("seed", range(8))
def test_the_partition_and_the_best_reading(seed):
    scores = np.where(np.tri(4, k=-1)[..., None], NEVER, np.random.default_rng(seed).normal(0, 3, (4, 4, 2)))
    totals = {own: sum(scores[span] for span in own) for own in readings(4, 2)}
    assert float(log_partition(torch.tensor(scores)[None])) == pytest.approx(np.logaddexp.reduce(list(totals.values())))
    allowed = [own for own in totals if sum(span.slot == 0 for span in own) <= 1]
    assert [own.spans for own in best_readings(scores, [False, True])[:3]] == sorted(allowed, key=totals.get)[:-4:-1]
