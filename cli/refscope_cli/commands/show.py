"""`refscope show`."""

import sys

import click

from refscope.errors import NotFoundError
from refscope_cli.arguments import TEXT
from refscope_cli.client import IndexClient
from refscope_cli.opening import open_client
from refscope_cli.passages import read_passage
from refscope_cli.places import Place, has_file, in_checkouts, only_source, readings, source_names, stored_place
from refscope_cli.terminal import Screen, tell, warn, write_lines


def _choose(client: IndexClient, text: str, sources: list[str]) -> tuple[str, Place]:
    """As in any other command, a path is first of all one from the current folder."""
    written = readings(text)
    # Finding a checkout takes time, so a stored path goes before a file that has been deleted from the disk.
    if not (found := in_checkouts(client, [place for place in written if place.is_on_disk], sources)):
        try:
            holders, place = stored_place(client, text, sources)
            return only_source(holders, place, "--source"), place
        except NotFoundError:
            if not (found := in_checkouts(client, written, sources)):
                raise
    source = only_source(list(found), next(iter(found.values())), "--source")
    place = found[source].checked()
    others = (each.path for each in written if not (each.path == place.path or place.path.startswith(f"{each.path}:")))
    if other := next((path for path in others if has_file(client, source, path)), None):
        warn([f"this is {place.path}, in the current folder; {source} has another {other} at its root"])
    return source, place


@click.command("show")
@click.argument("text", metavar="PATH[:LINE]", type=TEXT)
@click.option("--source", metavar="S", type=TEXT, help="The source's name, if several have the file.")
def show_command(text: str, source: str | None) -> int:
    """Print a stored file, or the function at a line.

    PATH is from the source's root, or from the current folder in its checkout. Exits with 1 if the line is in no
    function.

    \b
    refscope show llvm/lib/IR/Value.cpp:315
    refscope show llvm/lib/IR/Value.cpp:315:18     (a grep row's position)
    refscope show llvm/lib/IR/Value.cpp:300-340    (those lines)
    """
    with open_client() as client:
        source, place = _choose(client, text, source_names(client, source))
        passage = read_passage(client, source, place)
        if passage.is_outside:
            warn(passage.warnings)
            statement = f"{place.path}:{passage.span}"
            tell(
                f"line {place.line} of {place.path} is in no function; `refscope show {statement}` prints its statement"
            )
            return 1
        file, screen = passage.file, Screen(sys.stdout)
        # Without their numbers, a listing's rows would pass for consecutive lines.
        write_lines(screen.show(f"{line.line} {line.text}" if file.partial else line.text) for line in file.lines)
        warn(passage.warnings)
    if passage.name:
        tell(passage.heading)
    return 0
