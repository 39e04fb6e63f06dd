"""The regex tree, its printer, and the parser of ECMA-262 patterns."""
