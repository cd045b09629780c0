"""`refscope ingest` and `refscope reindex`."""

from collections.abc import Callable

import click

from refscope_cli.arguments import LOCAL_PATH, TEXT
from refscope_cli.opening import open_client
from refscope_cli.progress import report, watching
from refscope_cli.terminal import tell

_TREE_OPTIONS = (
    click.option(
        "--include", multiple=True, metavar="GLOB", help="Take only paths that match; * crosses /. Repeatable."
    ),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out paths that match. Repeatable."),
    click.option(
        "--encoding", type=TEXT, metavar="NAME", help="Read all text in this encoding, such as shift_jis or gbk."
    ),
    click.option("--no-ignore", is_flag=True, help="Take the files that .gitignore leaves out."),
    click.option("--no-replace", is_flag=True, help="Refuse if this would remove or overwrite anything."),
)


def tree_options(command: Callable[..., int]) -> Callable[..., int]:
    """Those that `watch` takes too."""
    for option in reversed(_TREE_OPTIONS):
        command = option(command)
    return command


@click.command("ingest")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=LOCAL_PATH)
@click.option("--source", type=TEXT, metavar="NAME", help="By default a tree's folder, or else `listings`.")
@tree_options
@click.option("--rev", metavar="REF", help="Read a git repository at this ref, with no checkout.")
@click.option("--path", metavar="FILE", help="The path to store one file or listing under.")
@click.option("--as", "kind", type=click.Choice(["tree", "file", "listing"]), help="Override what INPUT looks like.")
def ingest_command(
    inputs: tuple[str, ...],
    source: str | None,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    rev: str | None,
    path: str | None,
    kind: str | None,
    encoding: str | None,
    no_ignore: bool,
    no_replace: bool,
) -> int:
    """Index folders, git repositories, archives, files or listings.

    A tree replaces its source's content. Loose files and OpenGrok listings are added to theirs. An INPUT of - is
    standard input. The command returns once the result can be searched.
    """
    from refscope.inputs.types import InputOptions

    options = InputOptions(
        include=include, exclude=exclude, rev=rev, path=path, kind=kind, no_ignore=no_ignore, encoding=encoding
    )
    with open_client() as client, watching() as watcher:
        jobs = client.ingest(inputs, source, options, watcher, replace=not no_replace)
    published = [report(job) for job in jobs]
    return 0 if all(published) else 2


@click.command("reindex")
@click.argument("names", metavar="[NAME]...", nargs=-1, type=TEXT)
def reindex_command(names: tuple[str, ...]) -> int:
    """Analyse sources again from their stored text.

    With no NAME, every source that an older version of refscope analysed.
    """
    published = []
    with open_client() as client:
        for name in names or [source.name for source in client.sources() if source.stale]:
            with watching() as watcher:
                job = client.reindex(name, watcher)
            published.append(report(job))
    if not published:
        tell("every source is up to date; name one to analyse it again anyway")
    return 0 if all(published) else 2
