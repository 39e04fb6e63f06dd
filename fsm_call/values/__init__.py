"""From text to what it says: words in any script, and numbers. Plain functions, and no model."""
