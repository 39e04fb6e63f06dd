"""What a layer does to each float32 row between its products, on a CPU: one kernel where torch takes five or more."""

from typing import Any

import numpy as np
import torch
from numba import carray, njit
from numpy.typing import NDArray
from torch import Tensor

from llm_sdk.kernels import threads
from llm_sdk.kernels.simd import copy_row, pointer, shortened, take_ticket

_ROWS = 8  # on one ticket
_NORM_JOB = threads.job_type("x", "weight", "out", "rows", "width", epsilon=np.float32)
_ROTATE_JOB = threads.job_type(
    *("qkv", "norms", "cos", "sin", "pool", "slots", "rows", "down", "heads", "kv_heads", "dim", "shortens"),
    epsilon=np.float32,
)


def normed(x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    x, out = x.contiguous(), x.new_empty(x.shape)
    threads.run(_norm, _NORM_JOB, x, weight, out, *x.shape, epsilon)
    return out


def rotate_and_store(
    qkv: Tensor, norms: Tensor | None, cos: Tensor, sin: Tensor, pool: Tensor, slots: Tensor, epsilon: float
) -> None:
    """Normalise and rotate the queries and keys in place, and put the keys and values into their slots."""
    (rows, every, dim), kv_heads = qkv.shape, pool.shape[1] // 2
    sizes = rows, 4 * qkv.stride(0), every - 2 * kv_heads, kv_heads, dim, pool.dtype == torch.bfloat16
    threads.run(_rotate, _ROTATE_JOB, qkv, 0 if norms is None else norms, cos, sin, pool, slots, *sizes, epsilon)


def _norm(address: int) -> None:
    job = carray(pointer(address), 1, _NORM_JOB)[0]
    while True:
        first = take_ticket(address) * _ROWS
        if first >= job.rows:
            return
        for row in range(first, min(first + _ROWS, job.rows)):
            x, out = _row(job.x, row, job.width), _row(job.out, row, job.width)
            _normalise(x, _row(job.weight, 0, job.width), job.epsilon, out)


def _rotate(address: int) -> None:
    job = carray(pointer(address), 1, _ROTATE_JOB)[0]
    dim, half, stored = job.dim, job.dim // 2, 2 * job.kv_heads * job.dim
    slots, copy = carray(pointer(job.slots), job.rows, np.int64), np.empty(dim, np.float32)
    while True:
        first = take_ticket(address) * _ROWS
        if first >= job.rows:
            return
        for row in range(first, min(first + _ROWS, job.rows)):
            cos, sin, start = _row(job.cos, row, dim), _row(job.sin, row, dim), job.qkv + row * job.down
            for head in range(job.heads + job.kv_heads):
                vector = _row(start, head, dim)
                if job.norms:
                    _normalise(vector, _row(job.norms, head, dim), job.epsilon, copy)
                else:
                    copy_row(vector, copy)
                _turn(copy[:half], copy[half:], cos, sin, vector[:half])
                _turn(copy[half:], copy[:half], cos[half:], sin[half:], vector[half:])
            kept = _row(start + 4 * job.heads * dim, 0, stored)
            if job.shortens:
                target = carray(pointer(job.pool + 2 * slots[row] * stored), stored, np.uint16)
                for index in range(stored):
                    target[index] = shortened(kept[index])
            else:
                copy_row(kept, _row(job.pool, slots[row], stored))


@njit(forceinline=True)
def _row(address: int, row: int, width: int) -> Any:
    return carray(pointer(address + 4 * row * width), width, np.float32)


@njit(fastmath={"reassoc"}, error_model="numpy")
def _normalise(x: NDArray[Any], weight: NDArray[Any], epsilon: np.float32, out: NDArray[Any]) -> None:
    total = np.float32(0)
    for index in range(len(x)):
        total += x[index] * x[index]
    scale = np.float32(1) / np.sqrt(total / np.float32(len(x)) + epsilon)
    for index in range(len(x)):
        out[index] = x[index] * scale * weight[index]


@njit(forceinline=True)
def _turn(own: NDArray[Any], other: NDArray[Any], cos: NDArray[Any], sin: NDArray[Any], out: NDArray[Any]) -> None:
    for index in range(len(own)):
        out[index] = own[index] * cos[index] + other[index] * sin[index]
