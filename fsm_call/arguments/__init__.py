"""Values that the decode loop did not write: checked against an automaton, or settled in one."""
