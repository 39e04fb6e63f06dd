"""A small network that reads a request beside a function, on any app: it checks a call, and points at its values."""
