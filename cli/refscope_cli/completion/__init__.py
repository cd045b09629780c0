"""Shell completion, through Click's scripts. None of this is imported unless a shell asks."""
