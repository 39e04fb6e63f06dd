"""Whole runs on a real model."""
