"""Matrices in the layouts of `linear.py`: packing them, multiplying by them, and reading rows back."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsm_call.models.kernels.linear import BLOCK, SIGNS, Format, block_bytes, multiply, quantise
from fsm_call.models.kernels.program import Argument, Each, Program
from fsm_call.models.kernels.target import Target

Floats = NDArray[np.float32]
_FORMATS: dict[Any, Format] = {np.uint8: "int8", np.uint16: "bfloat16", np.float32: "float32"}
_SLICE = 512  # rows that are packed at a time, which bounds the memory
_RUNS_A_THREAD = 4
_ROW_BYTES = 400_000  # of the rows that stay in the second-level cache while the weights stream past


# What `linear.quantise` does to a block. Its inverse is its transpose over 64.
_TURN = np.array(
    [[sign * (-1) ** (row & column).bit_count() for column in range(BLOCK)] for row, sign in enumerate(SIGNS)],
    np.float32,
)


def whole_blocks(size: int) -> int:
    return size + -size % BLOCK


def padded(array: NDArray[Any]) -> NDArray[Any]:
    return np.pad(array, [(0, -size % BLOCK) for size in array.shape]) if np.any(np.mod(array.shape, BLOCK)) else array


def pack(weight: NDArray[Any], target: Target, is_int8: bool) -> NDArray[Any]:
    """[outputs, depth] to [panels, blocks, ...]. Without `is_int8` nothing is lost, and bfloat16s stay that small."""
    weight, parts = padded(weight), list[NDArray[Any]]()
    for start in range(0, len(weight), _SLICE):
        blocks = weight[start : start + _SLICE].reshape(-1, target.panel, weight.shape[1] // BLOCK, BLOCK)
        blocks = blocks.transpose(0, 2, 1, 3)  # [panels, blocks, outputs, BLOCK]
        if is_int8:
            parts.append(_in_panels(*rounded_blocks(blocks.astype(np.float32, order="C")), target))
        elif weight.dtype.name == "bfloat16":
            pairs = blocks.view(np.uint16).reshape(*blocks.shape[:2], -1, 2, target.lanes, BLOCK)
            parts.append(pairs.transpose(0, 1, 5, 2, 4, 3).reshape(*blocks.shape[:2], -1))
        else:
            parts.append(blocks.astype(np.float32).transpose(0, 1, 3, 2).reshape(*blocks.shape[:2], -1))
    return np.concatenate(parts)


def rounded_blocks(blocks: Floats) -> tuple[NDArray[np.int8], NDArray[np.uint16]]:
    """[..., BLOCK] as turned whole numbers, and the scale of each block as a bfloat16."""
    turned = (blocks.reshape(-1, BLOCK) @ (_TURN / np.float32(BLOCK))).reshape(blocks.shape)
    exact = np.maximum(np.abs(turned).max(-1), np.float32(1e-12)) / np.float32(127)
    scales = ((exact.view(np.uint32) + 0xFFFF) >> 16).astype(np.uint16)  # rounded up
    return np.rint(turned / _widened(scales)[..., None]).astype(np.int8), scales


def restored_blocks(whole: NDArray[np.int8], scales: NDArray[np.uint16]) -> Floats:
    """The sums are of whole numbers, so they are exact in any order. Products this small start no threads."""
    blocks: Floats = (whole.astype(np.float32) @ _TURN.T) * _widened(scales)[..., None]
    return blocks


def _in_panels(whole: NDArray[np.int8], scales: NDArray[np.uint16], target: Target) -> NDArray[np.uint8]:
    runs = (whole.view(np.uint8) + np.uint8(target.weight_zero)).view(f"u{target.weight_run}").transpose(0, 1, 3, 2)
    return np.concatenate(
        [np.ascontiguousarray(runs).reshape(*whole.shape[:2], -1).view(np.uint8), scales.view(np.uint8)], -1
    )


def _widened(bits: NDArray[np.uint16]) -> Floats:
    """From bfloat16s. `ml_dtypes` would take most of a second to import."""
    return (bits.astype(np.uint32) << 16).view(np.float32)


class Matrix:
    def __init__(self, panels: NDArray[Any], bias: Floats | None, target: Target) -> None:
        self._panels, self._target, self._form = panels, target, _FORMATS[panels.dtype.type]
        self._weights: Argument = panels
        self._bias: Argument = 0 if bias is None else bias
        self.outputs, self.depth = len(panels) * target.panel, panels.shape[1] * BLOCK

    @classmethod
    def of_layers(
        cls, panels: Sequence[NDArray[Any] | int], biases: Sequence[Floats | int], target: Target
    ) -> "Matrix":
        """One for each round of `Program.repeated`. What a layer lacks is 0."""
        present = [own for own in panels if isinstance(own, np.ndarray)]
        if len({(own.dtype, own.shape) for own in present}) > 1:
            raise ValueError("its layers differ in shape or number type")
        matrix = cls(present[0], None, target)
        matrix._weights, matrix._bias = Each(panels), Each(biases)
        return matrix

    def multiply(
        self,
        program: Program,
        x: Floats,
        out: Floats,
        spare: NDArray[Any] | None = None,
        added: float | None = None,
        runs: NDArray[np.int64] | None = None,
    ) -> None:
        """`out = x @ weight.T + bias`, or `out += added * that`. 8-bit weights need `spare` memory for twice `x`.

        `runs` picks out parts of the product; see `linear.multiply`.
        """
        assert x.shape[1] == self.depth and out.shape == (len(x), self.outputs)
        rows, blocks, stride = len(x), self.depth // BLOCK, x.strides[0]
        if self._form == "int8":
            assert spare is not None and spare.nbytes >= 2 * x.nbytes
            program.add(quantise, rows, x, spare, blocks)
            x, stride = spare, blocks * block_bytes(self._target)
        runs = self.runs(rows, program.threads) if runs is None else runs
        program.add(
            multiply,
            len(runs),
            *(x, stride, self._weights, self._panels.strides[0], blocks, out, out.strides[0]),
            *(int(added is not None), 1.0 if added is None else added, self._bias, runs),
            form=self._form,
        )

    def runs(self, rows: int, threads: int) -> NDArray[np.int64]:
        """The whole product of so many rows."""
        return _runs(rows, self.depth * (1 if self._form == "int8" else 4), len(self._panels), threads)

    def rows(self, ids: Any) -> Floats:
        """[ids, depth] of the weight, as it is stored."""
        panels, places = np.divmod(np.asarray(ids, np.int64), width := self._target.panel)
        shape = self._panels.shape[:2]
        if self._form == "int8":
            runs = self._panels[..., : width * BLOCK].view(f"u{self._target.weight_run}").reshape(*shape, -1, width)
            stored = np.ascontiguousarray(runs[panels, :, :, places]).view(np.uint8)
            scales = self._panels[..., width * BLOCK :].view(np.uint16)[panels, :, places]
            rows = restored_blocks((stored - np.uint8(self._target.weight_zero)).view(np.int8), scales)
        elif self._form == "bfloat16":
            vectors, lanes = np.divmod(places, self._target.lanes)
            places = (vectors // 2 * self._target.lanes + lanes) * 2 + vectors % 2
            rows = _widened(self._panels.reshape(*shape, BLOCK, width)[panels, :, :, places])
        else:
            rows = self._panels.reshape(*shape, BLOCK, width)[panels, :, :, places]
        result: Floats = rows.reshape(len(panels), self.depth).astype(np.float32, copy=False)
        return result


@lru_cache(maxsize=64)
def _runs(rows: int, row_bytes: int, panels: int, threads: int) -> NDArray[np.int64]:
    """Long runs let a thread fetch its next panel ahead, and short ones at the end let the threads finish together."""
    cuts, parts = [0], rows * row_bytes // _ROW_BYTES + 1
    while cuts[-1] < panels:
        cuts.append(cuts[-1] + -(-(panels - cuts[-1]) // (_RUNS_A_THREAD * threads // 2)))
    starts = [rows * part // parts for part in range(parts + 1)]
    runs = [
        (first_row, end_row - first_row, first, end - first)
        for first_row, end_row in zip(starts, starts[1:], strict=False)
        for first, end in zip(cuts, cuts[1:], strict=False)
        if end_row > first_row
    ]
    return np.array(runs, np.int64).reshape(-1, 4)
