"""The kernels of a pass on a CPU. They are written as LLVM's IR, which builds in a fraction of numba's time."""
