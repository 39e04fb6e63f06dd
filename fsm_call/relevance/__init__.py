"""What a sentence encoder says of a request."""
