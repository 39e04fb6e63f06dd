"""Which of a user's examples are nearest to a request, and what that says of it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.similarity import Similarity

_VOTERS = 5
_SHARPNESS = 20.0  # logits for each unit of cosine
_UNRELATED = 0.3  # a cosine below this is no evidence for a function


def off_topic_requests() -> list[str]:
    """Model-written small talk and stray requests, which stand in for examples of what is no command."""
    return Path(__file__).with_name("off_topic.txt").read_text("utf-8").splitlines()


class ExampleIndex:
    def __init__(self, examples: Sequence[Example], similarity: Similarity) -> None:
        self.commands = [example for example in examples if example.calls]
        self._declined = [example.prompt for example in examples if not example.calls]
        self._similarity = similarity

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self._similarity.embed([example.prompt for example in self.commands])

    def nearest(self, prompt: str, count: int, where: Callable[[Example], bool] | None = None) -> list[Example]:
        """The nearest comes last, which is where a prompt has most weight. With `where`, only those are embedded."""
        pool = list(filter(where, self.commands))
        if not pool:
            return []
        vectors = self._similarity.embed([example.prompt for example in pool]) if where else self._vectors
        return [pool[index] for index in np.argsort(self._similarity.cosines(vectors, prompt), kind="stable")[-count:]]

    def votes(self, prompt: str) -> dict[str, float]:
        """Each function's share of the nearest examples. Far ones abstain, so the shares may sum to less than 1."""
        votes: dict[str, float] = {}
        if self.commands:
            cosines = self._similarity.cosines(self._vectors, prompt)
            voters = np.argsort(cosines)[-_VOTERS:]
            weights = np.exp(_SHARPNESS * (cosines[voters] - _UNRELATED))
            for index, share in zip(voters, weights / (1 + weights.sum()), strict=True):
                name = self.commands[index].calls[0].name
                votes[name] = votes.get(name, 0.0) + float(share)
        return votes

    def log_odds(self, prompt: str) -> float:
        """For a command: by how much nearer the request is to a command's example than to a declined one."""
        command = (
            self._similarity.cosines(self._vectors, prompt).max(initial=_UNRELATED) if self.commands else _UNRELATED
        )
        declined = (
            self._similarity.cosines(self._declined_vectors, prompt).max(initial=_UNRELATED)
            if self._declined
            else _UNRELATED
        )
        return float(np.clip(_SHARPNESS * (command - declined), -6, 6))

    @cached_property
    def _declined_vectors(self) -> np.ndarray:
        return self._similarity.embed(self._declined)
