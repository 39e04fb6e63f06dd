"""Run a numba function on torch's own threads. numba's pool would fight them, since they spin between operations."""

import ctypes
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch._C as torch_extension
from numba import cfunc, types
from torch import Tensor

from fsm_call.jit import versioned

_parallel: Any = getattr(ctypes.CDLL(torch_extension.__file__), "GOMP_parallel", None)
ARE_REACHABLE = _parallel is not None


def job_type(*integers: str, **others: type) -> np.dtype[Any]:
    """The record that a kernel reads. It starts with a counter, for `take_ticket`."""
    return np.dtype([*((name, np.int64) for name in ("tickets", *integers)), *others.items()])


def run(work: Callable[[int], None], kind: np.dtype[Any], *fields: Tensor | float) -> None:
    """Every thread calls `work` with the address of one job. A tensor stands for its own address."""
    job = np.array([(0, *(field.data_ptr() if isinstance(field, Tensor) else field for field in fields))], kind)
    _parallel(_compiled(work).ctypes, ctypes.c_void_p(job.ctypes.data), torch.get_num_threads(), 0)


@cache
def _compiled(work: Callable[[int], None]) -> Any:
    work = versioned(work, Path(__file__).parent)
    try:
        return cfunc(types.void(types.int64), cache=True, error_model="numpy")(work)
    except RuntimeError:  # no folder can be written
        return cfunc(types.void(types.int64), error_model="numpy")(work)
