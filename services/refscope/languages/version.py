"""Apart from the analysers, so that a query can check it without importing them."""

# Raise this when an analyser's output changes: older files are then analysed again, and answers from them warn.
ANALYSER_VERSION = 2
