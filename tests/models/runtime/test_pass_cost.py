import numpy as np
import pytest

from fsm_call.models.runtime.pass_cost import PassCost


def test_it_follows_the_machine_through_noise_and_stalls():
    rng, cost = np.random.default_rng(0), PassCost()
    cost.note(10, 60.0)
    for share in (0.01, 0.2, 0.03):
        for number in range(300):
            tokens = int(rng.integers(1, 40))
            cost.note(tokens, 0.02 * (1 + share * tokens) * rng.uniform(0.9, 1.1) + 5 * (number % 100 == 50))
        assert cost.of_a_token == pytest.approx(share, rel=0.35)
