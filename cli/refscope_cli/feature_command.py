"""The command of a feature, derived from its declaration."""

import functools
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import click
from msgspec import structs

from refscope.features.feature import A, Feature, P
from refscope_cli.arguments import QueryCommand, format_option, showing_query_errors
from refscope_cli.feature_arguments import click_parameters, read_parameters, takes_query
from refscope_cli.opening import open_client
from refscope_cli.terminal import Screen, warn, write_jsonl, write_lines

Printer = Callable[..., int | None]


def feature_command(feature: Feature[P, A], **fixed: object) -> Callable[[Printer], click.Command]:
    """Makes a command of a function that prints the feature's answer and returns the exit status.

    The function is given the answer and the values of any Click options of its own, and its docstring is the help.
    `fixed` gives values to parameters that are to have no option.
    """

    def decorate(printer: Printer) -> click.Command:
        derived = click_parameters(feature, omitted=fixed)
        names = [str(each.name) for each in derived]

        @functools.wraps(printer)
        def run(**given: Any) -> int | None:
            params = structs.replace(read_parameters(feature, {name: given.pop(name) for name in names}), **fixed)
            query = getattr(params, "q", None)
            with showing_query_errors(query) if query is not None else nullcontext(), open_client() as client:
                answer = client.run(feature, params)
            return printer(answer, **given)

        kind = QueryCommand if takes_query(feature) else click.Command
        return click.command(feature.name, cls=kind, params=derived)(run)

    return decorate


def print_answer(feature: Feature[P, A], answer: A, output: str) -> int:
    """Prints the rows or a rendering, and any warnings. Returns the exit status."""
    rows = feature.rows(answer)
    if output == "jsonl":
        write_jsonl(rows)
    else:
        write_lines(map(Screen(sys.stdout).show, feature.renderings[output](answer)))
    warn(getattr(answer, "warnings", ()))
    return 0 if rows else 1


def default_command(feature: Feature[P, A]) -> click.Command:
    @feature_command(feature)
    @format_option(*feature.renderings, "jsonl")
    def command(answer: A, output: str) -> int:
        return print_answer(feature, answer, output)

    command.help = feature.summary
    return command
