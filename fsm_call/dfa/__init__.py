"""Regex tree to byte DFA, with counters beside the state. Knows nothing of JSON or tokens."""
