"""Linking builds millions of objects that live until it ends, so looking for garbage meanwhile is mostly wasted."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_all() -> None:
    """What was frozen too."""
    gc.unfreeze()
    gc.collect()
