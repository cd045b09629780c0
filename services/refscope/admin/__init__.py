"""What an operator runs on a store."""
