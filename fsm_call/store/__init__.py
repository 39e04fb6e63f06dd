"""The compiled file and the cache."""
