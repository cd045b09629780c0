"""The text of a query and its meaning."""
