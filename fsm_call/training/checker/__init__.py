"""The training of the checker: on its corpus by `make checker`, and on one app's functions by `learn`."""
