"""How one token's key and value lie in the KV cache, for one head of one layer.

Exact: the key and then the value, as float32s. Rounded: the same as int16s, and then three float32s, which are the
key's scale, the exponent of two that is the value's scale, and the inverse of that scale. Arm only has a dot product
of bytes, so there each four numbers of a key lie as their high bytes and then their low bytes.
"""

from operator import add

from fsm_call.models.kernels.arithmetic import rounded, whole_power
from fsm_call.models.kernels.code import BYTE, FLOAT, INT, SHORT, Code, Value, vector
from fsm_call.models.kernels.target import Target

KEY_SCALE, VALUE_EXPONENT, VALUE_INVERSE = 0, 4, 8  # bytes after the numbers
SHARE_BITS = 14  # of a rounded attention weight; a chunk of those times values fits 32 bits
_LARGEST_VALUE = 4095.0
_NORM = 32_000.0  # of a rounded key or query, so that their product fits 32 bits


def slot_bytes(dim: int, is_rounded: bool) -> int:
    return 4 * dim + 12 if is_rounded else 8 * dim


def has_integer_products(target: Target, dim: int) -> bool:
    return target.multiplies_bytes and dim % 4 == 0


def to_shorts(code: Code, numbers: Value) -> tuple[Value, Value]:
    """A key or a query as int16s, and their scale."""
    dim = numbers.kind.count
    if not (code.target.has_sdot and has_integer_products(code.target, dim)):
        scale = code.call("llvm.sqrt.f32", FLOAT, (numbers * numbers).fold(add)).at_least(1e-12) / _NORM
        return rounded(numbers / scale).to(INT).to(SHORT), scale
    # Arm's sums are 256 times smaller, so each number may be as large as the norm is elsewhere.
    scale = numbers.at_least(numbers * -1.0).fold(Value.at_least).at_least(1e-12) / _NORM
    whole = rounded(numbers / scale).to(INT)
    order = [first + side + place for first in range(0, dim, 4) for side in (0, dim) for place in range(4)]
    return high_bytes(whole).to(BYTE).pick(order, whole.to(BYTE)), scale


def high_bytes(whole: Value) -> Value:
    """Those that go with low bytes that count as signed."""
    result: Value = ((whole + 128) >> 8) & 255
    return result


def store(code: Code, slot: Value, key: Value, value: Value, is_rounded: bool) -> None:
    dim = key.kind.count
    if is_rounded:
        key, scale = to_shorts(code, key)
        largest = value.at_least(value * -1.0).fold(Value.at_least).at_least(1e-4) / _LARGEST_VALUE
        exponent = ((largest.bits(INT) >> 23) - 126).to(FLOAT)
        inverse = whole_power((exponent * -1.0).spread(1)).bits(FLOAT)
        value = rounded(value * inverse).to(INT).to(SHORT)
        for place, number in ((KEY_SCALE, scale), (VALUE_EXPONENT, exponent), (VALUE_INVERSE, inverse)):
            code.store(slot + (4 * dim + place), number)
    code.store(slot, key)
    code.store(slot + (2 if is_rounded else 4) * dim, value)


def load(code: Code, slot: Value, dim: int, is_rounded: bool) -> tuple[Value, Value]:
    """The key and the value, as float32s."""
    if not is_rounded:
        return code.load(slot, vector(FLOAT, dim)), code.load(slot + 4 * dim, vector(FLOAT, dim))
    key, value = (code.load(slot + 2 * dim * side, vector(SHORT, dim)).to(FLOAT) for side in (0, 1))
    scale, inverse = (code.load(slot + (4 * dim + place), FLOAT) for place in (KEY_SCALE, VALUE_INVERSE))
    return key * scale, value / inverse
