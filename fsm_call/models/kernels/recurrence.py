"""Short causal convolutions and the gated delta rule, over trees of tokens.

A pass leaves every sequence's state as it is, and notes what each token would change. Only the path that came true is
applied afterwards, with the same arithmetic, so a draft gives the same bits as one token at a time.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from operator import add

from fsm_call.models.kernels.arithmetic import as_number, exponential, inverse_root, softplus, times_sigmoid
from fsm_call.models.kernels.code import FLOAT, Code, Value, Variable, vector

LARGEST_STATE = 256 * 256  # numbers of a head, for which a thread's scratch memory has room in any tree
_COLUMNS = 32  # of a state lie together, so that their sums fit the registers
_UNIT_EPSILON = 1e-6


def update_size(key_dim: int, value_dim: int) -> int:
    """A token's update of one head is its key, what it writes under that key, and the decay of all the rest."""
    return key_dim + value_dim + 1


def remember(
    code: Code, x: Value, width: Value, history: Value, stride: Value, offset: Value, *, channels: int, is_gated: bool
) -> None:
    """Keep what a token gives the convolution: its first channels, times the third ones if it `is_gated`."""
    kind, row = vector(FLOAT, step := math.gcd(channels, code.target.lanes)), x + code.ticket * width * 4
    with code.loop(4 * channels, 4 * step) as place:
        part = code.load(row + place, kind)
        part = part * code.load(row + place + 8 * channels, kind) if is_gated else part
        code.store(history + code.ticket * stride + offset + place, part)


def convolve(
    code: Code,
    x: Value,
    width: Value,
    sources: Value,  # [rows, taps] where `remember` has put the earlier tokens, and then the token itself
    offset: Value,  # from those to this layer
    weights: Value,  # [taps, channels]
    out: Value,
    out_width: Value,
    *,
    channels: int,
    taps: int,
    is_gated: bool,
) -> None:
    """The sum is multiplied by the second channels of `x` if it `is_gated`, and else goes through SiLU."""
    kind = vector(FLOAT, step := math.gcd(channels, code.target.lanes))
    rows = [code.load(sources + (code.ticket * taps + tap) * 8) + offset for tap in range(taps)]
    with code.loop(4 * channels, 4 * step) as place:
        total = code.constant(kind, 0.0)
        for tap, row in enumerate(rows):
            total = code.load(row + place, kind).times_plus(
                code.load(weights + place + 4 * tap * channels, kind), total
            )
        if is_gated:
            total *= code.load(x + code.ticket * width * 4 + place + 4 * channels, kind)
        code.store(out + code.ticket * out_width * 4 + place, total if is_gated else times_sigmoid(total, total))


class _State:
    """One head's matrix, as [blocks, key_dim, columns]."""

    def __init__(self, code: Code, key_dim: int, value_dim: int) -> None:
        self._code, self._key_dim, self._value_dim = code, key_dim, value_dim
        self.columns, self.bytes = vector(FLOAT, math.gcd(value_dim, _COLUMNS)), 4 * key_dim * value_dim
        self.update_bytes = 4 * update_size(key_dim, value_dim)

    @contextmanager
    def blocks(self) -> Iterator[Value]:
        """Gives the place of each block's first column in a value."""
        with self._code.loop(4 * self._value_dim, 4 * self.columns.count) as column:
            yield column

    @contextmanager
    def rows(self, column: Value) -> Iterator[tuple[Value, Value]]:
        """Gives each row's place in a key, and that of its part of this block in the matrix."""
        with self._code.loop(4 * self._key_dim, 4) as index:
            yield index, column * self._key_dim + index * self.columns.count

    def apply(self, update: Value, column: Value, source: Value, target: Value) -> None:
        code = self._code
        written = code.load(update + column + 4 * self._key_dim, self.columns)
        decay = code.load(update + (self.update_bytes - 4), FLOAT).spread(self.columns.count)
        with self.rows(column) as (index, place):
            decayed = code.load(source + place, self.columns) * decay
            code.store(target + place, written.times_plus(code.load(update + index, FLOAT), decayed))


