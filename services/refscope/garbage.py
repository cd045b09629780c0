"""Parsing and linking build millions of objects that live to the end, so looking for garbage meanwhile is wasted."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Only a thread that found it running stops it, so no two can leave it stopped."""
    if was_enabled := gc.isenabled():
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
