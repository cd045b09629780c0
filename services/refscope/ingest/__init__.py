"""Jobs that turn inputs into published snapshots."""
