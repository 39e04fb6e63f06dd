"""Rounding and powers of two, with no call into a C library."""

import math

from fsm_call.kernels.code import INT, Value, vector

_ROUNDER = 1.5 * 2**23  # a sum with this has its nearest integer in its low bits
_NEGLIGIBLE = -64.0  # an exponent; an exact zero below it keeps slow denormals away
_DEGREE = 6  # as exact as float32


def rounded(value: Value) -> Value:
    """Ties go to even. For sizes below four million."""
    result: Value = value + _ROUNDER - _ROUNDER
    return result


def whole_power(exponent: Value) -> Value:
    """2 ** exponent, exactly, for a whole exponent of at most 127."""
    power: Value = ((exponent + (_ROUNDER + 127)).bits(vector(INT, exponent.kind.count)) << 23).bits(exponent.kind)
    return power.where(exponent > _NEGLIGIBLE, 0.0)


def power(exponent: Value, less: Value | float = 0.0) -> Value:
    """2 ** (exponent - less). A whole `less` changes none of the result's digits."""
    whole = rounded(exponent)
    first, *terms = (math.log(2) ** n / math.factorial(n) for n in range(_DEGREE, -1, -1))
    series, fraction = exponent.like(first), exponent - whole
    for term in terms:
        series = series.times_plus(fraction, term)
    result: Value = series * whole_power(whole - less)
    return result
