"""A register of float32s for numba, whose own vectoriser won't keep a tile of a matrix product in registers."""

import math
from collections.abc import Callable
from typing import Any

import torch
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

LANES = 16 if torch.cpu.get_capabilities().get("avx512_f") else 8
FLOATS, INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_ROUNDER = 1.5 * 2**23  # a sum with this has its nearest integer in its low bits
_NEGLIGIBLE = -64.0  # an exponent; an exact zero below it keeps slow denormals away


class Vector(types.Type):
    pass


VECTOR = Vector(f"float32x{LANES}")
register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def emitted(result: Any, kinds: list[Any], emit: Callable[..., Any]) -> Any:
    return result(*kinds), lambda context, builder, signature, values: emit(builder, *values)


def place(builder: Any, address: Any, kind: Any) -> Any:
    return builder.inttoptr(address, kind.as_pointer())


def filled(value: float) -> Any:
    return ir.Constant(FLOATS if isinstance(value, float) else INTS, [value] * LANES)


def spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(filled(0.0), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, filled(0))


def fused(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])


def halves(builder: Any, pairs: Any) -> list[Any]:
    """The two bfloat16s of each lane, as float32s."""
    words = builder.bitcast(pairs, INTS)
    return [
        builder.bitcast(half, FLOATS) for half in (builder.shl(words, filled(16)), builder.and_(words, filled(-65536)))
    ]


def fused_pairs(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """As `fused`, where each lane of `a` and `b` holds two bfloat16s, whose two products are added up."""
    if LANES < 16 or "+avx512bf16" not in cpu_target.target_context.codegen().magic_tuple()[2]:
        (a_low, a_high), (b_low, b_high) = halves(builder, a), halves(builder, b)
        return fused(builder, a_low, b_low, fused(builder, a_high, b_high, c))
    kind = ir.FunctionType(FLOATS, [FLOATS, INTS, INTS])  # llvmlite has no bfloat16, and LLVM upgrades this older form
    dot = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512bf16.dpbf16ps.512")
    return builder.call(dot, [c, builder.bitcast(b, INTS), builder.bitcast(a, INTS)])


@intrinsic
def shortened(_: Any, value: Any) -> Any:
    """The bits of the nearest bfloat16."""

    def emit(builder: Any, value: Any) -> Any:
        word = ir.IntType(32)
        bits = builder.bitcast(value, word)
        half = builder.add(builder.and_(builder.lshr(bits, word(16)), word(1)), word(0x7FFF))  # ties go to even
        return builder.trunc(builder.lshr(builder.add(bits, half), word(16)), ir.IntType(16))

    return emitted(types.uint16, [types.float32], emit)


@intrinsic
def pair(_: Any, low: Any, high: Any) -> Any:
    """Cut both to bfloat16, and put them into one lane."""

    def emit(builder: Any, low: Any, high: Any) -> Any:
        low, high = builder.bitcast(low, INTS), builder.bitcast(high, INTS)
        return builder.bitcast(builder.or_(builder.lshr(low, filled(16)), builder.and_(high, filled(-65536))), FLOATS)

    return emitted(VECTOR, [VECTOR] * 2, emit)


@intrinsic
def add_pair(_: Any, total: Any, pairs: Any) -> Any:
    def emit(builder: Any, total: Any, pairs: Any) -> Any:
        return fused_pairs(builder, pairs, builder.bitcast(filled(0x3F803F80), FLOATS), total)  # two ones

    return emitted(VECTOR, [VECTOR] * 2, emit)


@intrinsic
def pointer(_: Any, address: Any) -> Any:
    return emitted(types.voidptr, [types.int64], lambda b, at: b.inttoptr(at, cgutils.voidptr_t))


@intrinsic
def take_ticket(_: Any, address: Any) -> Any:
    """Count up atomically, and return the count before."""
    word = ir.IntType(64)
    return emitted(
        types.int64, [types.int64], lambda b, at: b.atomic_rmw("add", place(b, at, word), word(1), "monotonic")
    )


@njit(forceinline=True)
def copy_row(source: NDArray[Any], target: NDArray[Any]) -> None:
    """A slice assignment takes numba long to compile, and isn't vectorised."""
    for index in range(len(source)):
        target[index] = source[index]


@intrinsic
def load(_: Any, address: Any) -> Any:
    return emitted(VECTOR, [types.int64], lambda b, at: b.load(place(b, at, FLOATS), align=4))


@intrinsic
def store(_: Any, address: Any, vector: Any) -> Any:
    def emit(builder: Any, at: Any, value: Any) -> Any:
        builder.store(value, place(builder, at, FLOATS), align=4)
        return value

    return emitted(VECTOR, [types.int64, VECTOR], emit)


@intrinsic
def constant(_: Any, value: Any) -> Any:
    return emitted(VECTOR, [types.float32], spread)


@intrinsic
def multiply(_: Any, a: Any, b: Any) -> Any:
    return emitted(VECTOR, [VECTOR] * 2, lambda builder, x, y: builder.fmul(x, y))


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    return emitted(VECTOR, [VECTOR] * 2, lambda builder, x, y: builder.fadd(x, y))


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return emitted(VECTOR, [VECTOR] * 2, lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y))


@intrinsic
def keep(_: Any, vector: Any, flags: Any) -> Any:
    """The lanes whose byte at the address `flags` is set, and minus infinity in the rest."""

    def emit(builder: Any, vector: Any, flags: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), LANES)
        is_set = builder.icmp_unsigned("!=", builder.load(place(builder, flags, kind), align=1), kind(None))
        return builder.select(is_set, vector, filled(-math.inf))

    return emitted(VECTOR, [VECTOR, types.int64], emit)


def _share_of_degree(degree: int) -> Any:
    def emit(builder: Any, score: Any, top: Any) -> Any:
        exponent = builder.fsub(score, top)
        rounded = builder.fadd(exponent, filled(_ROUNDER))
        fraction = builder.fsub(exponent, builder.fsub(rounded, filled(_ROUNDER)))
        series, *terms = (filled(math.log(2) ** n / math.factorial(n)) for n in range(degree, -1, -1))
        for term in terms:
            series = fused(builder, series, fraction, term)
        power = builder.shl(builder.add(builder.bitcast(rounded, INTS), filled(127)), filled(23))
        result = builder.fmul(series, builder.bitcast(power, FLOATS))
        return builder.select(builder.fcmp_ordered("<", exponent, filled(_NEGLIGIBLE)), filled(0.0), result)

    @intrinsic
    def share(_: Any, score: Any, top: Any) -> Any:
        """2 ** (score - top), for a score that is no higher than the top."""
        return emitted(VECTOR, [VECTOR] * 2, emit)

    return share


share, rough_share = _share_of_degree(6), _share_of_degree(3)  # as exact as float32, and as bfloat16
