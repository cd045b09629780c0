"""`refscope doctor`, `refscope export` and `refscope import`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from refscope.errors import RefscopeError
from refscope.settings import Settings
from refscope_cli.arguments import TEXT, format_option
from refscope_cli.opening import local_settings
from refscope_cli.progress import watching
from refscope_cli.terminal import Screen, Style, counted, size_text, tell, write_jsonl, write_lines

if TYPE_CHECKING:
    from refscope.admin.backup import Copied
    from refscope.admin.check import Check

_STYLES: dict[str, Style] = {"ok": "added", "warning": "warning", "failed": "error"}

_backup_file = click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
_chosen_sources = click.option(
    "--source", "names", multiple=True, type=TEXT, metavar="NAME", help="Only this source. Repeatable."
)


def _check_server(settings: Settings) -> "Iterator[Check]":
    from refscope.admin.check import Check
    from refscope_api.schemas import Server, SourceList
    from refscope_cli.connection import Connection

    try:
        with closing(Connection(settings)) as connection:
            server = connection.get("/server", Server)
            yield Check("server", "ok", f"refscope {server.version} at {connection.address}")
            yield Check("access", "warning" if server.refusal else "ok", server.refusal or "reading and writing")
            yield Check("store", "ok", counted(len(connection.get("/sources", SourceList).sources), "source"))
    except RefscopeError as error:
        yield Check("server", "failed", str(error), "unset REFSCOPE_SERVER to check a store instead")


def _check_lines(checks: "list[Check]") -> Iterator[str]:
    screen = Screen(sys.stdout)
    for check in checks:
        yield f"{screen.show(check.status.ljust(7), _STYLES[check.status])}  {check.name}: {screen.show(check.detail)}"
        if check.advice:
            yield screen.show(f"         {check.advice}")


@click.command("doctor")
@format_option("text", "jsonl")
@click.option("--quick", is_flag=True, help="Do not read and verify all stored content.")
def doctor_command(output: str, quick: bool) -> int:
    """Check the settings, the store and all its content, the broker and the workers.

    With REFSCOPE_SERVER, check that server instead. Exits with 2 if a check fails.
    """
    from refscope.admin.doctor import diagnose
    from refscope_worker.service import open_ingest

    settings = Settings.from_environment()
    checks = list(_check_server(settings)) if settings.server else diagnose(settings, open_ingest, quick=quick)
    if output == "jsonl":
        write_jsonl(checks)
    else:
        write_lines(_check_lines(checks))
    return 2 if any(check.status == "failed" for check in checks) else 0


def _tell_copied(verb: str, copied: "list[Copied]") -> None:
    for each in copied:
        tell(f"{verb} {each.source}: {counted(each.files, 'file')}, {size_text(each.bytes)}")


@click.command("export")
@_backup_file
@_chosen_sources
def export_command(file: Path, names: tuple[str, ...]) -> None:
    """Back up sources to a file, which either kind of store can import."""
    from refscope.admin.backup import export_sources

    with watching() as watcher:
        copied = export_sources(local_settings("export"), file, names, watcher.files)
    _tell_copied("exported", copied)


@click.command("import")
@_backup_file
@_chosen_sources
@click.option("--replace", is_flag=True, help="Overwrite sources that exist already.")
def import_command(file: Path, names: tuple[str, ...], replace: bool) -> None:
    """Restore sources from a file that export wrote."""
    from refscope.admin.backup import import_sources

    with watching() as watcher:
        copied = import_sources(local_settings("import"), file, names, replace, watcher.files)
    _tell_copied("imported", copied)
