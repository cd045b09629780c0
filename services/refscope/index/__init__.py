"""The stored index: immutable segments, and snapshots that list them."""
