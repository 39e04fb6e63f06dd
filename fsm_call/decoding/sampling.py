"""Draw a token from the softmax of the allowed ones."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from fsm_call.decoding.constraint import Choice, finite
from fsm_call.decoding.picking import Pick, shares_of
from fsm_call.models.protocol import Floats, Scores


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.0  # 0 is greedy
    top_p: float = 1.0
    top_k: int = 0  # 0 keeps all
    seed: tuple[int, ...] | None = None
    # Only text gets these two: a call has to repeat its punctuation.
    frequency_penalty: float = 0.0
    presence_penalty: float = 0.0


class Sampler:
    """A picker. On a GPU it needs a constraint that asks for every logit."""

    def __init__(self, sampling: Sampling, is_text: bool = False) -> None:
        self._sampling = sampling
        self._rng = np.random.default_rng(sampling.seed)
        self._is_penalised = is_text and bool(sampling.frequency_penalty or sampling.presence_penalty)
        self._seen = Counter[int]()

    def pick(self, choice: Choice, scores: Scores, written: bytes) -> Pick:
        ids, logits = choice.allowed(scores)
        for token, count in self._seen.items() if self._is_penalised else ():
            logits[np.searchsorted(ids, np.int32(token))] -= (
                self._sampling.presence_penalty + count * self._sampling.frequency_penalty
            )
        token = int(ids[self.draw(logits)])
        self._seen[token] += 1
        return Pick(token, shares_of(choice.candidates(scores), token))

    def draw(self, logits: Floats) -> int:
        """The place of one of these."""
        sampling, logits = self._sampling, finite(logits)
        if not sampling.temperature:
            return int(logits.argmax())
        scaled = (logits - logits.max()).astype(np.float64) / max(sampling.temperature, 1e-6)
        weights = np.exp(np.maximum(scaled, -700))
        places = np.arange(len(weights))
        if 0 < sampling.top_k < len(places):
            places = np.sort(np.argpartition(-weights, sampling.top_k)[: sampling.top_k])
        if sampling.top_p < 1:
            total = weights[places].sum()
            # Those under this bar weigh less than 1 - top_p together, and need no sorting.
            places = places[weights[places] >= min((1 - sampling.top_p) * total / len(places), 1)]
            places = places[np.argsort(-weights[places], kind="stable")]
            places = places[: np.searchsorted(np.cumsum(weights[places]), sampling.top_p * total) + 1]
        sums = np.cumsum(weights[places])
        return int(places[np.searchsorted(sums, self._rng.random() * sums[-1])])
