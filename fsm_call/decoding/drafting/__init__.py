"""Guesses at how a call goes on. They save passes, and never choose a token."""
