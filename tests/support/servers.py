"""Servers that belong to one test or benchmark, which may stop, kill and restart them."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from deploy.local.elasticsearch import Elasticsearch, SecuredElasticsearch
from deploy.local.packages import OPENSEARCH_VERSION
from deploy.local.servers import OpenSearch, Redis, start_cluster


@contextmanager
def private_redis(options: Mapping[str, str | int | Path] | None = None) -> Iterator[Redis]:
    with _public_temporary_folder() as folder, ExitStack() as cleanup:
        server = Redis(folder / "redis", options)
        cleanup.callback(server.kill)
        server.start()
        yield server


@contextmanager
def private_opensearch(version: str = OPENSEARCH_VERSION) -> Iterator[OpenSearch]:
    with _public_temporary_folder() as folder, ExitStack() as cleanup:
        server = OpenSearch(folder / "opensearch", heap="512m", version=version, quick_start=True)
        cleanup.callback(server.kill)
        server.start()
        yield server


@contextmanager
def private_elasticsearch(version: str, secured: bool) -> Iterator[Elasticsearch]:
    with _public_temporary_folder() as folder, ExitStack() as cleanup:
        kind = SecuredElasticsearch if secured else Elasticsearch
        server = kind(folder / "elasticsearch", version, quick_start=True)
        # A careful team's server has this as well.
        server.settings["search.allow_expensive_queries"] = not secured
        cleanup.callback(server.kill)
        server.start()
        yield server


@contextmanager
def private_cluster(size: int = 2, heap: str = "1g") -> Iterator[list[OpenSearch]]:
    """The first node manages the cluster. Any other may be stopped."""
    with _public_temporary_folder() as folder, ExitStack() as cleanup:
        nodes = [OpenSearch(folder / f"node-{number}", heap=heap) for number in range(size)]
        for node in nodes:
            cleanup.callback(node.kill)
        start_cluster(nodes)
        yield nodes


@contextmanager
def _public_temporary_folder() -> Iterator[Path]:
    """A search server's user cannot enter root's pytest folders."""
    folder = Path(tempfile.mkdtemp(prefix="refscope-server-"))
    try:
        folder.chmod(0o755)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
