"""`refscope find`. What only a flag needs is imported late, as every search waits for this module."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from refscope.errors import RefscopeError
from refscope.model import FACETS, MAX_CONTEXT
from refscope_cli.arguments import TEXT, Count, QueryCommand, showing_query_errors, with_terms
from refscope_cli.client import IndexClient
from refscope_cli.opening import open_client
from refscope_cli.printing import GREP_FORMATS, Printing, Summary, print_hits
from refscope_cli.terminal import tell, warn


def _refuse_senseless(output: str | None, files: bool, by: str | None, context: int | None, relative: bool) -> None:
    instead = "--files" if files else f"--by {by}" if by else "--format count" if output == "count" else None
    if files and by:
        raise click.UsageError("--files and --by cannot be used together; --by path counts each file's lines.")
    if context is not None and instead:
        raise click.UsageError(f"--context means nothing with {instead}, which prints no lines.")
    if relative and (output == "count" or by not in (None, "path", "directory")):
        without_paths = "--format count" if output == "count" else instead
        raise click.UsageError(f"--relative means nothing with {without_paths}, which prints no paths.")
    if relative and output == "listing" and not instead:
        raise click.UsageError("--relative means nothing with --format listing, whose paths start with the source.")


@contextmanager
def _hinting_at_flags(query: str) -> Iterator[None]:
    """Also if the query is refused, as `-C 3` is."""
    try:
        yield
    finally:
        if " -" in f" {query}":
            from refscope_cli.grep_flags import flag_hints

            for hint in flag_hints(query):
                tell(f"hint: {hint}")


def _conclude(client: IndexClient, query: str, summary: Summary) -> int:
    tell(f"{summary.query}: {summary.totals or 'no hits'}")
    if summary.totals:
        return 0
    from refscope.features.suggest import EXPLAIN

    with suppress(RefscopeError):
        for reason in client.run(EXPLAIN, EXPLAIN.parameters(query)).warnings:
            tell(f"hint: {reason}")
    return 1


@click.command("find", cls=QueryCommand)
@click.argument("words", metavar="QUERY", nargs=-1, required=True, type=TEXT)
@click.option(
    "--format",
    "output",
    type=click.Choice(["listing", *GREP_FORMATS, "jsonl", "count"]),
    help="What to print. By default listing, or grep for hits with --context or --relative.",
)
@click.option("--limit", type=Count(2**62), metavar="N", help="Stop after N lines, files or values.")
@click.option("--source", "sources", multiple=True, type=TEXT, metavar="NAME", help="Only this source. Repeatable.")
@click.option("--ignore-case", is_flag=True, help="Match symbols, functions, text and regexes in any case.")
@click.option("--context", type=Count(MAX_CONTEXT, 0), metavar="N", help="Add N lines before and after each hit.")
@click.option("--files", is_flag=True, help="Print only the files that have hits.")
@click.option("--by", type=click.Choice(FACETS), metavar="FACET", help=f"Count the lines by {', '.join(FACETS)}.")
@click.option("--relative", is_flag=True, help="Print paths from the current folder, in a checkout of the source.")
def find_command(
    words: tuple[str, ...],
    output: str | None,
    limit: int | None,
    sources: tuple[str, ...],
    ignore_case: bool,
    context: int | None,
    files: bool,
    by: str | None,
    relative: bool,
) -> int:
    """Print every line that matches a query.

    Exits with 0 if there are hits, 1 if there are none, and 2 on an error.

    \b
    refscope find 'all addUse in legalize* functions'
    refscope find 'BuildMI -has:constrainAllUses path:SPIRV' --context 2
    refscope find 'TargetOpcode::G_* role:case' --format grep
    refscope find builds:G_FADD --by directory
    """
    _refuse_senseless(output, files, by, context, relative)
    written = " ".join(words)
    query = with_terms(written, sources, ignore_case)
    output = output or ("grep" if (relative or context is not None) and not by else "listing")
    with _hinting_at_flags(written), showing_query_errors(query), open_client() as client:
        how = Printing(client, output, limit, relative)
        if files or by:
            from refscope_cli.tallies import print_counts, print_files

            summary = print_counts(client, query, by, how) if by else print_files(client, query, how)
        else:
            summary = print_hits(client, query, context or 0, how)
        if len(how.printed.sources) > 1 and (output in GREP_FORMATS or (files and output == "listing")):
            rows, named = "paths" if files else "grep rows", ", ".join(how.printed.sources)
            warn([f"{rows} do not name their source, and these are from {named}; add source:NAME to the query"])
        # Reading each file of another clone would cost `--files` far more than its search does.
        checkouts = how.relative.checkouts.values() if how.relative and not files else ()
        warn([*summary.warnings, *how.printed.warnings(client, checkouts)])
        return _conclude(client, query, summary)
