"""The fast path on a CPU, in int8 or float32. It needs no torch."""
