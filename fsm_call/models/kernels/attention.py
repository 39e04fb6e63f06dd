"""Attention with an online softmax. A vector's lanes are queries, so keys and values are read wherever they lie.

The running top score is a whole exponent of two, and keys are added up in their order. So rescaling is exact, and a
query's result has the same bits whichever other queries and hidden keys share its tile.
"""

import math
from collections.abc import Callable

import numpy as np

from fsm_call.models.kernels import slots
from fsm_call.models.kernels.arithmetic import nearest_bits, power, rounded, whole_power
from fsm_call.models.kernels.code import FLOAT, INT, SHORT, Code, Value, Variable, vector
from fsm_call.models.kernels.dots import Sums, add_byte_fours, add_short_pairs
from fsm_call.models.kernels.tiles import CHUNK, VECTORS

_HIDDEN, _LOWEST_TOP = -1e30, -1e29
LARGEST_DIM = 512  # for which a thread's scratch memory has room


def attend(
    code: Code,
    queries: Value,  # [rows, width], starting with [heads, dim]
    width: Value,
    out: Value,  # [rows, out_width]
    out_width: Value,
    kv_heads: Value,
    group: Value,
    scale: Value,  # of a score, with the factor that makes it an exponent of two
    records: Value,
    starts: Value,
    keys: Value,
    layer_offset: Value,  # from a slot to this layer's first head
    head_stride: Value,
    *,
    dim: int,
    is_rounded: bool,
) -> None:
    """A ticket is a tile for one KV head."""
    head, lanes = code.ticket % kv_heads, code.target.lanes
    first, count, first_start, chunks = (code.load(records + code.ticket // kv_heads * 32 + 8 * n) for n in range(4))
    scratch, in_integers = _Scratch(code, dim), is_rounded and slots.has_integer_products(code.target, dim)
    starts, offset, vectors = (
        starts + first_start * 8,
        layer_offset + head * head_stride,
        (count + (lanes - 1)) // lanes,
    )

    def query_at(start: Value, row_width: Value, lane: Value) -> Value:
        number = first + lane
        place: Value = start + (number // group * row_width + (head * group + number % group) * dim) * 4
        return place

    with code.loop(vectors * lanes) as lane:  # spare lanes repeat the last query
        query = code.load(query_at(queries, width, lane.at_most(count - 1)), vector(FLOAT, dim))
        query *= scale.to(INT).bits(FLOAT)
        if in_integers:
            query, factor = slots.to_shorts(code, query)
            code.store(scratch.factors + lane * 4, factor)
        code.store(scratch.keys, query)
        with code.loop(dim >> in_integers) as word:
            code.store(scratch.queries + word * scratch.row + lane * 4, code.load(scratch.keys + word * 4, INT))
    with code.loop((dim + 1) * scratch.row, 4 * lanes) as place:
        code.store(scratch.mixed + place, code.constant(code.floats, 0.0))
    for part in range(VECTORS):
        code.store(scratch.tops + part * 4 * lanes, code.constant(code.floats, _LOWEST_TOP))

    last = code.load(starts + chunks * 8) - 1
    with code.loop(chunks) as number:
        start = code.load(starts + number * 8)
        size = code.load(starts + number * 8 + 8) - start
        with code.loop(size) as key:
            following = code.load(keys + (start + size + key).at_most(last) * 16) + offset
            for line in range(0, slots.slot_bytes(dim, is_rounded), 64):
                code.prefetch(following + line, 2)
        chunk = _Chunk(code, scratch, keys + start * 16, size, offset)
        if in_integers:
            chunk.group_values()
        else:
            chunk.unpack(is_rounded)
        for used in range(1, VECTORS + 1):
            with code.when(vectors.equals(used)):
                absorb = chunk.absorb_integers if in_integers else chunk.absorb_floats
                absorb([4 * lanes * part for part in range(used)])

    with code.loop(count) as lane:
        target, total = query_at(out, out_width, lane), code.load(scratch.totals + lane * 4, FLOAT)
        with code.loop(dim) as index:
            code.store(target + index * 4, code.load(scratch.mixed + index * scratch.row + lane * 4, FLOAT) / total)


class _Scratch:
    """Tables with a column for each query, and then a chunk's keys and values."""

    def __init__(self, code: Code, dim: int) -> None:
        self.dim, self.row = dim, 4 * VECTORS * code.target.lanes
        most_keys = CHUNK * VECTORS * code.target.lanes + 9  # each query may have its own
        starts = np.cumsum([0, dim, dim, 1, 1, 1, most_keys]).tolist()
        self.queries, self.mixed, self.totals, self.tops, self.factors, self.scores, self.keys = (
            code.scratch + start * self.row for start in starts
        )


class _Chunk:
    """One step of the online softmax. `parts` are the places of the vectors in a row of the scratch tables."""

    def __init__(self, code: Code, scratch: _Scratch, keys: Value, size: Value, offset: Value) -> None:
        self._code, self._scratch, self._keys, self._size, self._offset = code, scratch, keys, size, offset
        self._together = code.target.lanes // 2  # keys or dimensions whose sums fit the registers

    def _slot(self, key: Value) -> Value:
        """Past the chunk's end, the last key again."""
        slot: Value = self._code.load(self._keys + key.at_most(self._size - 1) * 16) + self._offset
        return slot

    def _score_at(self, key: Value, part: int) -> Value:
        cell: Value = self._scratch.scores + key * self._scratch.row + part
        return cell

    def _load(self, table: Value, parts: list[int]) -> list[Value]:
        return [self._code.load(table + part, self._code.floats) for part in parts]

    def _store(self, table: Value, parts: list[int], values: list[Value]) -> None:
        for part, value in zip(parts, values, strict=True):
            self._code.store(table + part, value)

    def _accumulate(self, sums: Sums, numbers: list[Value], columns: Value, parts: list[int]) -> None:
        """Each number times a row of a table. Integer sums take words of several numbers for both."""
        code, kind = self._code, sums[0][0].value.kind
        factors = [code.load(columns + part, kind) for part in parts]
        for address, own in zip(numbers, sums, strict=True):
            number = code.load(address, kind.element).spread(kind.count)
            for factor, total in zip(factors, own, strict=True):
                add: Callable[..., Value] = add_byte_fours if code.target.has_sdot else add_short_pairs
                total.value = (Value.times_plus if factor.is_float else add)(factor, number, total.value)

    def _masked_tops(self, parts: list[int], least: list[Value]) -> list[Value]:
        code, tops = self._code, list(map(Variable, least))
        lane_bits = code.constant(code.ints, [1 << lane for lane in range(code.target.lanes)])
        with code.loop(self._size) as key:
            bits, row = code.load(self._keys + key * 16 + 8), self._score_at(key, 0)
            with code.when(bits > -1):
                for part, score in zip(parts, self._load(row, parts), strict=True):
                    code.store(row + part, score.where((lane_bits & (bits >> part // 4).to(INT)) > 0, _HIDDEN))
            for top, score in zip(tops, self._load(row, parts), strict=True):
                top.value = score.at_least(top.value)
        return [top.value for top in tops]

    def unpack(self, is_rounded: bool) -> None:
        """Into [keys, 2, dim] float32s."""
        code, dim = self._code, self._scratch.dim
        with code.loop((self._size + (self._together - 1)) // self._together * self._together) as key:
            for side, numbers in enumerate(slots.load(code, self._slot(key), dim, is_rounded)):
                code.store(self._scratch.keys + (key * 2 + side) * 4 * dim, numbers)

    def absorb_floats(self, parts: list[int]) -> None:
        code, scratch, dim = self._code, self._scratch, self._scratch.dim
        with code.loop(self._size, self._together) as first:
            sums = [[Variable(code.constant(code.floats, 0.0)) for _ in parts] for _ in range(self._together)]
            with code.loop(dim) as index:
                at = scratch.keys + first * 8 * dim + index * 4
                numbers = [at + n * 8 * dim for n in range(self._together)]
                self._accumulate(sums, numbers, scratch.queries + index * scratch.row, parts)
            for number, own in enumerate(sums):
                self._store(self._score_at(first + number, 0), parts, [total.value for total in own])

        before = self._load(scratch.tops, parts)
        tops = list(map(rounded, self._masked_tops(parts, before)))
        decays = [whole_power(old - new) for old, new in zip(before, tops, strict=True)]
        totals = [Variable(t * d) for t, d in zip(self._load(scratch.totals, parts), decays, strict=True)]
        with code.loop(self._size) as key:
            for part, top, total in zip(parts, tops, totals, strict=True):
                cell = self._score_at(key, part)
                code.store(cell, share := power(code.load(cell, code.floats), top))
                total.value += share
        self._store(scratch.tops, parts, tops)
        self._store(scratch.totals, parts, [total.value for total in totals])

        with code.loop(dim, count := math.gcd(dim, self._together)) as first:
            rows = [scratch.mixed + (first + index) * scratch.row for index in range(count)]
            sums = [[Variable(m * d) for m, d in zip(self._load(row, parts), decays, strict=True)] for row in rows]
            with code.loop(self._size) as key:
                at = scratch.keys + (key * 2 * dim + dim + first) * 4
                self._accumulate(sums, [at + index * 4 for index in range(count)], self._score_at(key, 0), parts)
            for row, own in zip(rows, sums, strict=True):
                self._store(row, parts, [total.value for total in own])

    def _as_words(self, four: list[Value]) -> list[Value]:
        """Four vectors of int16s as two of words: pairs on x86, and on Arm the high bytes and the low bytes."""
        if not self._code.target.has_sdot:
            return [(first & 0xFFFF) + (second << 16) for first, second in (four[:2], four[2:])]
        planes = list(map(slots.high_bytes, four)), [numbers & 255 for numbers in four]
        return [a + (b << 8) + (c << 16) + (d << 24) for a, b, c, d in planes]

    def _integer_sums(
        self, numbers: list[Value], steps: tuple[int, int], columns: Value, count: Value | int, parts: list[int]
    ) -> list[list[Value]]:
        """[numbers, parts] dot products of `count` int16s, as floats. `steps` lead from word to word, on each side.

        On Arm they are a 256th of that. The product of the two low bytes is left out, being far below the rounding.
        """
        code, (step, column_step) = self._code, steps
        sums = [[Variable(code.constant(code.ints, 0)) for _ in parts] for _ in numbers]
        for phase, pairs in enumerate([[(0, 0)], [(0, 1), (1, 0)]] if code.target.has_sdot else [[(0, 0), (1, 1)]]):
            for total in (total for totals in sums for total in totals if phase):
                total.value <<= 8
            with code.loop(count, 4) as first:
                places, row = [number + first * (step // 2) for number in numbers], columns + first * (column_step // 2)
                for word, column_word in pairs:
                    self._accumulate(sums, [at + word * step for at in places], row + column_word * column_step, parts)
        return [[total.value.to(FLOAT) for total in totals] for totals in sums]

    def group_values(self) -> None:
        """Into [pairs of keys, dim] words. On Arm they are four times as large, so that the high bytes say more."""
        code, dim = self._code, self._scratch.dim
        with code.loop(self._size, 4) as key:
            four = [code.load(self._slot(key + n) + 2 * dim, vector(SHORT, dim)).to(INT) for n in range(4)]
            for n, words in enumerate(self._as_words([numbers << 2 * code.target.has_sdot for numbers in four])):
                code.store(self._scratch.keys + (key + 2 * n) * 2 * dim, words)

    def absorb_integers(self, parts: list[int]) -> None:
        """A score takes in its value's scale, and shares are rounded against the chunk's own top."""
        code, scratch, dim, is_arm = self._code, self._scratch, self._scratch.dim, self._code.target.has_sdot

        def scale(slot: Value, place: int) -> Value:
            return code.load(slot + (4 * dim + place), FLOAT)

        # A product needs a register of its own.
        together = 8 if code.target.lanes == 16 else max(16 >> len(parts), 4 * is_arm)
        with code.loop(self._size, together) as first:
            places = [self._slot(first + number) for number in range(together)]
            sums = self._integer_sums(places, (4, scratch.row), scratch.queries, dim, parts)
            for number, (slot, exact) in enumerate(zip(places, sums, strict=True)):
                key_scale, exponent = scale(slot, slots.KEY_SCALE), scale(slot, slots.VALUE_EXPONENT)
                key_scale = key_scale * 256.0 if is_arm else key_scale
                factors = zip(exact, self._load(scratch.factors, parts), strict=True)
                scores = [(score * factor).times_plus(key_scale, exponent) for score, factor in factors]
                self._store(self._score_at(first + number, 0), parts, scores)
        for spare in range(3):
            self._store(
                self._score_at(self._size + spare, 0), parts, [code.constant(code.floats, _HIDDEN)] * len(parts)
            )
        lowest = [code.constant(code.floats, _LOWEST_TOP)] * len(parts)
        own_tops = [rounded(top + 0.5) - float(slots.SHARE_BITS) for top in self._masked_tops(parts, lowest)]
        totals = [Variable(code.constant(code.floats, 0.0)) for _ in parts]
        with code.loop(self._size, 4) as key:
            inverses = [scale(self._slot(key + n), slots.VALUE_INVERSE) for n in range(4)]
            for part, top, total in zip(parts, own_tops, totals, strict=True):
                shares = [power(code.load(self._score_at(key + n, part), code.floats), top, 4) for n in range(4)]
                for share, inverse in zip(shares, inverses, strict=True):
                    total.value = share.times_plus(inverse, total.value)
                for n, words in enumerate(self._as_words(list(map(nearest_bits, shares)))):
                    code.store(self._score_at(key + 2 * n, part), words)
        before = self._load(scratch.tops, parts)
        tops = list(map(Value.at_least, before, own_tops))
        decays, weights = (
            [whole_power(old - new) for old, new in zip(own, tops, strict=True)] for own in (before, own_tops)
        )

        def blend(row: Value, added: list[Value]) -> None:
            terms = zip(self._load(row, parts), decays, added, weights, strict=True)
            self._store(row, parts, [new.times_plus(weight, old * decay) for old, decay, new, weight in terms])

        self._store(scratch.tops, parts, tops)
        blend(scratch.totals, [total.value for total in totals])
        with code.loop(dim, count := math.gcd(dim, together)) as first:
            places = [scratch.keys + (first + index) * 4 for index in range(count)]
            sums = self._integer_sums(places, (4 * dim, 2 * scratch.row), scratch.scores, self._size, parts)
            for index, exact in enumerate(sums):
                blend(
                    scratch.mixed + (first + index) * scratch.row,
                    [total * 64.0 if is_arm else total for total in exact],
                )
