"""What an agent asks of the server."""
