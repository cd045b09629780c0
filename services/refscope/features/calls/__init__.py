"""Callers and callees, to a depth."""
