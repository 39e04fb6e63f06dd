"""The stages, put together for one model. Only the outer shells hold an engine."""
