"""The inner loop of both CPU kernels: one tile of a matrix product, with its sums in registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from llm_sdk.kernels.simd import FLOATS, LANES, emitted, filled, fused, fused_pairs, halves, place, spread

_VECTOR = 4 * LANES  # bytes
_NEAR = 1024  # bytes; how far ahead the weights are fetched into the first-level cache


def tile_product(most_rows: int, vectors: int, *, unroll: int = 1, widen: bool = False, paired: bool = False) -> Any:
    """A function for numba that puts [rows, depth] @ [depth, vectors * LANES] into `out`, or adds it if `adds`.

    Its arguments are addresses, and strides in bytes. `depth` is a multiple of `unroll`. With `widen`, the right side
    has bfloat16s, and a 32-bit word holds the same lane of two vectors. With `paired`, both sides have them, and a word
    holds two steps of the depth, which is counted in words. Each round of the loop also fetches a line into the
    second-level cache, starting at `ahead` and `pace` bytes apart.
    """
    loads, accumulate = vectors // 2 if widen else vectors, fused_pairs if paired else fused

    def emit(
        builder: Any, rows: Any, depth: Any, left: Any, right: Any, out: Any, adds: Any, ahead: Any, pace: Any
    ) -> Any:
        (left, down, across), (out, out_down) = (cgutils.unpack_tuple(builder, side) for side in (left, out))
        word = rows.type

        def at(start: Any, index: Any, stride: Any) -> Any:
            return builder.add(start, builder.mul(*(word(n) if isinstance(n, int) else n for n in (index, stride))))

        def right_row(step: Any) -> list[Any]:
            places = [at(at(right, step, loads * _VECTOR), index, _VECTOR) for index in range(loads)]
            for address in places if unroll > 1 else ():  # only weights stream in from afar
                _fetch(builder, at(address, 1, _NEAR), level=1)
            loaded = [builder.load(place(builder, address, FLOATS), align=4) for address in places]
            return [half for words in loaded for half in halves(builder, words)] if widen else loaded

        def tile(count: int) -> None:
            sums = [[cgutils.alloca_once_value(builder, filled(0.0)) for _ in range(vectors)] for _ in range(count)]
            with cgutils.for_range(builder, builder.udiv(depth, word(unroll))) as loop:
                _fetch(builder, at(ahead, loop.index, pace), level=2)
                for step in [at(word(offset), loop.index, unroll) for offset in range(unroll)]:
                    factors = right_row(step)
                    for row in range(count):
                        number = builder.load(place(builder, at(at(left, row, down), step, across), ir.FloatType()))
                        number = spread(builder, number)
                        for factor, total in zip(factors, sums[row], strict=True):
                            builder.store(accumulate(builder, number, factor, builder.load(total)), total)
            cells = [
                (total, place(builder, at(at(out, row, out_down), index, _VECTOR), FLOATS))
                for row in range(count)
                for index, total in enumerate(sums[row])
            ]
            with builder.if_then(adds):
                for total, cell in cells:
                    builder.store(builder.fadd(builder.load(total), builder.load(cell, align=4)), total)
            for total, cell in cells:
                builder.store(builder.load(total), cell, align=4)

        for count in range(1, most_rows + 1):
            with builder.if_then(builder.icmp_signed("==", rows, word(count))):
                tile(count)
        return rows

    @intrinsic
    def product(
        _: Any, rows: Any, depth: Any, left: Any, right: Any, out: Any, adds: Any, ahead: Any, pace: Any
    ) -> Any:
        """`left` comes with its strides down and across, and `out` with its stride down."""
        word = types.int64
        kinds = [word, word, types.UniTuple(word, 3), word, types.UniTuple(word, 2), types.boolean, word, word]
        return emitted(word, kinds, emit)

    return product


def _fetch(builder: Any, address: Any, level: int) -> None:
    """A hint only, so any address is safe."""
    small = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, small, small, small])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(prefetch, [builder.inttoptr(address, cgutils.voidptr_t), small(0), small(4 - level), small(1)])
