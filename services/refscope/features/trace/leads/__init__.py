"""Follows each kind of clue into one source."""
