"""Fit a training into its time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_SETTLED = 10  # steps before their pace is trusted


class Schedule:
    """Runs the planned steps if there is time, so that a seed gives one result; otherwise it takes longer strides."""

    def __init__(self, planned: int, deadline: float) -> None:
        self.progress = 0.0
        self.steps = 0
        self.planned, self._deadline = planned, deadline
        self._pace = 0.0  # seconds a step

    @property
    def seconds_left(self) -> float:
        return max(min((1 - self.progress) * self.planned * self._pace, self._deadline - time.monotonic()), 0)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The deadline moves by the time that is spent inside."""
        began = time.monotonic()
        yield
        self._deadline += time.monotonic() - began

    def steps_until(self, end: float) -> Iterator[float]:
        """The progress before each step. The time until the next one is asked for counts as that step's."""
        while self.progress < end:
            began = time.monotonic()
            yield self.progress
            self._advance(time.monotonic() - began)

    def _advance(self, seconds: float) -> None:
        self.steps += 1
        self._pace += (seconds - self._pace) / min(self.steps, 100)
        affordable = (self._deadline - time.monotonic()) / self._pace
        is_behind = affordable < 1 or (self.steps > _SETTLED and affordable < (1 - self.progress) * self.planned)
        self.progress += (1 - self.progress) / (max(int(affordable), 0) + 1) if is_behind else 1 / self.planned + 1e-12
