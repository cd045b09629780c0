"""`refscope follow` and `refscope unfollow`."""

from contextlib import closing

import click

from refscope.errors import InputError
from refscope_cli.arguments import TEXT, format_option
from refscope_cli.opening import local_settings
from refscope_cli.terminal import tell, write_jsonl, write_table


@click.command("follow")
@click.argument("name", required=False, type=TEXT)
@click.argument("git", required=False, type=TEXT)
@click.option("--rev", type=TEXT, metavar="REF", help="The branch; by default the repository's own.")
@click.option("--every", type=float, default=900, show_default=True, metavar="SECONDS", help="How often to look.")
@click.option("--include", multiple=True, type=TEXT, metavar="GLOB", help="As for ingest.")
@click.option("--exclude", multiple=True, type=TEXT, metavar="GLOB", help="As for ingest.")
@click.option("--encoding", type=TEXT, metavar="NAME", help="As for ingest.")
@format_option("table", "jsonl")
def follow_command(
    name: str | None,
    git: str | None,
    rev: str | None,
    every: float,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    encoding: str | None,
    output: str,
) -> None:
    """Have the workers keep a source in step with a git branch.

    With no arguments, list the sources that follow one.
    """
    from refscope.ingest import following
    from refscope.store.opening import open_store
    from refscope_worker.service import check_settings

    settings = local_settings("follow")
    if name is not None:
        if git is None:
            raise click.UsageError("Give the repository too: refscope follow NAME GIT.")
        if not settings.broker:
            raise InputError("workers do the following, so it needs REFSCOPE_BROKER; or run `refscope ingest` by cron")
        check_settings(settings)
    with closing(open_store(settings)) as store:
        if name is not None and git is not None:
            follow = following.follow(store, name, git, rev, every, include, exclude, encoding)
            tell(f"{name} follows {follow.rev} of {follow.git}; `refscope follow` shows how the latest check went")
        elif not (follows := following.follows(store)):
            tell("no source follows a branch")
        elif output == "jsonl":
            write_jsonl(follows)
        else:
            write_table(
                ("SOURCE", "GIT", "REF", "EVERY", "CHECKED", "JOB", "ERROR"),
                [
                    (f.source, f.git, f.rev, f"{f.seconds:g} s", f.checked or "", f.job or "", f.error or "")
                    for f in follows
                ],
            )


@click.command("unfollow")
@click.argument("name", type=TEXT)
def unfollow_command(name: str) -> None:
    """Stop a source from following its branch. It keeps its content."""
    from refscope.ingest import following
    from refscope.store.opening import open_store

    with closing(open_store(local_settings("unfollow"))) as store:
        following.unfollow(store, name)
    tell(f"{name} no longer follows a branch")