def delta_rule(
    code: Code,
    convolved: Value,  # [rows, channels] the heads' queries, keys and values
    x: Value,  # [rows, width] after those channels: the output's gates, the rates of writing, and the time steps
    width: Value,
    constants: Value,  # each head's rate of decay, then its bias, and then the norm's weights
    epsilon: Value,
    sequences: Value,  # [sequences, 3] its matrices, its first visit, and how many it has
    visits: Value,  # [rows, 3] a row, the scratch cell of its parent's state and that for its own; -1 for none
    layer: Value,  # among the recurrent ones
    updates: Value,  # [rows, layers, heads, update]
    stride: Value,  # of their rows
    out: Value,
    out_width: Value,
    *,
    key_heads: int,
    value_heads: int,
    key_dim: int,
    value_dim: int,
) -> None:
    """A ticket is one head of one sequence. A parent is visited before its children."""
    head, state = code.ticket % value_heads, _State(code, key_dim, value_dim)
    matrices, first, count = (code.load(sequences + code.ticket // value_heads * 24 + 8 * n) for n in range(3))
    keys, values, number = vector(FLOAT, key_dim), vector(FLOAT, value_dim), vector(FLOAT, 1)
    channels, own = 2 * key_heads * key_dim + value_heads * value_dim, layer * value_heads + head
    rate, bias = (code.load(constants + (head + side * value_heads) * 4, number) for side in (0, 1))
    queries, cells = code.scratch, code.scratch + state.bytes
    with code.loop(count) as visit:
        row, before, after = (code.load(visits + (first + visit) * 24 + 8 * n) for n in range(3))
        source = (cells + before * state.bytes).where(before > -1, matrices + own * state.bytes)
        inputs, gates = convolved + row * (4 * channels), x + row * width * 4 + 4 * channels
        update, result = (
            updates + row * stride + own * state.update_bytes,
            out + (row * out_width + head * value_dim) * 4,
        )
        shared = inputs + head // (value_heads // key_heads) * (4 * key_dim)
        query, key = (code.load(shared + 4 * side * key_heads * key_dim, keys) for side in (0, 1))
        query, key = (part * inverse_root(part * part, 1.0, _UNIT_EPSILON) for part in (query, key))
        query *= key_dim**-0.5
        overlap = (query * key).fold(add)
        writing, step = (code.load(gates + (head + value_heads * (value_dim + side)) * 4, number) for side in (0, 1))
        share = times_sigmoid(writing.like(1.0), writing).bits(FLOAT)
        decay = exponential(softplus(step + bias) * rate * -1.0).bits(FLOAT)
        code.store(queries, query)
        code.store(update, key)
        code.store(update + (state.update_bytes - 4), decay)
        with state.blocks() as column:
            recalled, answer = (Variable(code.constant(state.columns, 0.0)) for _ in range(2))
            with state.rows(column) as (index, place):
                part = code.load(source + place, state.columns)
                recalled.value = part.times_plus(code.load(update + index, FLOAT), recalled.value)
                answer.value = part.times_plus(code.load(queries + index, FLOAT), answer.value)
            value = code.load(inputs + head * (4 * value_dim) + column + 8 * key_heads * key_dim, state.columns)
            code.store(update + column + 4 * key_dim, written := (value - recalled.value * decay) * share)
            code.store(result + column, written.times_plus(overlap, answer.value * decay))
            with code.when(after > -1):
                state.apply(update, column, source, cells + after * state.bytes)
        found, gate = code.load(result, values), code.load(gates + head * (4 * value_dim), values)
        found *= inverse_root(found * found, float(value_dim), as_number(epsilon))
        code.store(result, found * code.load(constants + 8 * value_heads, values) * times_sigmoid(gate, gate))


def apply_updates(
    code: Code, source: Value, target: Value, rows: Value, count: Value, *, key_dim: int, value_dim: int
) -> None:
    """A ticket is one head of one layer. `rows` has the addresses of the updates of `count` tokens, in their order."""
    state = _State(code, key_dim, value_dim)
    source, target = (start + code.ticket * state.bytes for start in (source, target))
    with state.blocks() as column, code.loop(count) as number:
        update = code.load(rows + number * 8) + code.ticket * state.update_bytes
        state.apply(update, column, target.where(number > 0, source), target)
