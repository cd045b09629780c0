"""Arguments and options that several commands share."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from refscope.errors import InputError, QueryError, RefscopeError
from refscope_cli.terminal import tell, visible

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

F = TypeVar("F", bound=Callable[..., Any])

_SHOWN_AROUND_CARET = 60


class QueryCommand(click.Command):
    """A command whose query may hold words such as `-has:X`, which would otherwise be read as options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options_with_values = {
            name
            for option in self.params
            if isinstance(option, click.Option) and not option.is_flag
            for name in option.opts
        }
        options: list[str] = []
        words: list[str] = []
        remaining = iter(args)
        for argument in remaining:
            if argument == "--":
                words.extend(remaining)
            elif argument in options_with_values:
                value = next(remaining, None)
                if value is not None:
                    options += [argument, value]
                elif not ctx.resilient_parsing:
                    raise click.BadOptionUsage(argument, f"Option {argument!r} requires an argument.", ctx)
            elif (argument.startswith("--") and " " not in argument.partition("=")[0]) or args == ["-h"]:
                options.append(argument)
            else:
                words.append(argument)
        try:
            return super().parse_args(ctx, [*options, "--", *words])
        except click.NoSuchOption as error:
            # Even if it is like one of ours: llc has --filetype.
            hint = f"To search for that flag, leave its dashes out: {error.option_name.lstrip('-')}"
            raise click.UsageError(f"{error.format_message()} {hint}", ctx) from None

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        if incomplete == "-" or incomplete.startswith("--"):
            return super().shell_complete(ctx, incomplete)
        return next(each for each in self.params if each.nargs == -1).shell_complete(ctx, incomplete)


class _Text(click.ParamType[str]):
    """Text that goes to the index or over HTTP, unlike a local path, which may be any bytes."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            # In an ASCII locale, Python hands over even valid UTF-8 as undecoded bytes.
            return value.encode(errors="surrogateescape").decode()
        except UnicodeError:
            raise InputError(f"the argument {value!r} is not UTF-8") from None

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> "list[CompletionItem]":
        from refscope_cli.completion.values import complete_text

        return complete_text(ctx, param, incomplete)


TEXT = _Text()
# It checks nothing, and has the shell complete file names.
LOCAL_PATH = click.Path(readable=False)


class Count(click.ParamType[int]):
    """A whole number in a range. Unlike Click's own range, it keeps its bounds out of --help."""

    name = "count"

    def __init__(self, most: int | None, least: int | None = 1) -> None:
        self._range = click.IntRange(least, most)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return self._range.convert(click.INT.convert(value, param, ctx), param, ctx)


def format_option(*choices: str) -> Callable[[F], F]:
    """The first choice is the default."""
    return click.option(
        "--format", "output", type=click.Choice(choices), default=choices[0], show_default=True, help="What to print."
    )


def with_terms(query: str, sources: Sequence[str], ignore_case: bool) -> str:
    """`--source` and `--ignore-case` are terms of the query, so the summary and every hint have them."""
    names = (re.sub(r"[^\w.*?-]", r"\\\g<0>", name) for name in sources)
    terms = [f"source:{'|'.join(names)}"] * bool(sources) + ["case:no"] * ignore_case
    # An open quote or escape would swallow what follows. Otherwise they go last, where they cannot join a phrase.
    is_open = query.count('"') % 2 or query.endswith("\\")
    return " ".join([*terms, query] if is_open else [query, *terms])


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _point_at(query: str, position: int) -> None:
    start, end = max(0, position - _SHOWN_AROUND_CARET), position + _SHOWN_AROUND_CARET
    spaced = query.replace("\t", " ").replace("\n", " ")
    before = ("..." if start else "") + visible(spaced[start:position])
    tell(f"  {before}{spaced[position:end]}{'...' if end < len(query) else ''}")
    tell(f"  {' ' * _width(before)}^")


@contextmanager
def showing_query_errors(query: str) -> Iterator[None]:
    """If the query is refused within the block, shows where, and what to ask instead, and exits."""
    try:
        yield
    except RefscopeError as error:
        if not isinstance(error, QueryError) and not error.advice:
            raise
        tell(str(error), "error")
        if isinstance(error, QueryError):
            _point_at(query, error.position)
            if error.hint:
                tell(f"hint: {error.hint}")
        for mend in error.advice:
            tell(f"hint: {mend.message} Try: {mend.query}")
        raise click.exceptions.Exit(2) from None
