"""Sequences, shared prefixes and continuous batching. It knows nothing of calls."""
