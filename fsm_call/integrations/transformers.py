"""Constrain transformers' `model.generate`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import transformers

from fsm_call.compiler.automaton import Automaton
from fsm_call.compiler.tokens.matcher import Cursor
from fsm_call.errors import needing

with needing("torch", "LogitsProcessor"):
    import torch

_Path = tuple[int, ...]


class LogitsProcessor(transformers.LogitsProcessor):
    """Allows only a valid call, and then only `eos_token_id`.

    A row's state follows from its own tokens and not from its place in the batch, so beams may be
    reordered and drafts taken back. `max_new_tokens` can still cut a call off.
    """

    def __init__(self, automaton: Automaton, eos_token_id: int | Sequence[int]) -> None:
        self._compiled = automaton.__compiled_set__()
        self._ends = np.ravel(eos_token_id).tolist()
        self._prompts: Any = None
        self._matchers: dict[_Path, Cursor | None] = {}

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        if not self._continues(input_ids):
            self._prompts, self._matchers = input_ids.clone(), {(): self._compiled.cursor()}
        paths = [tuple(row) for row in input_ids[:, self._prompts.shape[1] :].tolist()]
        allowed = np.zeros(scores.shape, bool)
        for row, path in zip(allowed, paths, strict=True):
            matcher = self._matcher(path)
            if matcher is None or matcher.is_finished:  # None is a finished row's padding, or a dead beam
                row[self._ends] = True
            else:
                row[matcher.allowed()] = True
        mask = torch.from_numpy(allowed).to(scores.device)
        masked = scores.masked_fill(~mask | scores.isnan(), -torch.inf)
        # An earlier processor may have ruled out all that is valid; validity comes first.
        return torch.where((masked == -torch.inf).all(-1, keepdim=True) & mask, 0.0, masked)

    def _continues(self, input_ids: Any) -> bool:
        """False at the start of another `generate`, whose prompts may even extend the last ones."""
        prompts = self._prompts
        if (
            prompts is None
            or len(prompts) != len(input_ids)
            or not torch.equal(input_ids[:, : prompts.shape[1]], prompts)
        ):
            return False
        return all(tuple(row[:-1]) in self._matchers for row in input_ids[:, prompts.shape[1] :].tolist())

    def _matcher(self, path: _Path) -> Cursor | None:
        if path not in self._matchers:
            before = self._matchers[path[:-1]]
            after = before and before.copy()
            self._matchers[path] = after if after and after.advance(path[-1]) else None
        return self._matchers[path]
