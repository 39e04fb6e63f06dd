"""numba kernels for a pass on a CPU."""
