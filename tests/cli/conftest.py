import pytest

from tests.api.harness import LEGALIZER, refscope, serving, write_tree

NEXT = {
    "lib/Legalizer.cpp": "\n\n" + LEGALIZER.replace("emit(Builder &B)", "emit(Builder &B, int N)").replace("Zero", "N")
}


@pytest.fixture(scope="session")
def demo_store(tmp_path_factory):
    """An embedded store with the sources `demo` and `next`, which no test changes."""
    folder = tmp_path_factory.mktemp("demo")
    trees = write_tree(folder / "demo"), write_tree(folder / "next", NEXT)
    done = refscope("ingest", *trees, store=folder / "store")
    assert done.returncode == 0, done.stderr
    return folder / "store"


@pytest.fixture(scope="session")
def demo_server(demo_store):
    with serving(store=demo_store) as running:
        yield running


@pytest.fixture
def both_ways(demo_store, demo_server):
    """Runs a command on the store and through its server, and checks that nothing tells the two apart."""

    def run(*arguments, stdin=""):
        local = refscope(*arguments, stdin=stdin, store=demo_store)
        remote = refscope(*arguments, stdin=stdin, server=demo_server.url)
        assert (remote.returncode, remote.stdout, remote.stderr) == (local.returncode, local.stdout, local.stderr)
        return local

    return run
