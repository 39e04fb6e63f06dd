"""Whether calls and decisions are right."""
