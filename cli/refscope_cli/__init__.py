"""The `refscope` command."""
