"""What a request's words say about a call: penalties, likely continuations, and values that are guesses."""
