"""`refscope lsp`."""

import logging
import os
import signal
from io import FileIO

import click
from msgspec.structs import replace

from refscope.settings import Settings
from refscope_cli.arguments import TEXT


@click.command("lsp")
@click.option("--source", type=TEXT, metavar="NAME", help="By default the only one, or the one from that folder.")
@click.option("--server", "url", type=TEXT, metavar="URL", help="Ask this server, as with REFSCOPE_SERVER.")
def lsp_command(source: str | None, url: str | None) -> int:
    """Serve an editor, as a language server on stdio.

    The workspace's root stands for the source's root.
    """
    from refscope_cli.lsp.protocol import Input
    from refscope_cli.lsp.server import Server

    settings = Settings.from_environment()
    settings = replace(settings, server=url or settings.server)
    if settings.log_level != "debug":
        # It logs a traceback for each error that it has already sent to the editor.
        logging.getLogger("pygls").setLevel(logging.CRITICAL)
    # Nothing is written, and an orderly end would wait for the thread that reads stdin.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    server = Server(settings, source)
    # The protocol gets stdout to itself: whatever else is printed goes to stderr.
    messages = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    server.start_io(Input(FileIO(0, closefd=False)), messages)
    return 0 if server.protocol.is_shut_down else 1
