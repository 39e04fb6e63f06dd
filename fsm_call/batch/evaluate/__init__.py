"""Score results against expected calls, and fit the probabilities of decisions."""
