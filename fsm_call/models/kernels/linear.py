"""Products of rows with a matrix that is stored in panels. A tile of rows times a panel has its sums in registers.

A row's result never depends on the other rows, so a batch gives what each prompt would get alone.
"""

from collections.abc import Callable
from operator import add
from typing import Literal

from fsm_call.models.kernels.arithmetic import rounded
from fsm_call.models.kernels.code import BYTE, FLOAT, INT, SHORT, Code, Value, Variable, vector
from fsm_call.models.kernels.dots import Sums, add_byte_products, untangle
from fsm_call.models.kernels.target import Target

Format = Literal["int8", "bfloat16", "float32"]
BLOCK = 64  # numbers of a row that share a scale; every depth is a multiple
# Before a block is rounded, its signs are scrambled and a Hadamard matrix turns it. The weights are turned alike, so
# the product stays the same. One large number then no longer makes all the others of its block coarse.
SIGNS = [1 - 2 * (0x9E3779B97F4A7C15 >> place & 1) for place in range(BLOCK)]
# With AVX2 alone, four products are added up in 16 bits, which is a fifth faster than two. So that they can't overflow,
# a block is scaled by the largest such sum of its numbers, and not by the largest number.
_LARGEST_SUM = 126.0  # after rounding at most 128, and 128 * 255 fits
# A sum of whole numbers starts from the bits of this float, so that its own bits are those of this plus the sum. One
# fused step then takes this away and scales the rest, with no conversion. The scale's last bits are cut to be exact.
_BIAS, _BIAS_BITS = 1.5 * 2**23, 0x4B400000
_NEAR = 1024  # bytes; how far ahead weights are fetched into the first-level cache


def block_bytes(target: Target) -> int:
    """Of a quantised row: the numbers, their scale, and what cancels the weights' zero. Portable code wants floats."""
    return BLOCK * (1 if target.multiplies_bytes else 4) + 8


