from dataclasses import dataclass
from functools import reduce
from operator import add

import pytest

from fsm_call.models.kernels.code import BYTE, INT, SHORT, Code, Value, vector
from fsm_call.models.kernels.target import Target, host
from tests.support import ARM_FEATURES, CPU_FEATURES


@dataclass(frozen=True)
class Emulated(Target):
    """Gets the kernels of a CPU with other features, built for one with only AVX2."""

    claimed: str

    def has(self, feature):
        return f"+{feature}" in self.claimed.split(",")


def _widened(value, element, is_signed):
    numbers = value.bits(vector(element, value.kind.count * value.kind.element.width // element.width))
    widen = value.code.builder.sext if is_signed else value.code.builder.zext
    return Value(value.code, widen(numbers.raw, vector(INT, numbers.kind.count)))


def _two_by_two(total, rows, outputs):
    """Two rows of eight bytes, times two others."""
    first = rows.pick(8 * row + place for row in (0, 0, 1, 1) for place in range(8))
    return total + _sums(first, outputs.joined(outputs), BYTE, 8, True)


def _sums(first, second, element, run, is_signed=False):
    """Of each `run` of products. x86 takes the first factor's bytes as unsigned."""
    products = _widened(first, element, is_signed or element == SHORT) * _widened(second, element, True)
    return reduce(add, (products.pick(range(place, products.kind.count, run)) for place in range(run)))


_INSTRUCTIONS = {
    "vpdpbusd": lambda total, *factors: total + _sums(*factors, BYTE, 4),
    "pmaddubs": lambda *factors: _sums(*factors, BYTE, 2).at_least(-32768).at_most(32767).to(SHORT),
    "sdot": lambda total, *factors: total + _sums(*factors, BYTE, 4, True),
    "smmla": _two_by_two,
    "pmaddw": lambda *factors: _sums(*factors, SHORT, 2),
}


@pytest.fixture(params=CPU_FEATURES | ARM_FEATURES)
def target(request, monkeypatch):
    """Each kind of CPU. The instructions that this one lacks are written out."""
    features, call = (CPU_FEATURES | ARM_FEATURES)[request.param], Code.call
    if all(host().has(feature[1:]) for feature in features.split(",") if feature):
        return Target(host().triple, "generic", features)
    if not host().has("avx2"):
        pytest.skip("this CPU has no avx2")

    def emulating(code, name, result, *arguments):
        written_out = [_INSTRUCTIONS[part] for part in name.split(".") if part in _INSTRUCTIONS]
        return written_out[0](*arguments) if written_out else call(code, name, result, *arguments)

    monkeypatch.setattr(Code, "call", emulating)
    return Emulated(host().triple, "generic", CPU_FEATURES["avx2"], features)
