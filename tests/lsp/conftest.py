import pytest

from refscope import Index
from tests.api.harness import environment, write_tree
from tests.lsp.project import FILES
from tests.support.editor import editing


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """The folder of the source `toy`. The store is beside it, and has another source too."""
    folder = tmp_path_factory.mktemp("editor")
    with Index(folder / "store") as index:
        index.ingest(write_tree(folder / "my tree", FILES), "toy")
        index.ingest(write_tree(folder / "other", {"notes.txt": "getOpcode\n"}), "other")
    return folder / "my tree"


@pytest.fixture(scope="session")
def running_editor(project):
    with editing(project, environment(store=project.parent / "store")) as editor:
        yield editor


@pytest.fixture
def editor(running_editor):
    yield running_editor
    for path in list(running_editor.buffers):
        running_editor.close_file(path)
