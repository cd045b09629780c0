"""The routes, a module for each tag. `features.py` derives those that read the index."""
