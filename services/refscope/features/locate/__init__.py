"""Finds the file and the source that a listing came from."""
