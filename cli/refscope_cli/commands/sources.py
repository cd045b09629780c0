"""`refscope sources` and `refscope remove`."""

import click

from refscope.model import Source
from refscope_cli.arguments import TEXT, format_option
from refscope_cli.opening import open_client
from refscope_cli.progress import report, watching
from refscope_cli.terminal import tell, warn, write_jsonl, write_table


def _revision(source: Source) -> str:
    return f"{source.revision[:12]}{' (modified)' * source.modified}" if source.revision else ""


@click.command("sources")
@format_option("table", "jsonl")
def sources_command(output: str) -> None:
    """List what is indexed."""
    with open_client() as client:
        sources = client.sources()
    if not sources:
        tell("nothing is indexed yet; `refscope ingest FOLDER` adds a source")
    elif output == "jsonl":
        write_jsonl(sources)
    else:
        write_table(
            ("SOURCE", "FILES", "PARTIAL", "LINES", "FUNCTIONS", "UPDATED", "REVISION"),
            [(s.name, s.files, s.partial_files, s.lines, s.functions, s.updated, _revision(s)) for s in sources],
        )
    warn(f"an older version analysed {s.name}; `refscope reindex` brings it up to date" for s in sources if s.stale)


@click.command("remove")
@click.argument("name", type=TEXT)
@click.option("--path", "paths", multiple=True, type=TEXT, metavar="FILE", help="Remove only this file. Repeatable.")
def remove_command(name: str, paths: tuple[str, ...]) -> int:
    """Remove a source, or some of its files."""
    with open_client() as client:
        if paths:
            with watching() as watcher:
                job = client.remove_files(name, paths, watcher)
            return 0 if report(job) else 2
        client.remove(name)
    tell(f"removed {name}")
    return 0
