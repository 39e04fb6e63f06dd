"""The runtimes that use torch: the fast path, and the slow one for other architectures."""
