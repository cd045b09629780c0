"""Searches for files, not lines, by tokens and with Boolean clauses. OpenGrok's URLs ask in this way."""
