"""Calls in another syntax than JSON. The automaton, and all that reads a call, still see JSON."""
