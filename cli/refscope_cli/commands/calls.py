"""`refscope callers` and `refscope callees`."""

import sys

import click

from refscope.features.calls.drawing import dot_lines, tree_lines
from refscope.features.calls.types import Direction
from refscope_cli.arguments import TEXT, Count, format_option
from refscope_cli.client import Walk, open_index
from refscope_cli.terminal import Screen, counted, tell, warn, write_jsonl, write_lines


def _command(direction: Direction, summary: str) -> click.Command:
    @click.command(direction, help=f"{summary}\n\nExits with 1 if there are none. `--format dot` is for Graphviz.")
    @click.argument("name", type=TEXT)
    @click.option("--depth", type=Count(100), default=1, metavar="N", help="How many calls away to go.")
    @click.option("--source", type=TEXT, metavar="S", help="Keep to this source.")
    @click.option("--path", type=TEXT, metavar="P", help="Start from definitions whose path matches, as in path:.")
    @click.option("--line", type=Count(2**31 - 1), metavar="N", help="Start from the one on this line.")
    @click.option("--limit", type=Count(1_000_000), default=10_000, metavar="N", help="Stop after N sites (10,000).")
    @format_option("tree", "jsonl", "dot")
    def command(
        name: str, depth: int, source: str | None, path: str | None, line: int | None, limit: int, output: str
    ) -> int:
        with open_index() as index:
            graph = index.calls(direction, Walk(name, depth, source, path, line, limit))
        if output == "jsonl":
            write_jsonl(graph.sites)
        else:
            write_lines(map(Screen(sys.stdout).show, (tree_lines if output == "tree" else dot_lines)(graph)))
        warn(graph.warnings)
        tell(f"{direction} of {name}: {counted(len(graph.sites), 'call site')}{', cut short' * graph.truncated}")
        return 0 if graph.sites else 1

    return command


callers_command = _command("callers", "Show the calls that lead to a function.")
callees_command = _command("callees", "Show the calls that a function makes.")
