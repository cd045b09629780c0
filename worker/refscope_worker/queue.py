"""Celery over Redis, set up to carry ids and nothing else."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qs, urlsplit

from celery import Celery, chord
from celery.backends.redis import RedisBackend
from kombu.exceptions import KombuError
from redis import RedisError

from refscope.errors import InputError, UnavailableError
from refscope.ingest.leases import heartbeat_seconds
from refscope.ingest.records import JobRecord
from refscope.logs import redact
from refscope.settings import Settings

_SOCKET_SECONDS = 5
_URGENT, _ORDINARY = 0, 6
# How long a check has to clean up after its time is over, before its process is killed.
_CLEANUP_SECONDS = 30
# All in heartbeats.
_FOLLOW_EVERY, _COLLECT_EVERY, _LONGEST_BACKOFF = 5, 100, 3


class ChordBackend(RedisBackend):  # type: ignore[misc]
    """Only counts a chord's parts. Nobody waits for a result, so it does not subscribe to any."""

    def add_pending_result(self, result: object, **_: object) -> object:
        return result

    def remove_pending_result(self, result: object) -> object:
        return result

    def on_task_call(self, producer: object, task_id: str) -> None:
        pass


def make_app(settings: Settings) -> Celery:
    tls, heartbeat = _tls_options(settings.broker), heartbeat_seconds(settings)
    # Options left in the URL would replace all of these.
    url = settings.broker.partition("?")[0]
    periods = {"refscope.find_due_branches": _FOLLOW_EVERY * heartbeat, "refscope.collect": _COLLECT_EVERY * heartbeat}
    app = Celery("refscope", backend=f"{__name__}:ChordBackend+{url}", set_as_current=False, fixups=[])
    app.conf.update(
        # Celery lets CELERY_BROKER_URL override `broker_url`, though not these two.
        broker_read_url=url,
        broker_write_url=url,
        broker_use_ssl=tls,
        broker_transport_options={
            "socket_timeout": _SOCKET_SECONDS,
            "socket_connect_timeout": _SOCKET_SECONDS,
            "socket_keepalive": True,
            # The store says what is undone, so Redis need not track deliveries. If it did, one acknowledgement
            # that failed during an outage would keep a process's slot taken for good.
            "ack_emulation": False,
        },
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        redis_backend_use_ssl=tls,
        redis_socket_timeout=_SOCKET_SECONDS,
        redis_socket_connect_timeout=_SOCKET_SECONDS,
        result_backend_transport_options={"retry_policy": {"max_retries": 1}},
        accept_content=["json"],
        task_ignore_result=True,
        imports=["refscope_worker.tasks"],
        task_default_queue=queue_name(settings),
        task_routes={
            "refscope.analyse": {"priority": _ORDINARY},
            "refscope.resolve": {"priority": _ORDINARY},
            "refscope.check_branch": {"queue": follow_queue_name(settings)},
        },
        task_time_limit=settings.task_seconds,
        task_annotations={
            "*": {"retry_backoff_max": max(1, _LONGEST_BACKOFF * heartbeat)},
            "refscope.check_branch": {
                "soft_time_limit": settings.task_seconds,
                "time_limit": settings.task_seconds + _CLEANUP_SECONDS,
            },
        },
        beat_schedule={name: {"task": name, "schedule": seconds} for name, seconds in periods.items()},
        # With these two, a worker takes no message that it cannot start at once.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        # A worker has threads, so it must not fork. A new interpreter may need long on a busy machine.
        worker_pool_start_method="spawn",
        worker_proc_alive_timeout=120,
        worker_lost_wait=1,
        worker_send_task_events=True,
    )
    return app


def queue_name(settings: Settings) -> str:
    """Named for the store's index prefix, so that several stores can share one Redis database."""
    prefix = settings.store.rpartition("@")[2].removeprefix("https://").removeprefix("http://").partition("/")[2]
    return f"refscope.{prefix.partition('?')[0].strip('/') or 'refscope'}"


def follow_queue_name(settings: Settings) -> str:
    return f"{queue_name(settings)}:follow"


class CeleryQueue:
    def __init__(self, app: Celery, settings: Settings) -> None:
        self._app, self._settings = app, settings

    def check(self) -> None:
        with self._connection() as connection:
            connection.default_channel.client.ping()

    def send(self, job: JobRecord, batches: Sequence[str]) -> None:
        """The flow is analyse, link, resolve, publish: two chords, of which `link` sends the second."""
        # A pasted listing should not wait behind a whole tree.
        is_small = sum(not task.finished for task in job.tasks.values()) <= 2
        batch, last = ("resolve", "publish") if job.checkpoint else ("analyse", "link")
        options = {"priority": _URGENT} if is_small else {}
        header = [self._app.signature(f"refscope.{batch}", (job.id, name), **options) for name in batches]
        body = self._app.signature(f"refscope.{last}", (job.id,), immutable=True)
        with self._connection() as connection:
            flow = chord(header, body, app=self._app) if header else body
            flow.apply_async(producer=self._app.amqp.Producer(connection))

    def is_empty(self) -> bool:
        with self._connection() as connection:
            # Redis has no key for an empty list, so a passive declaration would fail.
            return not connection.default_channel.queue_declare(queue_name(self._settings)).message_count

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        """A new one each time: messages are few, and a kept connection would fail once after every restart."""
        try:
            with self._app.connection_for_write(transport_options={"max_retries": 0}) as connection:
                connection.ensure_connection(max_retries=0)
                yield connection
        except (KombuError, RedisError, OSError, ValueError) as error:
            message = f"cannot use the broker at {self._settings.broker}: {error}"
            raise UnavailableError(redact(message, self._settings)) from None


def _tls_options(url: str) -> dict[str, object] | None:
    """Left to itself, Celery accepts any certificate."""
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 (it raises for a port that is no number)
    except ValueError:
        raise InputError(
            "REFSCOPE_BROKER is not a valid URL; percent-encode special characters in a password"
        ) from None
    if parts.scheme != "rediss":
        return None
    given = {name: values[-1] for name, values in parse_qs(parts.query).items() if name.startswith("ssl_")}
    verified = given.pop("ssl_cert_reqs", "").lower() not in ("none", "cert_none")
    return {**given, "ssl_cert_reqs": ssl.CERT_REQUIRED if verified else ssl.CERT_NONE, "ssl_check_hostname": verified}
