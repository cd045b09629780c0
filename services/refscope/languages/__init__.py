"""A folder for each language. `lit/` holds what the languages of tests share."""
