"""The cache folder, and files that are whole or absent."""
