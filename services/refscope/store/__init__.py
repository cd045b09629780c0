"""Where the index lives: one protocol, an embedded store and a search server."""
