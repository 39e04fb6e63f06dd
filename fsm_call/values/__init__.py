"""What the words of a text mean as values. Plain functions, with no model."""
