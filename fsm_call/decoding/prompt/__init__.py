"""A request as tokens, and the call format of the model's template."""
