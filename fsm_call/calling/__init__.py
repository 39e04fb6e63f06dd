"""From a request to a proposal, its review, and the call, decision or reply."""
