"""A second Celery node that each `refscope worker` starts, so that checks of branches never take an ingest process."""

import os
import signal
import sys
import threading

from refscope.settings import Settings
from refscope_worker.queue import follow_queue_name, make_app
from refscope_worker.tasks import configure_logs

NODE_OPTIONS = {"quiet": True, "redirect_stdouts": False, "without_gossip": True, "without_mingle": True}
# Checks mostly wait, and are rare, so their processes exist only while they are needed.
_MOST_CHECKS = 8


def main(name: str) -> None:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    configure_logs()
    settings = Settings.from_environment()
    queues = [follow_queue_name(settings)]
    make_app(settings).Worker(hostname=name, queues=queues, autoscale=(_MOST_CHECKS, 0), **NODE_OPTIONS).start()


def _stop_with_parent() -> None:
    """The parent never writes to this pipe, which closes however it ends. A cold shutdown waits for no git host."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGQUIT)


if __name__ == "__main__":
    main(sys.argv[1])
