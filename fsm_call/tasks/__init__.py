"""Call, decide and reply: each a short routine over the stages before it."""
