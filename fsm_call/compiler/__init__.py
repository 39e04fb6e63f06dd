"""From definitions to a compiled set."""
