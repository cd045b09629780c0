"""What the Makefile calls: `python -m deploy.local COMMAND`."""

import sys

import click

from deploy.local import services, trial
from deploy.local.packages import ServiceError, locked
from refscope.errors import RefscopeError

_tree = click.option("--src", envvar="SRC", default="", help="What to ingest, in place of the example tree.")
_port = click.option("--port", envvar="PORT", default=8000, type=click.IntRange(0, 65535))


@click.group()
def main() -> None:
    pass


@main.command()
@_tree
@_port
def run(src: str, port: int) -> None:
    """Ingest, answer one query, and serve."""
    trial.run(src, port)


@main.command("services")
def start_services() -> None:
    """Start OpenSearch and Redis, and write .local/env."""
    print("Starting OpenSearch and Redis (up to a minute)", file=sys.stderr)
    with locked(services.state_folder() / "lock"):
        variables = services.start()
    print(f"OpenSearch:    {variables['REFSCOPE_STORE']}\nRedis:         {variables['REFSCOPE_BROKER']}")
    print(f"Data and logs: {services.state_folder()}\nTo use them:   . .local/env")


@main.command()
@_tree
@_port
def cluster(src: str, port: int) -> None:
    """Start two workers and the API on those services, and ingest through them."""
    with locked(services.state_folder() / "lock"):
        trial.start_cluster(src, port)


@main.command()
@click.argument("version")
def elasticsearch(version: str) -> None:
    """Start Elastic's own server, and leave it running."""
    with locked(services.state_folder() / "lock"):
        server = services.start_elasticsearch(version)
    print(f"Elasticsearch {server.version}: {server.url}\nData and logs: {server.folder}")
    print(f"To use it: export REFSCOPE_STORE={server.url}")


@main.command()
def elasticsearch_stop() -> None:
    """Stop it. The data stays."""
    services.stop_elasticsearch()


@main.command()
def stop() -> None:
    """Stop all that `services` and `cluster` started."""
    trial.stop_cluster()
    services.stop()


try:
    main()
except (ServiceError, RefscopeError, OSError) as error:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(2)
