"""Reads a paste into clues. Nothing here touches the index."""
