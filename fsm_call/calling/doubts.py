"""Reasons to doubt a decoded value, whatever its probability."""

from typing import NamedTuple

import numpy as np

LOWEST = -12.0  # a log probability below this says no more, and would drown the other signals
_GUESSED = 0.2  # a value that the request holds is still unsure below this probability
_DERIVED = 0.9  # a number that the request doesn't spell needs this much
_OVERRULED = 0.3  # of the model's probability, on what the mask forbids


class DecodedValue(NamedTuple):
    probability: float  # the model's own
    is_given: bool
    is_required: bool
    overruled: float = 0.0  # the probability that the mask removed
    may_be_derived: bool = False  # a number, and the request has none that was passed over
    has_other_unit: bool = False  # it was copied from beside a word for another unit

    @property
    def features(self) -> np.ndarray:
        return np.array([1.0, max(np.log(max(self.probability, 1e-300)), LOWEST), self.is_given])

    @property
    def is_suspect(self) -> bool:
        return self.overruled >= _OVERRULED or self.has_other_unit

    @property
    def is_plausible(self) -> bool:
        """Enough where something else has already shown that the request implies a value."""
        return self.probability >= 0.5 and not self.is_suspect

    @property
    def is_sure(self) -> bool:
        """For a free value. Small models are as confident when they invent a string as when they copy one."""
        if self.is_suspect:
            return False
        if self.is_given:
            return self.probability >= _GUESSED
        return self.may_be_derived and self.probability >= _DERIVED
