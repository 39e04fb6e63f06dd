"""Draw an automaton, or check it against a second construction."""
