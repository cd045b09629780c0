"""Celery over Redis, set up to carry ids and nothing else."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qs, urlsplit

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from refscope.errors import InputError, UnavailableError
from refscope.logs import redact
from refscope.settings import Settings

RUN_TASK = "refscope.run_task"

_SOCKET_SECONDS = 5
_URGENT, _ORDINARY = 0, 6


def make_app(settings: Settings) -> Celery:
    app = Celery("refscope", set_as_current=False, fixups=[])
    tls = _tls_options(settings.broker)
    # Options left in the URL would replace all of these.
    url = settings.broker.partition("?")[0]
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
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        task_default_queue=queue_name(settings),
        # With these two, a worker takes no message that it cannot start at once.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        task_time_limit=settings.task_seconds,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
    )
    return app


def queue_name(settings: Settings) -> str:
    """Named for the store's index prefix, so that several stores can share one Redis database."""
    prefix = settings.store.rpartition("@")[2].removeprefix("https://").removeprefix("http://").partition("/")[2]
    return f"refscope.{prefix.partition('?')[0].strip('/') or 'refscope'}"


class CeleryQueue:
    def __init__(self, app: Celery, settings: Settings) -> None:
        self._app, self._settings = app, settings

    def check(self) -> None:
        with self._connection() as connection:
            connection.default_channel.client.ping()

    def send(self, job_id: str, names: Sequence[str], urgent: bool) -> None:
        with self._connection() as connection:
            priority = _URGENT if urgent else _ORDINARY
            for name in names:
                self._app.send_task(RUN_TASK, (job_id, name), connection=connection, priority=priority, retry=False)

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
