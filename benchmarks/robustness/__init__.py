"""Kills, long files, input past the limits, and fuzzing."""
