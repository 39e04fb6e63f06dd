"""Model-written frames that go around a user's own commands and values, in each language."""
