"""Spell sets of values as regex trees."""
