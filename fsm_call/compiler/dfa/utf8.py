"""Code point ranges as sequences of byte ranges."""

from collections.abc import Iterator


def byte_ranges(low: int, high: int) -> Iterator[tuple[tuple[int, int], ...]]:
    """Cut a range of scalar values into pieces in which each byte varies independently."""
    for last in (0x7F, 0x7FF, 0xFFFF):
        if low <= last < high:
            yield from byte_ranges(low, last)
            yield from byte_ranges(last + 1, high)
            return
    for bits in (6, 12, 18) if high > 0x7F else ():
        tail = (1 << bits) - 1
        if low >> bits != high >> bits and (low & tail or high & tail != tail):
            cut = (low | tail) + 1 if low & tail else high & ~tail
            yield from byte_ranges(low, cut - 1)
            yield from byte_ranges(cut, high)
            return
    yield tuple(zip(chr(low).encode(), chr(high).encode(), strict=True))
