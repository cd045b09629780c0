"""Facts that span files."""
