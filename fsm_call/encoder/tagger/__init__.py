"""A sentence encoder that was trained on examples to name a request's function and find its values."""
