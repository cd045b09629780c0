"""Chooses between the store and a server."""

from contextlib import closing

from refscope.errors import InputError
from refscope.settings import Settings
from refscope_cli.client import IndexClient


def local_settings(command: str) -> Settings:
    """The settings, for a command that works on the store itself."""
    settings = Settings.from_environment()
    if settings.server:
        raise InputError(f"`refscope {command}` needs the store itself: unset REFSCOPE_SERVER and set REFSCOPE_STORE")
    return settings


def open_client(settings: Settings | None = None) -> closing[IndexClient]:
    # Each is imported only when chosen: one loads NumPy, and the other HTTP and TLS.
    settings = settings or Settings.from_environment()
    if settings.server:
        from refscope_cli.remote import RemoteClient

        return closing(RemoteClient(settings))
    from refscope_cli.local import LocalClient

    return closing(LocalClient(settings))
