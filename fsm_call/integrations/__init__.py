"""Thin shells over the automaton and the decoder. Each needs its own extra."""
