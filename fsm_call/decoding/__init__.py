"""The decode loop under a constraint: pick, forced run, draft, close."""
