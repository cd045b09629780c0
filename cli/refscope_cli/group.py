"""The `refscope` command and its subcommands."""

import importlib
from typing import TYPE_CHECKING

import click

from refscope.errors import RefscopeError
from refscope.features.registry import FEATURES

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# The commands that are written by hand -> their modules under `commands`, in the order that --help shows.
_COMMANDS = {
    "ingest": "ingest",
    "watch": "watch",
    "find": "find",
    "show": "show",
    "diff": "diff",
    "callers": "calls",
    "callees": "calls",
    "locate": "locate",
    "impact": "impact",
    "breaks": "breaks",
    "sources": "sources",
    "remove": "sources",
    "reindex": "ingest",
    "jobs": "jobs",
    "follow": "follow",
    "unfollow": "follow",
    "mcp": "mcp",
    "lsp": "lsp",
    "serve": "services",
    "worker": "services",
    "doctor": "admin",
    "export": "admin",
    "import": "admin",
}

_DEFAULT_COMMANDS = {entry.name: entry for entry in FEATURES if entry.command and entry.name not in _COMMANDS}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = list(_COMMANDS)
        after_reading = names.index("sources")
        return [*names[:after_reading], *_DEFAULT_COMMANDS, *names[after_reading:]]

    def _listed(self, ctx: click.Context, start: str = "") -> dict[str, click.Command]:
        """Click would load every feature only to read its summary."""
        return {
            name: click.Command(name, help=entry.command)
            if (entry := _DEFAULT_COMMANDS.get(name))
            else self._load(name)
            for name in self.list_commands(ctx)
            if name.startswith(start)
        }

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        listed = click.Group(commands=self._listed(ctx, incomplete), params=self.params)
        return listed.shell_complete(ctx, incomplete)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed = self._listed(ctx)
        width = formatter.width - 6 - max(map(len, listed))
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.get_short_help_str(width)) for name, command in listed.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _DEFAULT_COMMANDS:
            from refscope_cli.feature_command import default_command

            return default_command(_DEFAULT_COMMANDS[cmd_name].load())
        return self._load(cmd_name) if cmd_name in _COMMANDS else None

    def _load(self, cmd_name: str) -> click.Command:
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
