"""A file of prompts in, a file of results out, with a journal in between."""
