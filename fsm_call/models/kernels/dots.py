"""Each CPU's instructions for sums of products of small integers."""

from fsm_call.models.kernels.code import BYTE, FLOAT, INT, LONG, SHORT, Code, Value, Variable, vector

Sums = list[list[Variable]]  # [rows, vectors]


def add_byte_products(code: Code, exact: Sums, rows: list[Value], words: list[Value]) -> None:
    """Add the products of eight numbers of each row. `words` are the vectors of a panel's weights for those."""
    target, half = code.target, len(words) // 2
    if target.has("i8mm"):
        _by_smmla(code, exact, rows, words)
    else:
        plain = _by_shorts if target.has("avx2") else _by_floats
        dot = _by_sdot if target.has_sdot else _by_vnni if target.has_vnni else plain
        dot(code, exact, rows, [words[:half], words[half:]])


def _by_shorts(code: Code, exact: Sums, rows: list[Value], words: list[list[Value]]) -> None:
    """`words` is [2, vectors], with four weights in a lane."""
    lanes = code.target.lanes
    as_bytes, as_shorts = vector(BYTE, 4 * lanes), vector(SHORT, 2 * lanes)
    pair_bytes = "avx512.pmaddubs.w.512" if lanes == 16 else "avx2.pmadd.ub.sw"
    for row, totals in zip(rows, exact, strict=True):
        fours = [code.load(row + 4 * half, INT).spread(lanes) for half in range(2)]
        for total, *weights in zip(totals, *words, strict=True):
            first, second = (
                code.call(f"llvm.x86.{pair_bytes}", as_shorts, weight.bits(as_bytes), four.bits(as_bytes))
                for weight, four in zip(weights, fours, strict=True)
            )
            total.value = add_short_pairs(first + second, first.like(1), total.value)


def _by_vnni(code: Code, exact: Sums, rows: list[Value], words: list[list[Value]]) -> None:
    name = f"llvm.x86.avx512.vpdpbusd.{32 * code.target.lanes}"
    for half, weights in enumerate(words):
        for row, totals in zip(rows, exact, strict=True):
            four = code.load(row + 4 * half, INT).spread(code.target.lanes)
            for weight, total in zip(weights, totals, strict=True):
                total.value = code.call(name, code.ints, total.value, weight, four)


def _by_floats(code: Code, exact: Sums, rows: list[Value], words: list[list[Value]]) -> None:
    """Floats hold these sums exactly."""
    for step in range(8):
        weights = [((word >> 8 * (step % 4)) & 255).to(FLOAT) for word in words[step // 4]]
        for row, totals in zip(rows, exact, strict=True):
            number = code.load(row + 4 * step, FLOAT).spread(code.target.lanes)
            for weight, total in zip(weights, totals, strict=True):
                total.value = weight.times_plus(number, total.value)


def _by_sdot(code: Code, exact: Sums, rows: list[Value], words: list[list[Value]]) -> None:
    eights = [code.load(row, vector(INT, 2)) for row in rows]
    for half, weights in enumerate(words):
        for eight, totals in zip(eights, exact, strict=True):
            for weight, total in zip(weights, totals, strict=True):
                total.value = add_byte_fours(weight, eight.pick([half] * 8), total.value)


def _by_smmla(code: Code, exact: Sums, rows: list[Value], words: list[Value]) -> None:
    """It takes two rows and two outputs at once, so a pair of rows has its sums interleaved until `untangle`."""
    for first in range(0, len(exact), 2):
        upper, lower = (code.load(rows[min(first + n, len(rows) - 1)], vector(LONG, 1)) for n in (0, 1))
        both = upper.joined(lower).bits(vector(INT, 4))
        for weight, total in zip(words, exact[first] + exact[first + 1], strict=True):
            total.value = _in_halves("smmla", total.value, both.joined(both), weight)


def untangle(exact: Sums) -> None:
    """From the order that `smmla` leaves to a row for each row."""
    for first in range(0, len(exact), 2):
        mixed = [total.value for total in exact[first] + exact[first + 1]]
        for row in (0, 1):
            for index, total in enumerate(exact[first + row]):
                lanes = [4 * pair + 2 * row + output for pair in range(4) for output in (0, 1)]
                total.value = mixed[2 * index].pick(lanes, mixed[2 * index + 1])


def add_short_pairs(first: Value, second: Value, total: Value) -> Value:
    """To each 32-bit lane of `total`, the two products of that lane's int16s. x86 only."""
    name = "llvm.x86.avx512.pmaddw.d.512" if total.kind.count == 16 else "llvm.x86.avx2.pmadd.wd"
    shorts = vector(SHORT, 2 * total.kind.count)
    result: Value = total + total.code.call(name, total.kind, first.bits(shorts), second.bits(shorts))
    return result


def add_byte_fours(first: Value, second: Value, total: Value) -> Value:
    """To each 32-bit lane of `total`, the four products of that lane's signed bytes. Arm only."""
    return _in_halves("sdot", total, first, second)


def _in_halves(instruction: str, total: Value, *factors: Value) -> Value:
    """A vector of eight lanes is two of Arm's registers."""
    low, high = (
        total.code.call(
            f"llvm.aarch64.neon.{instruction}.v4i32.v16i8",
            vector(INT, 4),
            total.pick(lanes),
            *(factor.pick(lanes).bits(vector(BYTE, 16)) for factor in factors),
        )
        for lanes in (range(4), range(4, 8))
    )
    return low.joined(high)
