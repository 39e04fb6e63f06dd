"""An HTTP server. Each protocol is a thin translation to one `Chat`, and from its replies."""
