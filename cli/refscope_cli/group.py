"""The `refscope` command and its subcommands."""

import importlib

import click

from refscope.errors import RefscopeError

# Command -> its module under `commands`, in the order that --help shows.
_COMMANDS = {
    "ingest": "ingest",
    "find": "find",
    "diff": "diff",
    "callers": "calls",
    "callees": "calls",
    "locate": "locate",
    "sources": "sources",
    "remove": "sources",
    "reindex": "ingest",
    "jobs": "jobs",
    "follow": "follow",
    "unfollow": "follow",
    "serve": "services",
    "worker": "services",
    "doctor": "admin",
    "export": "admin",
    "import": "admin",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"refscope_cli.commands.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> object:
        # Click would take these for an interruption, or for status 1, which here means "no hits".
        try:
            return super().invoke(ctx)
        except (BrokenPipeError, EOFError) as error:
            raise RefscopeError(f"a pipe closed unexpectedly: {error}") from error


@click.group("refscope", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="refscope")
def refscope() -> None:
    """Cross-references for LLVM.

    \b
    refscope ingest ~/llvm-project
    refscope find 'all addUse in legalize* functions'

    REFSCOPE_STORE says where the index is kept. With REFSCOPE_SERVER, the commands ask that server instead.
    """
