"""A register of float32s for numba, whose own vectoriser won't keep a tile of a matrix product in registers."""

import math
from collections.abc import Callable
from typing import Any

import torch
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16 if torch.cpu.get_capabilities().get("avx512_f") else 8
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_ROUNDER = 1.5 * 2**23  # a sum with this has its nearest integer in its low bits
_NEGLIGIBLE = -64.0  # an exponent; an exact zero below it keeps slow denormals away


class Vector(types.Type):
    pass


VECTOR = Vector(f"float32x{LANES}")
register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _emitted(result: Any, kinds: list[Any], emit: Callable[..., Any]) -> Any:
    return result(*kinds), lambda context, builder, signature, values: emit(builder, *values)


def _place(builder: Any, address: Any, kind: Any) -> Any:
    return builder.inttoptr(address, kind.as_pointer())


def _all(value: float) -> Any:
    return ir.Constant(_FLOATS if isinstance(value, float) else _INTS, [value] * LANES)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_all(0.0), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _all(0))


def _fused(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])


@intrinsic
def pointer(_: Any, address: Any) -> Any:
    return _emitted(types.voidptr, [types.int64], lambda b, at: b.inttoptr(at, cgutils.voidptr_t))


@intrinsic
def take_ticket(_: Any, address: Any) -> Any:
    """Count up atomically, and return the count before."""
    word = ir.IntType(64)
    return _emitted(
        types.int64, [types.int64], lambda b, at: b.atomic_rmw("add", _place(b, at, word), word(1), "monotonic")
    )


@intrinsic
def load(_: Any, address: Any) -> Any:
    return _emitted(VECTOR, [types.int64], lambda b, at: b.load(_place(b, at, _FLOATS), align=4))


@intrinsic
def store(_: Any, address: Any, vector: Any) -> Any:
    def emit(builder: Any, at: Any, value: Any) -> Any:
        builder.store(value, _place(builder, at, _FLOATS), align=4)
        return value

    return _emitted(VECTOR, [types.int64, VECTOR], emit)


@intrinsic
def broadcast(_: Any, address: Any) -> Any:
    """One float from memory, in every lane."""
    return _emitted(VECTOR, [types.int64], lambda b, at: _spread(b, b.load(_place(b, at, ir.FloatType()))))


@intrinsic
def constant(_: Any, value: Any) -> Any:
    return _emitted(VECTOR, [types.float32], _spread)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    return _emitted(VECTOR, [VECTOR] * 3, _fused)


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    return _emitted(VECTOR, [VECTOR] * 2, lambda builder, x, y: builder.fadd(x, y))


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _emitted(VECTOR, [VECTOR] * 2, lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y))


@intrinsic
def share(_: Any, score: Any, top: Any) -> Any:
    """2 ** (score - top), for a score that is no higher than the top. Good to float32's last bit or two."""

    def emit(builder: Any, score: Any, top: Any) -> Any:
        exponent = builder.fsub(score, top)
        rounded = builder.fadd(exponent, _all(_ROUNDER))
        fraction = builder.fsub(exponent, builder.fsub(rounded, _all(_ROUNDER)))
        series, *terms = (_all(math.log(2) ** n / math.factorial(n)) for n in range(6, -1, -1))
        for term in terms:
            series = _fused(builder, series, fraction, term)
        power = builder.shl(builder.add(builder.bitcast(rounded, _INTS), _all(127)), _all(23))
        result = builder.fmul(series, builder.bitcast(power, _FLOATS))
        return builder.select(builder.fcmp_ordered("<", exponent, _all(_NEGLIGIBLE)), _all(0.0), result)

    return _emitted(VECTOR, [VECTOR] * 2, emit)
