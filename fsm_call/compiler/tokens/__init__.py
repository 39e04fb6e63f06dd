"""The vocabulary as bytes, the allowed tokens of every DFA state, and the step that uses them."""
