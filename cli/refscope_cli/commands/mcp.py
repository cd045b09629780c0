"""`refscope mcp`."""

import signal

import click

from refscope.settings import Settings


@click.command("mcp")
def mcp_command() -> None:
    """Serve the index to a coding agent.

    It speaks the Model Context Protocol on stdin and stdout, and only reads. The agent starts it:

    \b
    {"mcpServers": {"refscope": {"command": "refscope", "args": ["mcp"]}}}
    """
    import anyio

    from refscope import logs
    from refscope_cli.mcp.server import serve

    settings = Settings.from_environment()
    logs.configure(settings)
    # There is nothing to undo, and an exception would wait for the thread that is blocked on stdin.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    anyio.run(serve, settings)
