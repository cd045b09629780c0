"""`refscope watch`."""

import os
import shlex
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from refscope.model import TreeOptions
from refscope.settings import Settings
from refscope_cli.arguments import LOCAL_PATH, TEXT
from refscope_cli.client import IndexClient
from refscope_cli.commands.ingest import tree_options
from refscope_cli.opening import open_client
from refscope_cli.terminal import tell, warn

if TYPE_CHECKING:
    from refscope.inputs.types import InputOptions


def _with_kept(client: IndexClient, source: str, given: "InputOptions") -> TreeOptions:
    from refscope.features.origins import ORIGIN, OriginParameters

    options = given.of_tree()
    if source not in (each.name for each in client.sources()):
        return options
    if not (kept := client.run(ORIGIN, OriginParameters(source)).options):
        warn([f"the options that {source} was ingested with are not known, so only those given here hold"])
        return options
    names = [name for name in kept.__struct_fields__ if getattr(kept, name) and not getattr(options, name)]
    if names:
        tell(f"{source} keeps {' '.join(_spelled(name, getattr(kept, name)) for name in names)}")
    return replace(options, **{name: getattr(kept, name) for name in names})


def _spelled(name: str, value: tuple[str, ...] | str | bool) -> str:
    flag = f"--{name.replace('_', '-')}"
    if isinstance(value, bool):
        return flag
    return " ".join(f"{flag} {shlex.quote(each)}" for each in ([value] if isinstance(value, str) else value))


@click.command("watch")
@click.argument("folder", type=LOCAL_PATH)
@click.option("--source", type=TEXT, metavar="NAME", help="By default the folder's name.")
@tree_options
@click.option("--reset", is_flag=True, help="Keep none of the options that the source was ingested with.")
@click.option("--poll", is_flag=True, help="Check every second, for a file system that does not report changes.")
def watch_command(
    folder: str,
    source: str | None,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    encoding: str | None,
    no_ignore: bool,
    no_replace: bool,
    reset: bool,
    poll: bool,
) -> int:
    """Keep a source in step with a working tree.

    It ingests the folder, and then each change, until Ctrl-C. An option that is not given is kept from the source's
    last ingest.
    """
    from refscope.ingest.request import check_source_name
    from refscope.inputs.decoding import checked_encoding
    from refscope.inputs.paths import folder_source_name
    from refscope.inputs.types import InputOptions
    from refscope.inputs.watching import WatchedFolder
    from refscope_cli.keeping import Keeper, own_locations

    name = check_source_name(folder_source_name(folder) if source is None else source)
    given = InputOptions(include=include, exclude=exclude, no_ignore=no_ignore, encoding=checked_encoding(encoding))
    settings = Settings.from_environment()
    with open_client() as client, suppress(KeyboardInterrupt):
        options = given.of_tree() if reset else _with_kept(client, name, given)
        keeper = Keeper(client, name)
        # The working directory may be deleted while it runs.
        location = os.path.abspath(folder)
        watch = partial(WatchedFolder, location, options, settings, keeper.warn, own_locations(settings), poll=poll)
        if not keeper.run(watch, replace=not no_replace):
            return 2
    return 0
