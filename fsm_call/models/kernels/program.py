"""A list of kernels that all threads work through in one native call, with no Python in between.

A stage is cut into tickets. Threads take them as they come free, so that a slow core holds nobody up.
"""

import ctypes
import math
import mmap
import os
import struct
import sys
import threading
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import DTypeLike, NDArray

from fsm_call.models.kernels.building import Kernel, address_of
from fsm_call.models.kernels.code import LONG, Code, Value, Variable
from fsm_call.models.kernels.target import Target

_SCRATCH_BYTES = 2**23  # of each thread; little of it is ever touched
_LINE = 64  # bytes
# A stage's words: its kernel, its tickets, those that are taken, those that are done, and then its arguments.
_TICKETS, _TAKEN, _DONE, _ARGUMENTS, _WORDS = 1, 2, 3, 8, 24
_SPINS = 2000  # before a waiting thread offers its core to others
_MOST_THREADS = 16  # more only wait for memory
_own = threading.local()
_Runner = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32, is_zeroed: bool = True) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = (np.zeros if is_zeroed else np.empty)(size + _LINE, np.uint8)
    skip = -spare.ctypes.data % _LINE
    return spare[skip : skip + size].view(dtype).reshape(shape)


def thread_count() -> int:
    if (named := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(named):
        return int(named)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, cpu_quota() or cores, _MOST_THREADS)


@cache
def cpu_quota(groups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int | None:
    """The lowest limit, in whole cores, on this process's cgroup and those above it. More threads would only spin."""
    paths, quotas = {Path()}, []
    with suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = Path(name.lstrip("/"))
                paths |= {group, *group.parents}
    for path in paths:
        version_1 = [groups / "cpu" / path / f"cpu.cfs_{part}_us" for part in ("quota", "period")]
        for files in ([groups / path / "cpu.max"], version_1):
            with suppress(OSError, ValueError):  # with no limit, the quota is "max" or -1
                quota, period = (int(word) for file in files for word in file.read_text().split())
                quotas += [max(quota // period, 1)] if quota > 0 else []
    return min(quotas, default=None)


class Each:
    """An argument that differs between the rounds of `Program.repeated`."""

    def __init__(self, arguments: Sequence[NDArray[Any] | int]) -> None:
        self.words = np.array([own.ctypes.data if isinstance(own, np.ndarray) else own for own in arguments], np.int64)
        self._held = arguments


Argument = NDArray[Any] | float | Each


class Program:
    def __init__(self, target: Target) -> None:
        self.target, self.threads = target, thread_count()
        self._tables: list[NDArray[np.int64]] = []
        self._stages: list[list[int]] = []  # that are in no table yet
        self._varying: list[tuple[int, int, Each]] = []  # their stage and word
        self._limited: list[tuple[slice, Container[int]]] = []  # stages, and the rounds in which they run
        self._arrays: dict[int, tuple[int, Any]] = {}  # kept alive until the program has run

    def add(self, kernel: Kernel, tickets: int, *arguments: Argument, **constants: Any) -> None:
        """An array stands for its address, and a float for its bits."""
        stage = [address_of(kernel, self.target, **constants), tickets, *[0] * (_ARGUMENTS - 2)]
        for own in arguments:
            if isinstance(own, Each):
                self._varying.append((len(self._stages), len(stage), own))
                self._arrays[id(own)] = 0, own
            stage.append(0 if isinstance(own, Each) else own if type(own) is int else self._word(own))
        self._stages.append(stage + [0] * (_WORDS - len(stage)))

    @contextmanager
    def repeated(self, rounds: range) -> Iterator[None]:
        """The stages that are added inside run once for each round. Listing every layer would take milliseconds."""
        self._tabulate(range(1))
        yield
        self._tabulate(rounds)

    @contextmanager
    def only_in(self, rounds: Container[int]) -> Iterator[None]:
        """Within `repeated`: the stages that are added inside are left out of the other rounds."""
        first = len(self._stages)
        yield
        self._limited.append((slice(first, len(self._stages)), rounds))

    def _tabulate(self, rounds: range) -> None:
        table = np.tile(np.array(self._stages, np.int64).reshape(1, -1, _WORDS), (len(rounds), 1, 1))
        for stage, word, each in self._varying:
            table[:, stage, word] = each.words[rounds.start : rounds.stop]
        for stages, own in self._limited:
            table[[number not in own for number in rounds], stages, _TICKETS] = 0
        self._tables.append(table[table[..., _TICKETS] > 0])
        self._stages, self._varying, self._limited = [], [], []

    def _word(self, argument: NDArray[Any] | float) -> int:
        if not isinstance(argument, np.ndarray):
            return int.from_bytes(struct.pack("<f", argument), "little")
        if id(argument) not in self._arrays:
            self._arrays[id(argument)] = argument.ctypes.data, argument
        return self._arrays[id(argument)][0]

    def run(self) -> None:
        self._tabulate(range(1))
        stages = np.concatenate(self._tables, out=aligned((sum(map(len, self._tables)), _WORDS), np.int64))
        arguments = np.array([stages.ctypes.data, len(stages), _yield_address()], np.int64)
        runner = _Runner(address_of(_work_through, self.target))

        # It holds every array, since an interrupt may end this call before a helper has finished.
        def work(_held: object = (stages, self._arrays)) -> None:
            if not hasattr(_own, "scratch"):
                _own.scratch = np.frombuffer(mmap.mmap(-1, _SCRATCH_BYTES, access=mmap.ACCESS_COPY), np.uint8)
            runner(arguments.ctypes.data, 0, _own.scratch.ctypes.data)

        helpers = [_pool(os.getpid()).submit(work) for _ in range(self.threads - 1)]
        work()
        for helper in helpers:
            helper.cancel()
        self._tables, self._arrays = [], {}


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One for each process, since threads don't survive a fork."""
    return ThreadPoolExecutor(max(thread_count() - 1, 1), "kernels")


@cache
def _yield_address() -> int:
    if sys.platform == "win32":
        return ctypes.cast(ctypes.windll.kernel32.SwitchToThread, ctypes.c_void_p).value or 0
    return ctypes.cast(ctypes.CDLL(None).sched_yield, ctypes.c_void_p).value or 0


def _work_through(code: Code, stages: Value, count: Value, yield_core: Value) -> None:
    builder = code.builder

    def count_up(address: Value) -> Value:
        return Value(code, builder.atomic_rmw("add", code.pointer(address, LONG), LONG(1), "acq_rel"))

    def call(address: Value, *arguments: Value) -> None:
        kind = ir.FunctionType(ir.VoidType(), [LONG] * len(arguments))
        builder.call(code.pointer(address, kind), [argument.raw for argument in arguments])

    with code.loop(count) as index:
        stage = stages + index * (8 * _WORDS)
        tickets, spins = code.load(stage + 8 * _TICKETS), Variable(code.constant(LONG, 0))
        with code.repeat() as go_on_while:
            go_on_while((ticket := count_up(stage + 8 * _TAKEN)) < tickets)
            call(code.load(stage), stage + 8 * _ARGUMENTS, ticket, code.scratch)
            count_up(stage + 8 * _DONE)
        with code.repeat() as go_on_while:
            done = builder.load_atomic(code.pointer(stage + 8 * _DONE, LONG), "acquire", 8)
            go_on_while(Value(code, done) < tickets)
            spins.value += 1
            with code.when(spins.value > _SPINS):
                call(yield_core)
