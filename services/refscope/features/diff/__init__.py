"""Compares the hits of one query between two sources."""
