import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from refscope.errors import ForbiddenError, InputError, TooLargeError
from refscope.inputs.documents import load_document
from refscope.inputs.git import ref_state
from refscope.inputs.policy import allowed_folder, allowed_git
from refscope.settings import Settings
from tests.inputs.helpers import commit, git, read, write_tree

FIRST = {"lib/a.c": b"one\n", "lib/same.c": b"one\n", "empty": b"", ".gitignore": b"*.c\n"}
SECOND = FIRST | {"lib/a.c": b"two\n"}


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "fork"
    commit(folder, FIRST)
    git(folder, "tag", "-a", "v1", "-m", "v1")
    commit(folder, SECOND)
    write_tree(folder, {"lib/a.c": "uncommitted"})
    git(tmp_path, "clone", "-q", "--bare", "fork", "fork.git")
    git(tmp_path / "fork.git", "update-server-info")
    return folder


@pytest.fixture
def web_server(tmp_path):
    """Serves the test's folder. `/moved/` redirects to it, and `/shut/` refuses."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if self.path.startswith("/moved/"):
                self.send_response(301)
                self.send_header("Location", self.path.removeprefix("/moved"))
                self.end_headers()
            elif self.path.startswith("/shut/"):
                self.send_error(403)
            else:
                super().do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.asked, server.address = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("form", ["{}", "{}.git", "file://{}.git"])
def test_a_repository_is_read_at_any_ref(repository, form):
    location, first = form.format(repository), git(repository, "rev-parse", "HEAD~")
    assert (read(location, rev="main").source, read(location, rev="main").files) == ("fork", SECOND)
    for rev in ("v1", first, first[:9], "main~1", "HEAD^"):
        assert read(location, rev=rev).files == FIRST
    with pytest.raises(InputError, match="absent"):
        read(location, rev="absent")
    with pytest.raises(TooLargeError):
        read(location, Settings(max_unpacked_bytes=5), rev="main")


def test_with_no_ref_a_checkout_is_its_files_and_the_rest_their_head(repository):
    assert read(repository).files["lib/a.c"] == b"uncommitted"
    assert read(f"{repository}.git").files == read(f"file://{repository}").files == SECOND


def test_paths_are_relative_to_a_folder_in_a_checkout(repository):
    assert read(repository / "lib", rev="v1", exclude=["same.c"]).files == {"a.c": b"one\n"}


def test_links_and_submodules_are_reported(repository):
    (repository / "link").symlink_to("empty")
    git(repository, "add", "link")
    git(repository, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/sub")
    commit(repository, {"odd\nname": "x"})
    found = read(repository, rev="HEAD")
    assert found.files["odd%0Aname"] == b"x"
    assert ("link" in found.skipped["link"], "submodule" in found.skipped["vendor/sub/"]) == (True, True)


def test_a_missing_object_is_an_error(repository):
    name = git(repository, "rev-parse", "HEAD:lib/a.c")
    (repository / ".git/objects" / name[:2] / name[2:]).unlink()
    with pytest.raises(InputError, match=r"lib/a\.c"):
        read(repository, rev="HEAD")


def test_git_may_be_set_to_distrust_bare_repositories(repository, tmp_path, monkeypatch):
    write_tree(tmp_path, {"config": "[safe]\nbareRepository = explicit\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    for location in (f"{repository}.git", f"file://{repository}.git"):
        assert read(location).files == SECOND
        assert ref_state(location, "main", Settings())


def test_another_owners_repository_is_refused_with_the_remedy(repository, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for location in (repository, f"{repository}.git"):
        with pytest.raises(InputError, match=r"git config --global --add safe\.directory"):
            read(location, rev="main")


def test_a_remote_with_sha256_names(tmp_path, web_server):
    git(tmp_path, "init", "-q", "--object-format=sha256", "new")
    name = commit(tmp_path / "new", FIRST)
    git(tmp_path / "new", "update-server-info")
    for url in (f"file://{tmp_path}/new", f"http://{web_server.address}/new/.git"):
        assert read(url).files == read(url, rev=name[:9]).files == FIRST
        assert name in ref_state(url, "main", Settings())


def test_a_partial_clone_needs_only_the_selected_files(repository, tmp_path):
    commit(repository, {"docs/far.md": "far"})
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--sparse", f"file://{repository}", "sparse")
    git(tmp_path / "sparse", "sparse-checkout", "set", "lib")
    assert read(tmp_path / "sparse", rev="HEAD", exclude=["docs"]).files == SECOND
    with pytest.raises(InputError, match=r"lacks the content of docs/far\.md"):
        read(tmp_path / "sparse", rev="HEAD")


def test_a_linked_worktree_obeys_its_repositorys_exclusions(repository, tmp_path):
    git(repository, "worktree", "add", "-q", "../linked")
    write_tree(tmp_path, {"fork/.git/info/exclude": "/lib/notes\n", "linked/lib/notes": "mine"})
    assert read(tmp_path / "linked").files == SECOND
    assert "info/exclude" in read(tmp_path / "linked/lib").skipped["notes"]


def test_an_lfs_pointer_is_remarked_on():
    warnings = load_document("big.inc", b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n").caveats
    assert ["big.inc is only a Git LFS pointer" in warning for warning in warnings] == [True]


def test_a_ref_needs_a_repository(tmp_path):
    write_tree(tmp_path, {"a.c": ""})
    for location in (tmp_path, tmp_path / "a.c"):
        with pytest.raises(InputError, match="not a git repository"):
            read(location, rev="main")


def test_neither_a_ref_nor_a_url_acts_as_an_option(repository, tmp_path):
    marker = tmp_path / "ran"
    for rev in (f"--upload-pack=touch {marker}", f"--output={marker}", "-h", "main:lib", "+main", "a\nb"):
        with pytest.raises(InputError, match="is not a git ref"):
            read(f"file://{repository}", rev=rev)
    for url in (f"ext::touch {marker}", "fd::7", "ssh://-V/x", "ssh://%2DV/x", "-V@x:y"):
        with pytest.raises(InputError, match="is not a git URL"):
            read(url)
    assert not marker.exists()


def test_a_checkouts_configuration_runs_nothing(repository, tmp_path):
    git(repository, "config", "core.fsmonitor", f"touch {tmp_path / 'ran'}")
    assert "lib/a.c" in read(repository).files
    assert not (tmp_path / "ran").exists()


def test_over_http_redirects_are_refused_and_credentials_stay_secret(repository, web_server):
    assert read(f"http://{web_server.address}/fork.git", rev="v1").files == FIRST
    web_server.asked.clear()
    with pytest.raises(InputError, match="redirect"):
        read(f"http://{web_server.address}/moved/fork.git")
    assert all(path.startswith("/moved/") for path in web_server.asked)
    for credentials, query in (("me:s3cret@", ""), ("s3cret@", ""), ("", "?token=s3cret")):
        with pytest.raises(InputError, match="cannot fetch") as refusal:
            read(f"http://{credentials}{web_server.address}/shut/fork.git{query}")
        assert "s3cret" not in str(refusal.value)


def test_the_state_of_a_ref_changes_only_when_it_moves(repository):
    for location in (str(repository), f"file://{repository}"):
        before = ref_state(location, "main", Settings())
        assert before == ref_state(location, "main", Settings()) != ""
        commit(repository, {"new.c": location})
        assert ref_state(location, "main", Settings()) != before
        assert ref_state(location, "absent", Settings()) == ""


def test_by_default_the_server_reads_nothing(repository):
    with pytest.raises(ForbiddenError):
        allowed_folder(str(repository), Settings())
    for location in (str(repository), f"file://{repository}", "https://git.example.invalid/a.git"):
        with pytest.raises(ForbiddenError):
            allowed_git(location, Settings())


def test_no_way_leads_out_of_a_root(repository, tmp_path):
    root = write_tree(tmp_path / "root", {"tree/a.c": "", "pointer/.git": f"gitdir: {repository}/.git"})
    write_tree(tmp_path / "root-two", {"a.c": ""})
    (root / "link").symlink_to(repository)
    settings = Settings(ingest_roots=(str(root),))
    assert allowed_folder(f"{root}/pointer/../tree", settings) == str(root / "tree")
    for folder in (f"{root}/../fork", f"{root}/link", f"{root}-two", f"{tmp_path}/absent"):
        with pytest.raises(ForbiddenError):
            allowed_folder(folder, settings)
    with pytest.raises(ForbiddenError):
        allowed_git(f"{root}/pointer", settings)
    with pytest.raises(ForbiddenError):
        allowed_git(f"{repository}/lib", Settings(ingest_roots=(f"{repository}/lib",)))
    assert allowed_git(f"file://{repository}", Settings(ingest_roots=(str(tmp_path),))) == str(repository)


def test_a_repository_under_a_root_cannot_borrow_objects_from_outside(repository, tmp_path):
    root = tmp_path / 'ro"öt'
    root.mkdir()
    git(root, "clone", "-q", "--shared", str(repository), "shared")
    git(root, "clone", "-q", "--shared", "--bare", "shared", "twice.git")
    git(root, "clone", "-q", str(repository), "own")
    git(root, "clone", "-q", "--shared", "own", "inside")
    git(root, "init", "-q", "linked")
    git(repository, "repack", "-qa")
    for pack in (repository / ".git/objects/pack").iterdir():
        (root / "linked/.git/objects/pack" / pack.name).symlink_to(pack)
    settings = Settings(ingest_roots=(str(root),))
    assert allowed_git(f"{root}/inside", settings) == f"{root}/inside"
    for name in ("shared", "twice.git", "linked"):
        with pytest.raises(ForbiddenError):
            allowed_git(f"{root}/{name}", settings)
        assert allowed_git(f"{root}/{name}", Settings(ingest_roots=(str(tmp_path),)))
    with pytest.raises(ForbiddenError):
        allowed_folder(f"{root}/twice.git", settings)


@pytest.mark.parametrize(
    ("url", "is_allowed"),
    [
        ("https://Good.invalid/a/b.git", True),
        ("https://me:to%40ken@good.invalid:8443/a", True),
        ("git@good.invalid:a/b.git", True),
        ("ssh://git@ported.invalid:2222/a", True),
        ("ssh://git@ported.invalid:22/a", False),
        ("https://good.invalid.bad.invalid/a", False),
        ("https://good.invalid@bad.invalid/a", False),
        ("https://bad.invalid#@good.invalid/a", False),
        ("https://bad.invalid\\@good.invalid/a", False),
        ("ssh://bad.invalid%2F@good.invalid/a", False),
        ("ssh://good.invalid/a@[bad.invalid]/b", False),
        ("ftp://good.invalid/a", False),
        ("ext::good.invalid", False),
    ],
)
def test_only_listed_hosts_pass_the_policy(url, is_allowed):
    settings = Settings(git_hosts=("good.invalid", "ported.invalid:2222"))
    if is_allowed:
        assert allowed_git(url, settings) == url
    else:
        with pytest.raises(ForbiddenError):
            allowed_git(url, settings)
