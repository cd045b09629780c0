"""`refscope find`."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

import click

from refscope.errors import RefscopeError
from refscope.features.listing import listing_lines
from refscope.model import Hit, Total
from refscope_cli.arguments import TEXT, Count, QueryCommand, format_option, showing_query_errors
from refscope_cli.client import IndexClient
from refscope_cli.freshness import PrintedFiles
from refscope_cli.hits import for_screen, grep_lines
from refscope_cli.opening import open_client
from refscope_cli.terminal import counted, tell, warn, write_jsonl, write_lines


def _print(hits: Iterable[Hit], output: str, printed: PrintedFiles) -> None:
    hits = printed.noting(hits)
    if output == "jsonl":
        write_jsonl(hits)
    elif output == "listing":
        write_lines(listing_lines(for_screen(hits)))
    else:
        write_lines(grep_lines(for_screen(hits)))
        if len(printed.sources) > 1:
            named = ", ".join(printed.sources)
            warn([f"grep rows do not name their source, and these are from {named}; add source:NAME to the query"])


def _describe(total: Total) -> str:
    if not total.lines:
        return "no hits"
    functions = f"{'' if total.exact else 'at least '}{counted(total.functions, 'function')}"
    return f"{counted(total.lines, 'line')} in {functions}, {counted(total.files, 'file')}"


def _print_advice(client: IndexClient, query: str) -> None:
    from refscope.features.suggest import EXPLAIN

    with suppress(RefscopeError):
        for reason in client.run(EXPLAIN, EXPLAIN.parameters(query)).warnings:
            tell(f"hint: {reason}")


@click.command("find", cls=QueryCommand)
@click.argument("words", metavar="QUERY", nargs=-1, required=True, type=TEXT)
@format_option("listing", "grep", "jsonl", "count")
@click.option("--limit", type=Count(2**62), metavar="N", help="Stop after N lines.")
def find_command(words: tuple[str, ...], output: str, limit: int | None) -> int:
    """Print every line that matches a query.

    Exits with 0 if there are hits, 1 if there are none, and 2 on an error.

    \b
    refscope find 'all addUse in legalize* functions'
    refscope find 'BuildMI -has:constrainAllUses path:SPIRV'
    refscope find 'TargetOpcode::G_* role:case' --format grep
    """
    query = " ".join(words)
    with showing_query_errors(query), open_client() as client:
        hits = client.find(query, limit)
        total, printed = None, PrintedFiles()
        if output == "count":
            total = hits.count()
            write_lines([str(min(total.lines, limit or total.lines))])
        else:
            remaining = iter(hits)
            _print(islice(remaining, limit), output, printed)
            if next(remaining, None) is None:
                total = hits.count()
        warn([*hits.warnings, *printed.warnings(client)])
        stopped = f"stopped after {counted(limit or 0, 'line')}, and there are more"
        tell(f"{hits.query}: {_describe(total) if total else stopped}")
        if total is None or total.lines:
            return 0
        _print_advice(client, query)
        return 1
