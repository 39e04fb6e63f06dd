"""The one way in which kernels are compiled."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core import caching, codegen, compiler, event
from numba.core.runtime._nrt_python import c_helpers
from numba.core.types.misc import unliteral
from numba.extending import intrinsic
from numpy.typing import NDArray

from fsm_call.notices import BUILDING_KERNELS, notice
from fsm_call.versions import source_digest

_SOURCES = ("jit.py", "limits.py", "compiler/dfa", "compiler/tokens")
Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _step_builder() -> subprocess.Popen[bytes] | None:
    """While this process builds the compiler's kernels, another builds the step's, which are needed next."""
    command, quiet = [sys.executable or "", "-m", "fsm_call.compiler.tokens.warm_up"], subprocess.DEVNULL
    with suppress(OSError):  # they are then built here
        return subprocess.Popen(command, cwd=Path(__file__).parent.parent, stdin=quiet, stdout=quiet, stderr=quiet)
    return None


class _Announcer(event.Listener):
    """numba only reports a compile that its cache couldn't spare."""

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__
        if module.startswith("fsm_call."):
            notice(BUILDING_KERNELS)
        if module.startswith("fsm_call.compiler.dfa.") and module != "fsm_call.compiler.dfa.walk":
            _step_builder()

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


@cache
def _export_runtime() -> None:
    """The C part of numba's runtime. A kernel has its own copy of the rest, which LLVM would take 20 MiB to build."""
    for name, address in c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


class _LightCache(caching.FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own first imports its whole compiler, which takes time and memory that cached code doesn't need."""
        _export_runtime()
        is_awaited = self._py_func.__module__ == "fsm_call.compiler.tokens.step" and _step_builder.cache_info().currsize
        if is_awaited and (builder := _step_builder()):
            builder.wait()
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _LinkedOnly(codegen.JITCodeLibrary):
    """A helper's code. Each kernel optimises and assembles a copy of its own, so doing that here would be in vain."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to tell


class _HelperCompiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


def _linked_only(function: Function, **options: bool) -> Function:
    return cast(Function, _jitted(function, no_cpython_wrapper=True, pipeline_class=_HelperCompiler, **options))


def _jitted(function: Function, **options: Any) -> Any:
    dispatcher = numba.njit(no_cfunc_wrapper=True, **options)(function)
    typed = dispatcher.get_call_template
    # Or numba compiles it again for each constant that another kernel passes to it.
    dispatcher.get_call_template = lambda arguments, named: typed(list(map(unliteral, arguments)), named)
    return dispatcher


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk if some folder can hold it."""
    package = Path(__file__).parent
    # numba's cache only watches a function's own file, but it names its entries after the function.
    function.__qualname__ += f"_{source_digest(*(package / own for own in _SOURCES))}"
    dispatcher = _jitted(function, nogil=True, _nrt=True)
    with suppress(RuntimeError):  # numba found no writable folder
        dispatcher._cache = _LightCache(function)  # noqa: SLF001
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """A `helper` that LLVM merges into its callers.

    numba's own inlining, and closures, are avoided: they drop writes to arrays unpacked from tuples.
    """
    return _linked_only(function, forceinline=True, _nrt=False)


def inline_array(function: Function) -> Function:
    """As `inline`, for one that returns an array."""
    return _linked_only(function, forceinline=True, _nrt=True)


def helper(function: Function) -> Function:
    """A function that only kernels call, so that it needs no wrapper for Python.

    It counts no references, which would cost more than most of them do. So it can neither make an array nor return one.
    """
    return _linked_only(function, _nrt=False)


def array_helper(function: Function) -> Function:
    """As `helper`, for one that makes arrays."""
    return _linked_only(function, _nrt=True)


def _as_pointer(_context: Any, address: Any) -> Any:
    def generate(_context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], _context.get_value_type(signature.return_type))

    return numba.types.voidptr(address), generate


_pointer = intrinsic(_as_pointer)


@inline_array
def view(address: int, shape: Any, dtype: Any) -> NDArray[Any]:
    """An array over memory that the caller keeps alive. It has no reference count to update."""
    array: NDArray[Any] = numba.carray(_pointer(address), shape, dtype)
    return array
