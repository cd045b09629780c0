"""Slow files go first, so that no process is left to run one alone while the other cores are idle."""

import pytest

_SLOWEST_FIRST = (
    "tests/acceptance/",
    "tests/packaging/",
    "tests/features/test_llvm_releases.py",
    "tests/chaos/",
    "tests/ingest/",
    "tests/matching/",
    "tests/web/",
)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items.sort(key=lambda item: [not item.nodeid.startswith(prefix) for prefix in _SLOWEST_FIRST])
