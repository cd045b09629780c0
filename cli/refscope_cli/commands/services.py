"""`refscope serve` and `refscope worker`."""

import click

from refscope.settings import Settings
from refscope_cli.arguments import Count

_MOST_PROCESSES_BY_DEFAULT = 4


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, metavar="H", help="The address to listen on.")
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), metavar="P", help="0 picks one."
)
@click.option("--processes", type=Count(256), metavar="N", help="By default one for each core, up to 4.")
def serve_command(host: str, port: int, processes: int | None) -> None:
    """Serve the REST API and the search page.

    Without REFSCOPE_TOKEN, a server that is not on a loopback address is read-only.
    """
    from refscope import logs
    from refscope.ingest.pool import usable_cores
    from refscope_api.server import serve

    settings = Settings.from_environment()
    logs.configure(settings)
    serve(settings, host, port, processes or min(usable_cores(), _MOST_PROCESSES_BY_DEFAULT))


@click.command("worker")
@click.option("--concurrency", type=Count(1024), metavar="N", help="Processes; by default one for each core.")
def worker_command(concurrency: int | None) -> int:
    """Run a Celery worker that does the ingesting.

    It needs REFSCOPE_BROKER, and a search server as REFSCOPE_STORE.
    """
    from refscope_worker.main import run_worker

    return run_worker(concurrency)
