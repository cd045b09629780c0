"""Prometheus metrics. With PROMETHEUS_MULTIPROC_DIR, which `refscope serve` sets, all processes count together."""

import collections
import os
from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from refscope.errors import UnavailableError
from refscope.features.sources import list_sources
from refscope.ingest.job import State
from refscope.ingest.workers import live_workers
from refscope_api.backend import Backend

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_METHODS = frozenset({"GET", "HEAD", "POST", "DELETE", "OPTIONS"})

_process_registry = CollectorRegistry()
_requests = Counter(
    "refscope_http_requests", "Requests answered.", ("route", "method", "status"), registry=_process_registry
)
_seconds = Histogram(
    "refscope_http_request_seconds", "Time taken to answer.", ("route",), buckets=_BUCKETS, registry=_process_registry
)


def count_request(route: str, method: str, status: int, seconds: float) -> None:
    """`route` is a pattern, never a path, and unknown methods share a label, which bounds label cardinality."""
    _requests.labels(route, method if method in _METHODS else "other", status).inc()
    _seconds.labels(route).observe(seconds)


class _StoreCollector(Collector):
    """Gauges that are read from the store at each scrape, so they cover every server and worker that shares it."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def collect(self) -> Iterator[Metric]:
        up = GaugeMetricFamily("refscope_store_up", "Whether the store answered.")
        try:
            gauges = list(self._store_gauges())
        except UnavailableError:
            gauges = []
        up.add_metric([], bool(gauges))
        yield from [up, *gauges]

    def _store_gauges(self) -> Iterator[Metric]:
        reader = self._backend.reader
        yield GaugeMetricFamily("refscope_store_bytes", "The store's size.", int(reader.store.describe()["bytes"]))
        sources = list_sources(reader)
        for unit in ("files", "lines"):
            sizes = GaugeMetricFamily(f"refscope_source_{unit}", f"A source's {unit}.", labels=["source"])
            for source in sources:
                sizes.add_metric([source.name], getattr(source, unit))
            yield sizes
        jobs = GaugeMetricFamily("refscope_jobs", "The jobs on record.", labels=["state"])
        states = collections.Counter(job.state for job in self._backend.ingest.jobs())
        for state in get_args(State):
            jobs.add_metric([state], states[state])
        yield jobs
        yield GaugeMetricFamily("refscope_workers", "Live Celery workers.", len(live_workers(reader.store)))


def render_metrics(backend: Backend) -> bytes:
    registry = CollectorRegistry()
    if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_process_registry)
    registry.register(_StoreCollector(backend))
    return generate_latest(registry)
