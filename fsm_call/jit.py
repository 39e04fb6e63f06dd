"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk if some folder can hold it."""
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # numba found no writable folder
        return cast(Function, numba.njit(nogil=True)(function))


def inline(function: Function) -> Function:
    """A helper that LLVM merges into its callers.

    numba's own inlining, and closures, are avoided: they drop writes to arrays unpacked from tuples.
    """
    return cast(Function, numba.njit(forceinline=True)(function))
