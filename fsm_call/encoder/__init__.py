"""What the sentence encoder and the tagger say of a request."""
