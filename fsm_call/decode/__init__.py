"""Prompts to calls. A model is seen only through the protocols in `engine`."""
