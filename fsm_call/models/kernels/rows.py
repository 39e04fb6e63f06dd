"""What a layer does to each float32 row between its products. A ticket is a row, and widths are whole vectors."""

import math
from operator import add

from fsm_call.models.kernels import slots
from fsm_call.models.kernels.arithmetic import as_number, inverse_root, power, times_sigmoid
from fsm_call.models.kernels.code import FLOAT, Code, Value, Variable, vector


def normalise(code: Code, x: Value, weight: Value, out: Value, width: Value, used: Value, epsilon: Value) -> None:
    """RMS norm. Past its first `used` numbers, a row has zeros."""
    start, step, squares = code.ticket * width * 4, 4 * code.target.lanes, Variable(code.constant(code.floats, 0.0))
    with code.loop(width * 4, step) as place:
        part = code.load(x + start + place, code.floats)
        squares.value = part.times_plus(part, squares.value)
    scale = inverse_root(squares.value, used.to(FLOAT), as_number(epsilon))
    with code.loop(width * 4, step) as place:
        part = code.load(x + start + place, code.floats) * scale
        code.store(out + start + place, part * code.load(weight + place, code.floats))


def standardise(code: Code, x: Value, weights: Value, width: Value, epsilon: Value) -> None:
    """Layer norm, in place. `weights` has the factors, and then the terms."""
    row, step = x + code.ticket * width * 4, 4 * code.target.lanes
    total, squares = (Variable(code.constant(code.floats, 0.0)) for _ in range(2))
    with code.loop(width * 4, step) as place:
        total.value += code.load(row + place, code.floats)
    mean = total.value.fold(add) / width.to(FLOAT)
    with code.loop(width * 4, step) as place:
        part = code.load(row + place, code.floats) - mean
        squares.value = part.times_plus(part, squares.value)
    scale = inverse_root(squares.value, width.to(FLOAT), as_number(epsilon))
    with code.loop(width * 4, step) as place:
        factors, terms = (code.load(weights + width * 4 * side + place, code.floats) for side in (0, 1))
        code.store(row + place, ((code.load(row + place, code.floats) - mean) * scale).times_plus(factors, terms))


def gelu(code: Code, x: Value, width: Value) -> None:
    """In place, with the error function of Abramowitz and Stegun's 7.1.26, which is as exact as float32."""
    with code.loop(width * 4, 4 * code.target.lanes) as place:
        numbers = code.load(cell := x + code.ticket * width * 4 + place, code.floats)
        size = numbers.at_least(numbers * -1.0)
        step, series = size.like(1.0) / size.times_plus(0.3275911 / math.sqrt(2), 1.0), size.like(1.061405429)
        for term in (-1.453152027, 1.421413741, -0.284496736, 0.254829592, 0.0):
            series = series.times_plus(step, term)
        tail = series * power((size * size * (-math.log2(math.e) / 2)).at_least(-100.0))
        code.store(cell, numbers.at_least(0.0) - size * tail * 0.5)


def gather(code: Code, x: Value, chosen: Value, out: Value, width: Value) -> None:
    with code.loop(width * 4, 4 * code.target.lanes) as place:
        part = code.load(x + code.load(chosen + code.ticket * 8) * width * 4 + place, code.floats)
        code.store(out + code.ticket * width * 4 + place, part)


def gate(code: Code, both: Value, out: Value, width: Value) -> None:
    """silu(gate) * up, where a row of `both` has `width` of each."""
    with code.loop(width * 4, 4 * code.target.lanes) as place:
        source = both + code.ticket * width * 8 + place
        gates, ups = code.load(source, code.floats), code.load(source + width * 4, code.floats)
        code.store(out + code.ticket * width * 4 + place, times_sigmoid(gates, gates) * ups)


def gate_heads(code: Code, x: Value, width: Value, gates: Value, gates_width: Value, heads: Value, *, dim: int) -> None:
    """x * sigmoid(gates), in place."""
    kind = vector(FLOAT, step := math.gcd(dim, code.target.lanes))
    with code.loop(heads * (4 * dim), 4 * step) as place:
        cell, own = x + code.ticket * width * 4 + place, code.load(gates + code.ticket * gates_width * 4 + place, kind)
        code.store(cell, times_sigmoid(code.load(cell, kind), own))


def rotate_and_store(
    code: Code,
    qkv: Value,  # [rows, width]: the heads' queries, then keys, then values; the queries are turned in place
    width: Value,
    heads: Value,
    kv_heads: Value,
    norms: Value,  # [2, dim] for queries and for keys, or 0
    epsilon: Value,
    turns: Value,  # [rows, 2, dim] what multiplies a head's own half, and its other half
    places: Value,  # [rows] where each token's keys and values go
    layer_offset: Value,  # from a slot
    head_stride: Value,
    *,
    dim: int,
    is_rounded: bool,
) -> None:
    kind, size, row = vector(FLOAT, dim), 4 * dim, qkv + code.ticket * width * 4
    own, other = (code.load(turns + code.ticket * 2 * size + side * size, kind) for side in (0, 1))

    def turned(address: Value, side: int) -> Value:
        head = Variable(code.load(address, kind))
        with code.when(norms > 0):
            scale = inverse_root(head.value * head.value, float(dim), as_number(epsilon))
            head.value = head.value * scale * code.load(norms + side * size, kind)
        return head.value.times_plus(own, head.value.pick((lane + dim // 2) % dim for lane in range(dim)) * other)

    with code.loop(heads) as head:
        code.store(row + head * size, turned(row + head * size, 0))
    with code.loop(kv_heads) as head:
        key, slot = row + (heads + head) * size, code.load(places + code.ticket * 8) + layer_offset + head * head_stride
        slots.store(code, slot, turned(key, 1), code.load(key + kv_heads * size, kind), is_rounded)
