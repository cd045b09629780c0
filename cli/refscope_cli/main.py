"""The `refscope` command: its subcommands, and how each way of ending becomes an exit status."""

import contextlib
import importlib
import os
import signal
import sys

import click

from refscope.errors import RefscopeError
from refscope_cli.terminal import tell

# Command -> its module under `commands`, in the order that --help shows.
_COMMANDS = {
    "ingest": "ingest",
    "find": "find",
    "sources": "sources",
    "remove": "sources",
    "reindex": "ingest",
    "jobs": "jobs",
    "serve": "services",
}

ERROR = 2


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


def _describe(error: Exception) -> str:
    if isinstance(error, RefscopeError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"refscope met a bug ({type(error).__name__}: {error}); REFSCOPE_LOG_LEVEL=debug shows where"


def _run() -> int:
    try:
        status = refscope.main(prog_name="refscope", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return ERROR
    except (click.Abort, KeyboardInterrupt):
        tell("interrupted")
        return 128 + signal.SIGINT
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else ERROR if end.code else 0
    except Exception as error:
        if not isinstance(error, RefscopeError) and os.environ.get("REFSCOPE_LOG_LEVEL", "").lower() == "debug":
            sys.excepthook(type(error), error, error.__traceback__)
        tell(_describe(error), "error")
        return ERROR
    return status if isinstance(status, int) else 0


def main() -> None:
    # We do no linear algebra, and starting a thread for each core is a good part of numpy's start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = ERROR
    with contextlib.suppress(OSError):  # stderr is gone too
        status = _run()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Otherwise Python tries again as it exits, and complains.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
