"""From the last layer's rows to the scores that were asked for."""

from collections.abc import Sequence

import numpy as np

from fsm_call.models.kernels.matrices import Matrix
from fsm_call.models.kernels.program import Program, aligned
from fsm_call.models.kernels.target import Target
from fsm_call.models.protocol import Floats, LogitsQuery, Scores

_ROWS = 18  # of logits at a time: each takes half a megabyte, and so many hide the time to read the weights
_WIDE_FROM = 0.25  # of the panels; a query that touches more joins those that take all


class Head:
    def __init__(self, matrix: Matrix, logits: int, target: Target) -> None:
        self._matrix, self._width, self._target = matrix, logits, target
        self._logits, self._spare = aligned((_ROWS, matrix.outputs)), aligned((_ROWS, 2 * matrix.depth))

    def scores(self, x: Floats, queries: Sequence[LogitsQuery]) -> list[Scores]:
        """`x` has a row for each query. Those that take the whole head go first; the others get only their panels."""
        most = _WIDE_FROM * self._matrix.outputs / self._target.panel
        touched = {n: set((own.ids // self._target.panel).tolist()) for n, own in enumerate(queries) if not own.wide}
        narrow = {number: panels for number, panels in touched.items() if len(panels) <= most}
        order, found = sorted(range(len(queries)), key=narrow.__contains__), dict[int, Scores]()
        for start in range(0, len(order), _ROWS):
            part, program = order[start : start + _ROWS], Program(self._target)
            single = [(row, 1, panel, 1) for row, number in enumerate(part) for panel in narrow.get(number, ())]
            whole = self._matrix.runs(sum(number not in narrow for number in part), program.threads)
            runs, logits = np.concatenate([whole, np.array(single, np.int64).reshape(-1, 4)]), self._logits[: len(part)]
            self._matrix.multiply(program, x[part], logits, self._spare, runs=runs)
            program.run()
            found |= {n: _answer(queries[n], row) for n, row in zip(part, logits[:, : self._width], strict=True)}
        return [found[number] for number in range(len(queries))]


def _answer(query: LogitsQuery, logits: Floats) -> Scores:
    if not query.wide:
        return query.ids, logits[query.ids]
    return query.summary(logits) if query.summary else (None, logits.copy())
