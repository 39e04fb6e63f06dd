"""What all kinds of layers share: their weights by name, and the rows that they work in."""

from typing import NamedTuple

from fsm_call.models.kernels.matrices import Matrix, whole_blocks
from fsm_call.models.kernels.program import Each, Program, aligned
from fsm_call.models.kernels.target import Target
from fsm_call.models.protocol import Floats
from fsm_call.store.files import Arrays


class LayerWeights(NamedTuple):
    arrays: Arrays
    layers: int
    target: Target

    def vectors(self, name: str) -> Each:
        return Each([self.arrays.get(f"{layer}.{name}", 0) for layer in range(self.layers)])

    def matrices(self, name: str) -> Matrix:
        panels, biases = (
            [self.arrays.get(f"{n}.{key}", 0) for n in range(self.layers)] for key in (name, f"{name}.bias")
        )
        return Matrix.of_layers(panels, biases, self.target)


class Workspace:
    """Rows that are kept between passes, since fresh memory costs a fault for each page."""

    def __init__(self, deepest: int) -> None:
        self._buffers: dict[str, Floats] = {}
        self._deepest = whole_blocks(deepest)  # of any matrix

    def rows(self, name: str, count: int, width: int) -> Floats:
        if len(self._buffers.get(name, ())) < max(count, 1):
            self._buffers[name] = aligned((whole_blocks(max(count, 1)), width))
        return self._buffers[name][:count]

    def product(self, program: Program, matrix: Matrix, x: Floats, name: str) -> Floats:
        matrix.multiply(program, x, out := self.rows(name, len(x), matrix.outputs), self._spare(x))
        return out

    def add_product(self, program: Program, matrix: Matrix, x: Floats, out: Floats, scale: float) -> None:
        matrix.multiply(program, x, out, self._spare(x), scale)

    def _spare(self, x: Floats) -> Floats:
        return self.rows("spare", len(x), 2 * self._deepest)
