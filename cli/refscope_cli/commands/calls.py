"""`refscope callers` and `refscope callees`."""

import click

from refscope.features.calls import CALLEES, CALLERS, CallParameters
from refscope.features.calls.types import CallGraph
from refscope.features.feature import Feature
from refscope_cli.arguments import format_option
from refscope_cli.feature_command import feature_command, print_answer
from refscope_cli.terminal import counted, tell


def _command(feature: Feature[CallParameters, CallGraph], summary: str) -> click.Command:
    @feature_command(feature)
    @format_option("tree", "jsonl", "dot")
    def command(graph: CallGraph, output: str) -> int:
        status = print_answer(feature, graph, output)
        name = click.get_current_context().params["name"]
        sites = counted(len(graph.sites), "call site")
        tell(f"{graph.direction} of {name}: {sites}{', cut short' * graph.truncated}")
        return status

    command.help = f"{summary}\n\nExits with 1 if there are none. `--format dot` is for Graphviz."
    return command


callers_command = _command(CALLERS, "Show the calls that lead to a function.")
callees_command = _command(CALLEES, "Show the calls that a function makes.")
