"""Unified diffs: reading them, and applying them to a text in either direction."""