def quantise(code: Code, x: Value, out: Value, blocks: Value) -> None:
    """A ticket is a row."""
    target, kind = code.target, vector(FLOAT, BLOCK)
    size, may_overflow = block_bytes(target), target.has("avx2") and not target.has_vnni
    most = _LARGEST_SUM if may_overflow else 127.0

    def sums_of_four(numbers: Value) -> Value:
        pairs = numbers.pick(range(0, BLOCK, 2)) + numbers.pick(range(1, BLOCK, 2))
        firsts = [pair for pair in range(BLOCK // 2) if pair % 4 < 2]
        result: Value = pairs.pick(firsts) + pairs.pick(pair + 2 for pair in firsts)
        return result

    with code.loop(blocks) as index:
        block = code.ticket * blocks + index
        numbers = code.load(x + block * (4 * BLOCK), kind) * code.constant(kind, SIGNS)
        for bit in (1, 2, 4, 8, 16, 32):
            signs = code.constant(kind, [-1 if lane & bit else 1 for lane in range(BLOCK)])
            numbers = numbers.times_plus(signs, numbers.pick(lane ^ bit for lane in range(BLOCK)))
        if may_overflow:
            sizes = sums_of_four(above := numbers.at_least(0.0)).at_least(sums_of_four(above - numbers))
        else:
            sizes = numbers.at_least(numbers * -1.0)
        largest = sizes.fold(Value.at_least).at_least(1e-20)
        scale = (((largest / most).bits(INT) + 3) & -4).bits(FLOAT)
        whole = rounded(numbers * (scale.like(1.0) / scale))
        offset = whole.fold(add) * -float(target.weight_zero)
        code.store(out + block * size, whole.to(INT).to(BYTE) if target.multiplies_bytes else whole)
        code.store(out + block * size + (size - 8), scale)
        code.store(out + block * size + (size - 4), offset.to(INT) + _BIAS_BITS if target.multiplies_bytes else offset)


def multiply(
    code: Code,
    x: Value,  # rows, from `quantise` for "int8"
    x_stride: Value,  # in bytes, as the others
    panels: Value,
    panel_bytes: Value,
    blocks: Value,
    out: Value,
    out_stride: Value,
    adds: Value,  # to `out`, in place of replacing it
    factor: Value,  # of the product with its bias
    bias: Value,  # or 0
    runs: Value,  # [tickets, 4] the first row, the rows, the first panel, the panels
    *,
    form: Format,
) -> None:
    target, zero = code.target, code.constant(code.floats, 0.0)
    first_row, rows, first_panel, count = (code.load(runs + code.ticket * 32 + 8 * field) for field in range(4))
    most_rows, vectors = _tile_rows(target, form), target.panel // target.lanes
    tiles, rounds = (rows + (most_rows - 1)) // most_rows, blocks * (BLOCK // (8 if form == "int8" else 4))
    pace = panel_bytes // (tiles * rounds) + 1

    def finish(sums: Sums, row: Value, panel: Value) -> None:
        for index in range(vectors):
            column, own_bias = (panel * target.panel + index * target.lanes) * 4, Variable(zero)
            with code.when(bias > 0):
                own_bias.value = code.load(bias + column, code.floats)
            for number, own in enumerate(sums):
                cell = out + (row + number) * out_stride + column
                before = code.load(cell, code.floats).where(adds > 0, zero)
                code.store(cell, (own[index].value + own_bias.value).times_plus(factor.to(INT).bits(FLOAT), before))

    with code.loop(count) as number, code.loop(tiles) as tile:
        panel, row, end = first_panel + number, first_row + rows * tile // tiles, first_row + rows * (tile + 1) // tiles
        weights = panels + panel * panel_bytes
        ahead = Variable(weights + panel_bytes + panel_bytes * tile // tiles)

        def fetch_next_panel() -> None:
            """Each tile fetches its share, a little in each round of its loop."""
            code.prefetch(ahead.value, 2)
            ahead.value += pace

        for size in range(1, most_rows + 1):
            with code.when((end - row).equals(size)):
                sums = [[Variable(zero) for _ in range(vectors)] for _ in range(size)]
                starts = [x + (row + index) * x_stride for index in range(size)]
                if form == "int8":
                    _integer_tile(code, sums, starts, weights, blocks, fetch_next_panel)
                else:
                    _float_tile(code, sums, starts, weights, blocks, fetch_next_panel, form == "bfloat16")
                finish(sums, row, panel)


def _tile_rows(target: Target, form: Format) -> int:
    """As many as leave registers for the weights."""
    if form != "int8":
        return 6 if target.has("avx2") else 4
    return 5 if target.has_vnni else 3 if target.lanes == 8 and not target.has_sdot else 4


def _weights(code: Code, address: Value, count: int) -> list[Value]:
    size = 4 * code.target.lanes
    for line in range(0, count * size, 64):
        code.prefetch(address + (line + _NEAR), 1)
    return [code.load(address + index * size, code.ints) for index in range(count)]


def _float_tile(
    code: Code, sums: Sums, rows: list[Value], panel: Value, blocks: Value, each_round: Callable[[], None], widens: bool
) -> None:
    """A panel is [depth, outputs]. With bfloat16s, a 32-bit word holds the same lane of two vectors."""
    loads = len(sums[0]) >> widens
    with code.loop(blocks * BLOCK, 4) as first:
        each_round()
        for step in (first + offset for offset in range(4)):
            words = _weights(code, panel + step * (loads * 4 * code.target.lanes), loads)
            words = [half for word in words for half in (word << 16, word & -65536)] if widens else words
            for row, own in zip(rows, sums, strict=True):
                number = code.load(row + step * 4, FLOAT).spread(code.target.lanes)
                for word, total in zip(words, own, strict=True):
                    total.value = word.bits(code.floats).times_plus(number, total.value)


def _integer_tile(
    code: Code, sums: Sums, rows: list[Value], panel: Value, blocks: Value, each_round: Callable[[], None]
) -> None:
    """Each block of a panel has bytes [BLOCK / run, outputs, run], and then bfloat16 scales [outputs]."""
    target, size, vectors = code.target, block_bytes(code.target), len(sums[0])
    kind, in_pairs = INT if target.multiplies_bytes else FLOAT, target.has("i8mm")
    with code.loop(blocks) as block:
        weights, starts = panel + block * (target.panel * (BLOCK + 2)), [row + block * size for row in rows]
        if target.weight_zero:
            offsets = [code.load(start + (size - 4), kind).spread(target.lanes) for start in starts]
        else:
            offsets = [code.constant(code.ints, _BIAS_BITS)] * (len(rows) + len(rows) % 2 * in_pairs)
        exact = [[Variable(offset) for _ in range(vectors)] for offset in offsets]
        with code.loop(BLOCK, 8) as step:
            each_round()
            words = _weights(code, weights + step * target.panel, 2 * vectors)
            add_byte_products(code, exact, [start + step * ((size - 8) // BLOCK) for start in starts], words)
        if in_pairs:
            untangle(exact)
        factors = [code.load(start + (size - 8), FLOAT).spread(target.lanes) for start in starts]
        terms = [factor * -_BIAS for factor in factors]
        for index in range(vectors):
            halves = code.load(weights + (target.panel * BLOCK + index * 2 * target.lanes), vector(SHORT, target.lanes))
            scales = (halves.to(INT) << 16).bits(code.floats)
            for factor, term, parts, totals in zip(factors, terms, exact, sums, strict=False):
                part = parts[index].value
                part = (
                    part * factor
                    if part.is_float
                    else code.call(f"llvm.fma.{factor.suffix}", code.floats, part.bits(code.floats), factor, term)
                )
                totals[index].value = part.times_plus(scales, totals[index].value)
