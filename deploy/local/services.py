"""`make services` and `make services-stop`: this checkout's search server and Redis."""

import hashlib
import os
from pathlib import Path

from deploy.local.daemon import Daemon
from deploy.local.distribution import ELASTICSEARCH_VERSIONS
from deploy.local.elasticsearch import Elasticsearch
from deploy.local.packages import OPENSEARCH_VERSION, cache_folder, make_public_folder
from deploy.local.servers import OpenSearch, Redis

CHECKOUT = Path(__file__).resolve().parents[2]
ENVIRONMENT_FILE = CHECKOUT / ".local/env"


def state_folder() -> Path:
    """Data and logs stay outside the checkout, which OpenSearch's user may be unable to reach."""
    name = hashlib.sha256(os.fsencode(CHECKOUT)).hexdigest()[:12]
    return make_public_folder(Path(os.environ.get("SERVICES_DATA") or cache_folder() / "checkouts").absolute() / name)


def start() -> dict[str, str]:
    """Leaves alone what already runs. Returns the settings that point refscope at the servers."""
    for folder in state_folder().glob("opensearch-*"):
        if folder != _search_folder():
            OpenSearch(folder).stop()
    heap, quick_start = os.environ.get("OPENSEARCH_HEAP") or "1g", bool(os.environ.get("OPENSEARCH_QUICK_START"))
    search = OpenSearch(_search_folder(), heap, quick_start=quick_start)
    redis = Redis(state_folder() / "redis")
    search.launch()
    redis.start()
    search.wait()
    variables = {"REFSCOPE_STORE": search.url, "REFSCOPE_BROKER": redis.url}
    ENVIRONMENT_FILE.parent.mkdir(exist_ok=True)
    ENVIRONMENT_FILE.write_text("".join(f"export {name}={value}\n" for name, value in variables.items()))
    return variables


def stop() -> None:
    """The data stays for the next start."""
    ENVIRONMENT_FILE.unlink(missing_ok=True)
    Redis(state_folder() / "redis").stop()
    for folder in state_folder().glob("opensearch-*"):
        OpenSearch(folder).stop()


def start_elasticsearch(version: str) -> Elasticsearch:
    """Open, and beside the others: nothing uses it unless it is given the URL."""
    version = ELASTICSEARCH_VERSIONS.get(version, version)
    server = Elasticsearch(state_folder() / f"elasticsearch-{version}", version)
    server.start()
    return server


def stop_elasticsearch() -> None:
    for folder in state_folder().glob("elasticsearch-*"):
        Daemon(folder).stop()


def running() -> dict[str, str]:
    """What `start` returned, or nothing if the servers were not started."""
    if not ENVIRONMENT_FILE.exists():
        return {}
    pairs = (line.removeprefix("export ").partition("=") for line in ENVIRONMENT_FILE.read_text().splitlines())
    return {name: value for name, _, value in pairs}


def _search_folder() -> Path:
    """An older OpenSearch cannot open a newer one's data."""
    return state_folder() / f"opensearch-{OPENSEARCH_VERSION}"
