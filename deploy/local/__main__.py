"""What the Makefile calls: `python -m deploy.local COMMAND`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from deploy.local import services
from deploy.local.packages import ServiceError, locked


@click.group()
@click.pass_context
def main(context: click.Context) -> None:
    context.with_resource(_one_at_a_time())


@main.command("services")
def start_services() -> None:
    """Start OpenSearch and Redis, and write .local/env."""
    print("Starting OpenSearch and Redis (up to a minute)", file=sys.stderr)
    variables = services.start()
    print(f"OpenSearch: {variables['REFSCOPE_STORE']}\nRedis:      {variables['REFSCOPE_BROKER']}")
    print(f"Data, logs: {services.state_folder()}\nTo use them: . .local/env")


@main.command("services-stop")
def stop_services() -> None:
    """Stop OpenSearch and Redis."""
    services.stop()


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    try:
        with locked(services.state_folder() / "lock"):
            yield
    except (ServiceError, OSError) as error:
        raise click.ClickException(str(error)) from None


main()
