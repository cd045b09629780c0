"""Ranks the tests that are likely to exercise a patch. `ranking.py` says how the clues of the other modules add up."""
