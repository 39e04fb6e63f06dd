"""Rounding, powers of two and activations, with no call into a C library."""

import math
from operator import add

from fsm_call.models.kernels.code import FLOAT, INT, Value, vector

_ROUNDER = 1.5 * 2**23  # a sum with this has its nearest integer in its low bits
_NEGLIGIBLE = -64.0  # an exponent; an exact zero below it keeps slow denormals away


def rounded(value: Value) -> Value:
    """Ties go to even. For sizes below four million."""
    result: Value = value + _ROUNDER - _ROUNDER
    return result


def nearest_bits(value: Value) -> Value:
    """Integers whose low 22 bits are those of the nearest whole number."""
    return (value + _ROUNDER).bits(vector(INT, value.kind.count))


def whole_power(exponent: Value) -> Value:
    """2 ** exponent, exactly, for a whole exponent of at most 127."""
    power: Value = ((exponent + (_ROUNDER + 127)).bits(vector(INT, exponent.kind.count)) << 23).bits(exponent.kind)
    return power.where(exponent > _NEGLIGIBLE, 0.0)


def power(exponent: Value, less: Value | float = 0.0, degree: int = 6) -> Value:
    """2 ** (exponent - less). A whole `less` changes none of the result's digits. Degree 6 is as exact as float32."""
    whole = rounded(exponent)
    first, *terms = (math.log(2) ** n / math.factorial(n) for n in range(degree, -1, -1))
    series, fraction = exponent.like(first), exponent - whole
    for term in terms:
        series = series.times_plus(fraction, term)
    result: Value = series * whole_power(whole - less)
    return result


def exponential(value: Value) -> Value:
    return power((value * math.log2(math.e)).at_most(100.0).at_least(-100.0))


def times_sigmoid(factor: Value, value: Value) -> Value:
    result: Value = factor / (exponential(value * -1.0) + 1.0)
    return result


def softplus(value: Value) -> Value:
    """log(1 + e ** value). The logarithm is twice an area tangent, whose series is short up to a third."""
    small = exponential(value.at_most(value * -1.0))
    ratio, series = small / (small + 2.0), value.like(0.0)
    for odd in range(15, 0, -2):
        series = series.times_plus(ratio * ratio, 2 / odd)
    return series.times_plus(ratio, value.at_least(0.0))


def as_number(word: Value) -> Value:
    """A float32 that a kernel got as an argument."""
    return word.to(INT).bits(FLOAT)


def inverse_root(squares: Value, count: Value | float, epsilon: Value | float) -> Value:
    """What an RMS norm multiplies by."""
    mean = squares.fold(add) / count + epsilon
    result: Value = mean.like(1.0) / mean.code.call("llvm.sqrt.f32", FLOAT, mean)
    return result
