"""Follows opcodes through helpers, one call deep, for `builds:`."""
