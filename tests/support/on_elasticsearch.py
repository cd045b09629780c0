"""`make test-elasticsearch`: starts Elastic's own server, and runs on it the tests that use a search server."""

import os
import secrets
import signal
import subprocess
import sys
from itertools import product
from unittest.mock import patch

import click

from deploy.local.elasticsearch import Elasticsearch, SecuredElasticsearch
from deploy.local.packages import ServiceError
from tests.support import security
from tests.support.selection import ADMINISTRATOR_VARIABLE, API_KEY_VARIABLE, SERVER_VARIABLE, VERSION_VARIABLE
from tests.support.servers import private_elasticsearch

# What runs unless pytest is given paths.
_SUITES = "tests/store tests/ingest tests/api tests/admin tests/features tests/format tests/documents"


@click.command()
@click.option("--version", "versions", multiple=True, required=True)
@click.option("--security", "modes", type=click.BOOL, multiple=True, required=True)
@click.argument("pytest_arguments", nargs=-1)
def main(versions: tuple[str, ...], modes: tuple[bool, ...], pytest_arguments: tuple[str, ...]) -> None:
    # The server has a session of its own, and would outlive a plain SIGTERM.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    failed = []
    for version, secured in product(versions, modes):
        try:
            with private_elasticsearch(version, secured) as server:
                name = f"Elasticsearch {server.version}, {'secured' if secured else 'open'}"
                print(f"\n{name}", flush=True)
                if _run_pytest(server, pytest_arguments):
                    failed.append(name)
        except ServiceError as error:
            raise click.ClickException(str(error)) from None
    if failed:
        raise click.ClickException(f"tests failed on {'; '.join(failed)}")


def _run_pytest(server: Elasticsearch, arguments: tuple[str, ...]) -> int:
    variables = {SERVER_VARIABLE: server.url, VERSION_VARIABLE: server.version}
    variables |= {API_KEY_VARIABLE: "", ADMINISTRATOR_VARIABLE: ""}
    if isinstance(server, SecuredElasticsearch):
        variables |= _limited_logins(server)
    command = [sys.executable, "-m", "pytest", "--override-ini", f"testpaths={_SUITES}", *arguments]
    return subprocess.run(command, env=os.environ | variables).returncode


def _limited_logins(server: SecuredElasticsearch) -> dict[str, str]:
    role = security.documented_role("test-*")
    password = secrets.token_hex(16)
    # For these requests only: the next server may have to be downloaded, which needs the usual authorities.
    trust = {"SSL_CERT_FILE": str(server.ca_file)}
    with patch.dict(os.environ, trust):
        user = security.new_user(server.url, role, password)
        key = security.new_api_key(server.url, role)
    return trust | {
        SERVER_VARIABLE: security.without_login(server.url).replace("://", f"://{user}:{password}@"),
        API_KEY_VARIABLE: key["encoded"],
        ADMINISTRATOR_VARIABLE: server.url,
    }


if __name__ == "__main__":
    main()
