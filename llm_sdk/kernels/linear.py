"""Products of float32 rows with bfloat16 weights on a CPU, as one numba kernel.

For float32, a weight is widened by a shift as it is multiplied, which halves the memory traffic and loses nothing. For
bfloat16, the rows are rounded, and two products take one instruction.
"""

import torch
from numba import carray
from torch import Tensor
from torch.nn.functional import pad

from llm_sdk.kernels import threads
from llm_sdk.kernels.simd import LANES, pointer, take_ticket
from llm_sdk.kernels.tiles import tile_product

_ROWS, _VECTORS = 6, LANES // 4  # a tile's sums fill three quarters of the registers
_PANEL = _VECTORS * LANES  # outputs whose weights lie together
_UNROLL = 4
_BLOCK_BYTES = 400_000  # of the rows that stay in the second-level cache while the weights stream past
_JOB = threads.job_type("x", "panels", "out", "rows", "depth", "width", "block", "paired")
_widened_product = tile_product(_ROWS, _VECTORS, unroll=_UNROLL, widen=True)
_paired_product = tile_product(_ROWS, _VECTORS, unroll=_UNROLL // 2, paired=True)


def can_hold(weight: Tensor) -> bool:
    if weight.dtype == torch.bfloat16:
        return True
    has_tiles = torch.cpu.get_capabilities().get("avx2", False)  # they are shaped for x86's registers
    return has_tiles and torch.equal(weight.bfloat16(), weight)


class Panels:
    """Multiplies in the weight's type, and adds up in float32."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        whole = pad(weight.bfloat16(), (0, -weight.shape[1] % _UNROLL, 0, -len(weight) % _PANEL))
        self._outputs, self._depth, self._bias, self._dtype = len(weight), whole.shape[1], bias, weight.dtype
        if weight.dtype == torch.bfloat16:
            self._panels = whole.view(torch.int32).unflatten(0, (-1, _PANEL)).mT.contiguous()
        else:
            self._panels = whole.unflatten(0, (-1, _VECTORS // 2, 2, LANES)).permute(0, 4, 1, 3, 2).contiguous()

    def __call__(self, x: Tensor) -> Tensor:
        if x.shape[1] < self._depth:
            x = pad(x, (0, self._depth - x.shape[1]))
        x, rows, width = x.to(self._dtype).contiguous(), x.shape[0], self._panels.shape[0]
        out = torch.empty((rows, width * _PANEL), dtype=torch.float32)
        blocks = rows // max(_BLOCK_BYTES // (x.itemsize * self._depth), 8 * _ROWS) + 1
        block = max(-(-rows // (blocks * _ROWS)), 1) * _ROWS
        threads.run(_work, _JOB, x, self._panels, out, rows, self._depth, width, block, x.itemsize == 2)
        if width * _PANEL > self._outputs:
            out = out[:, : self._outputs]
        return out if self._bias is None else out.add_(self._bias)


def _work(address: int) -> None:
    """One thread's share: a panel times a block of rows, while the panel of its next ticket is fetched."""
    job = carray(pointer(address), 1, _JOB)[0]
    words = job.depth // 2 if job.paired else job.depth
    panel_bytes, down, out_down = 2 * _PANEL * job.depth, 4 * words, 4 * _PANEL * job.width
    ticket = take_ticket(address)
    while ticket < job.width * -(-job.rows // job.block):
        first, panel, ticket = ticket // job.width * job.block, ticket % job.width, take_ticket(address)
        weights, following = job.panels + panel * panel_bytes, job.panels + ticket % job.width * panel_bytes
        rows = min(job.block, job.rows - first)
        tiles = -(-rows // _ROWS)
        pace = -(-2 * _PANEL * _UNROLL // tiles)
        for tile in range(tiles):
            row, end = first + rows * tile // tiles, first + rows * (tile + 1) // tiles
            left, out = (job.x + row * down, down, 4), (job.out + row * out_down + 4 * _PANEL * panel, out_down)
            ahead = following + panel_bytes * tile // tiles
            if job.paired:
                _paired_product(end - row, words, left, weights, out, False, ahead, pace)
            else:
                _widened_product(end - row, words, left, weights, out, False, ahead, pace)
