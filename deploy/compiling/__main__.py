"""Brings the checkout's compiled modules up to date. A failure is only told, since the source still runs."""

from deploy.compiling.builds import compiled, provide

if not compiled.is_turned_off():
    provide(compiled.FOLDER)
