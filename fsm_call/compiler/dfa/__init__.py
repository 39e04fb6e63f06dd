"""Regex tree to byte DFA, with counters and a stack beside the state. Knows nothing of JSON or tokens."""
