"""Apart from the analysers, so that a query can check it without importing them."""

# Raise this when an analyser's output changes: older files are then stale, and are analysed again.
ANALYSER_VERSION = 2
# Every answer from files older than this warns. Version 1 lacks only symbols, and the queries that read those say so.
OLDEST_SOUND_VERSION = 1
# Before this, `.mlir` files were plain text, in which a dot ended a name.
FIRST_MLIR_VERSION = 2
