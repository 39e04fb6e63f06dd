"""Sentence templates in the syntax of Home Assistant's `hassil`, as a source of labelled requests."""
