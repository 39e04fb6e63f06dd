"""Products of rows with a matrix that is stored in panels. A tile of rows times a panel has its sums in registers.

A row's result never depends on the other rows, so a batch gives what each prompt would get alone.
"""

from collections.abc import Callable
from operator import add
from typing import Literal

from fsm_call.models.kernels.arithmetic import rounded
from fsm_call.models.kernels.code import BYTE, FLOAT, INT, SHORT, Code, Value, Variable, vector
from fsm_call.models.kernels.target import Target

Format = Literal["int8", "bfloat16", "float32"]
BLOCK = 64  # numbers of a row that share a scale; every depth is a multiple
WEIGHT_ZERO = 128  # 8-bit weights are unsigned, since x86 multiplies unsigned bytes with signed ones
# Without VNNI, four products are added up in 16 bits, which is a fifth faster than two. So that they can't overflow,
# a block is scaled by the largest such sum of its numbers, and not by the largest number.
_LARGEST_SUM = 126.0  # after rounding at most 128, and 128 * 255 fits
_NEAR = 1024  # bytes; how far ahead weights are fetched into the first-level cache
Sums = list[list[Variable]]  # [rows, vectors]


def block_bytes(target: Target) -> int:
    """Of a quantised row: the numbers, their scale, and what cancels `WEIGHT_ZERO`. Portable code wants floats."""
    return BLOCK * (1 if target.has("avx2") else 4) + 8


def quantise(code: Code, x: Value, out: Value, blocks: Value) -> None:
    """A ticket is a row."""
    size, is_portable = block_bytes(code.target), not code.target.has("avx2")

    def sums_of_four(numbers: Value) -> Value:
        pairs = numbers.pick(range(0, BLOCK, 2)) + numbers.pick(range(1, BLOCK, 2))
        firsts = [pair for pair in range(BLOCK // 2) if pair % 4 < 2]
        result: Value = pairs.pick(firsts) + pairs.pick(pair + 2 for pair in firsts)
        return result

    with code.loop(blocks) as index:
        block = code.ticket * blocks + index
        numbers = code.load(x + block * (4 * BLOCK), vector(FLOAT, BLOCK))
        above = numbers.at_least(0.0)
        largest = sums_of_four(above).at_least(sums_of_four(above - numbers)).fold(Value.at_least).at_least(1e-20)
        whole = rounded(numbers * (largest.like(_LARGEST_SUM) / largest))
        offset = whole.fold(add) * -float(WEIGHT_ZERO)
        code.store(out + block * size, whole if is_portable else whole.to(INT).to(BYTE))
        code.store(out + block * size + (size - 8), largest / _LARGEST_SUM)
        code.store(out + block * size + (size - 4), offset if is_portable else offset.to(INT))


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
    return 5 if target.has_vnni else 3 if target.lanes == 8 else 4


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
    """Each block of a panel has bytes [BLOCK / 4, outputs, 4], and then bfloat16 scales [outputs]."""
    target, size, vectors = code.target, block_bytes(code.target), len(sums[0])
    kind, dot = (INT, _x86_dot) if target.has("avx2") else (FLOAT, _portable_dot)
    with code.loop(blocks) as block:
        weights, starts = panel + block * (target.panel * (BLOCK + 2)), [row + block * size for row in rows]
        offsets = [code.load(start + (size - 4), kind).spread(target.lanes) for start in starts]
        exact = [[Variable(offset) for _ in range(vectors)] for offset in offsets]
        with code.loop(BLOCK, 8) as step:
            each_round()
            words = _weights(code, weights + step * target.panel, 2 * vectors)
            places = [start + step * ((size - 8) // BLOCK) for start in starts]
            dot(code, exact, places, [words[:vectors], words[vectors:]])
        for start, own_exact, own_sums in zip(starts, exact, sums, strict=True):
            scale = code.load(start + (size - 8), FLOAT).spread(target.lanes)
            for index, (part, total) in enumerate(zip(own_exact, own_sums, strict=True)):
                halves = code.load(
                    weights + (target.panel * BLOCK + index * 2 * target.lanes), vector(SHORT, target.lanes)
                )
                scales = (halves.to(INT) << 16).bits(code.floats)
                total.value = part.value.to(FLOAT).times_plus(scales * scale, total.value)


def _x86_dot(code: Code, exact: Sums, rows: list[Value], words: list[list[Value]]) -> None:
    """Add the products of eight numbers of each row. `words` is [2, vectors], with four weights in a lane."""
    lanes = code.target.lanes
    as_bytes, as_shorts = vector(BYTE, 4 * lanes), vector(SHORT, 2 * lanes)
    pair_bytes = "avx512.pmaddubs.w.512" if lanes == 16 else "avx2.pmadd.ub.sw"
    for row, own in zip(rows, exact, strict=True):
        fours = [code.load(row + 4 * half, INT).spread(lanes) for half in range(2)]
        for total, *weights in zip(own, *words, strict=True):
            factors = list(zip(weights, fours, strict=True))
            if code.target.has_vnni:
                for both in factors:
                    total.value = code.call(f"llvm.x86.avx512.vpdpbusd.{32 * lanes}", code.ints, total.value, *both)
            else:
                first, second = (
                    code.call(f"llvm.x86.{pair_bytes}", as_shorts, weight.bits(as_bytes), four.bits(as_bytes))
                    for weight, four in factors
                )
                total.value = add_short_pairs(first + second, first.like(1), total.value)


def add_short_pairs(first: Value, second: Value, total: Value) -> Value:
    """To each 32-bit lane of `total`, the two products of that lane's int16s. x86 only."""
    name = "llvm.x86.avx512.pmaddw.d.512" if total.kind.count == 16 else "llvm.x86.avx2.pmadd.wd"
    shorts = vector(SHORT, 2 * total.kind.count)
    result: Value = total + total.code.call(name, total.kind, first.bits(shorts), second.bits(shorts))
    return result


def _portable_dot(code: Code, exact: Sums, rows: list[Value], words: list[list[Value]]) -> None:
    """The same in floats, which hold these sums exactly."""
    for step in range(8):
        weights = [((word >> 8 * (step % 4)) & 255).to(FLOAT) for word in words[step // 4]]
        for row, own in zip(rows, exact, strict=True):
            number = code.load(row + 4 * step, FLOAT).spread(code.target.lanes)
            for weight, total in zip(weights, own, strict=True):
                total.value = weight.times_plus(number, total.value)
