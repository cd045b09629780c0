"""Which tests suit the server that the environment names. A run on Elasticsearch takes only those that use it."""

import os

import pytest

# Another Elasticsearch or OpenSearch server to test against. Tests keep to indices named `test-*`.
SERVER_VARIABLE = "REFSCOPE_TEST_SERVER"
# `make test-elasticsearch` sets these: the version that the server must be and, if it is secured, two more logins.
VERSION_VARIABLE = "REFSCOPE_TEST_ELASTICSEARCH"
API_KEY_VARIABLE = "REFSCOPE_TEST_API_KEY"
ADMINISTRATOR_VARIABLE = "REFSCOPE_TEST_ADMINISTRATOR"


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Function]) -> None:
    config.hook.pytest_deselected(items=[item for item in items if not _suits(item)])
    items[:] = filter(_suits, items)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get(VERSION_VARIABLE) and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"no test may skip on Elasticsearch: {report.longrepr[-1]}"
    return report


def _suits(item: pytest.Function) -> bool:
    if "administrator" in item.fixturenames:
        return bool(os.environ.get(ADMINISTRATOR_VARIABLE))
    if not os.environ.get(VERSION_VARIABLE):
        return True
    # A test that needs material from outside the project might skip.
    if "shared" in item.fixturenames or item.get_closest_marker("full_distribution"):
        return False
    # A fixture with a case for each kind of store asks for the server only as it runs.
    cases = item.callspec.id if hasattr(item, "callspec") else ""
    return "embedded" not in cases and ("search-server" in cases or "search_server" in item.fixturenames)
