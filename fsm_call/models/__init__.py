"""A model: its files, its protocols, the kernels of a pass, and batching. It knows nothing of calls."""
