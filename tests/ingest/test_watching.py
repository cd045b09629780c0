"""A watched source always equals a fresh ingest of its folder."""

import errno
import os
import random
import shutil
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
import pytest
from inotify_simple import INotify

from refscope.errors import ConflictError
from refscope.features.search import find
from refscope.index.catalog import read_catalog
from refscope.index.manifest import SegmentInfo, StoredFile
from refscope.index.reader import IndexReader
from refscope.ingest.compaction import share_of_a_save
from refscope.ingest.service import IngestService, ingest_path, require_done
from refscope.inputs import disk, events, folders, watching
from refscope.inputs.documents import load_document
from refscope.inputs.opening import InputOptions, open_input
from refscope.links.opcodes.sides import Crossings
from refscope.model import Document, TreeOptions
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.ingest.harness import cpp_files, embedded_only, leftovers, resolved, segment_count, write_tree
from tests.support.checkouts import commit_all, git

FOLDERS = ("", "lib/", "lib/deep/", "include/", "build/", "lib/gen/")
NAMES = ("a.cpp", "b.cpp", "c.cpp", "a.h", "b.h", "ops.def", "x.o", "notes.txt")
RULES = ("build/", "*.o", "gen/", "!x.o", "b.*", "/lib/deep", "!a.cpp")


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(events, "_IDLE_SECONDS", 0.01)
    monkeypatch.setattr(events, "_POLL_SECONDS", 0.02)
    monkeypatch.setattr(events, "_BURST_SECONDS", (0.005, 5))
    for module in (disk, folders):
        monkeypatch.setattr(module, "SETTLING_SECONDS", 0.02)


class Watch:
    def __init__(self, service, tree, options=TreeOptions(), **more):  # noqa: B008
        self.service, self.tree, self.options, self.warnings = service, tree, options, []
        self.folder = watching.WatchedFolder(str(tree), options, service.settings, self.warnings.append, **more)
        self.send(self.folder.whole())

    def send(self, given):
        return require_done(self.service.ingest_opened([given], "main")[0])

    def catch_up(self):
        """The events of all that was done before are queued by now."""
        return [self.send(given) for given in iter(self.folder.changes, None)]

    def check(self, *story):
        self.catch_up()
        options, store = InputOptions(exclude=self.options.exclude), self.service.store
        with open_input(str(self.tree), options, Settings()) as fresh:
            documents = (load_document(file.path, file.read()) for file in fresh.files)
            expected = {each.path: each.digest for each in documents if isinstance(each, Document)}
        assert {file.path: file.digest for file in IndexReader(store).source("main").files()} == expected, story
        origin = read_catalog(store).sources["main"].origin
        assert (origin.revision, origin.modified) == (fresh.origin.revision, fresh.origin.modified), story


@pytest.fixture
def watch(service):
    with ExitStack() as stack:

        def start(tree, *arguments, service=service, **more):
            started = Watch(service, tree, *arguments, **more)
            stack.callback(started.folder.close)
            return started

        yield start


def code(chance, name):
    if name.endswith(".def"):
        return f"OP(op{chance.randrange(3)})\n"
    includes = "".join(
        f'#include "{each}"\n' for each in chance.sample(["a.h", "b.h", "deep/a.h"], chance.randrange(3))
    )
    if name.endswith(".h"):
        space, comment = chance.choice(["x", "y"]), "// moved\n" * chance.randrange(3)
        return f"{comment}{includes}namespace {space} {{ struct Box {{ int size(); }}; }}\nusing namespace {space};\n"
    ops = '#define OP(N) int N;\n#include "ops.def"\n' * chance.randrange(2)
    return f"{includes}{ops}int use{chance.randrange(9)}(Box b) {{ return b.size() + op1; }}\n"


def act(chance, tree):
    """Does one thing that a user might, and says what. It may find nothing to do it to."""
    name = chance.choice(NAMES)
    path, other = (tree / chance.choice(FOLDERS) / name for _ in range(2))
    folder, target = (tree / each for each in chance.sample(FOLDERS[1:], 2))
    existing = chance.choice(sorted(p for p in tree.rglob("*.*") if ".git" not in p.parts and p.name[0] != "."))
    existing = path if existing.name == "keep.txt" else existing
    path.parent.mkdir(parents=True, exist_ok=True)

    def save_by_renaming():
        (draft := existing.with_name(".draft")).write_text(code(chance, existing.name))
        draft.replace(existing)

    def swap_folders():
        folder.rename(aside := tree.with_name(f"aside{chance.random()}"))
        target.rename(folder)
        aside.rename(target)

    def link():
        existing.unlink()
        existing.symlink_to(tree / "keep.txt")
        if chance.randrange(2):
            existing.unlink()

    def switch():
        commit_all(tree)
        git(
            tree,
            "checkout",
            "-qf",
            "--detach",
            chance.choice(git(tree, "rev-list", "--reflog", "--topo-order").split()),
        )

    actions = {
        "create": lambda: path.is_symlink() or path.write_text(code(chance, name)),
        "edit": lambda: existing.is_symlink() or existing.write_text(code(chance, existing.name)),
        "save by renaming": save_by_renaming,
        "make binary": lambda: existing.is_symlink() or existing.write_bytes(bytes(range(256))),
        "delete": existing.unlink,
        "rename": lambda: existing.replace(other),
        "rename folder": lambda: folder.rename(target),
        "swap folders": swap_folders,
        "delete folder": lambda: shutil.rmtree(folder),
        "link": link,
        "new link": lambda: path.symlink_to(tree / "keep.txt"),
        "odd name": lambda: (path.parent / chance.choice(["a\n.cpp", "a%0A.cpp"])).write_text(code(chance, name)),
        "ignore": lambda: (path.parent / ".gitignore").write_text("\n".join(chance.sample(RULES, chance.randrange(3)))),
        "exclude": lambda: (tree / ".git/info/exclude").write_text(chance.choice(RULES)),
        "track": lambda: git(tree, "add", "-f", "."),
        "untrack": lambda: git(tree, "rm", "-qrf", "--cached", "--ignore-unmatch", existing),
        "commit": lambda: commit_all(tree),
        "switch": switch,
    }
    what = chance.choice([*actions, *["create", "edit", "save by renaming"] * 3])
    with suppress(OSError):
        actions[what]()
    return what


@embedded_only
@pytest.mark.parametrize("seed", range(int(os.environ.get("WATCH_SEEDS", 2))))
def test_any_series_of_changes_ends_as_a_fresh_ingest_would(seed, watch, store, settings, tmp_path):
    chance = random.Random(seed)
    files = {folder + name: code(chance, name) for folder in FOLDERS for name in chance.sample(NAMES, 3)}
    tree = write_tree(tmp_path / "main", files | {"keep.txt": "kept\n", ".gitignore": "build/\n"})
    commit_all(tree)
    # A process of its own keeps its parsed headers, whatever the fresh ingests do here.
    service, story = IngestService(store, Settings(store=settings.store), processes=1), []
    with service.kept_warm():
        watched = watch(tree, TreeOptions(exclude=("include/notes.txt",)), service=service, poll=seed % 4 == 1)
        processes = set(psutil.Process().children())
        for step in range(1, 13):
            story.append([act(chance, tree) for _ in range(chance.choice([1, 1, 1, 4]))])
            watched.check(story)
            if step % 4 == 0:
                with closing(open_store(Settings(store=str(tmp_path / f"fresh{step}")))) as fresh:
                    ingest_path(fresh, tree, options=InputOptions(exclude=watched.options.exclude))
                    assert resolved(store, "main") == resolved(fresh, "main"), story
        assert set(psutil.Process().children()) == processes
    assert not leftovers(store)


def test_a_save_resolves_with_the_headers_as_they_now_are(watch, store, tmp_path):
    def meaning():
        return {row[3].qualified_name for row in resolved(store, "main")["a.cpp"]} & {"Old::size", "New::size"}

    user = '#include "a.h"\nint f(Box b) { return b.size(); }\n'
    tree = write_tree(tmp_path / "main", {"a.h": "struct Old { int size(); };\nusing Box = Old;\n", "a.cpp": user})
    watched = watch(tree)
    for header, expected in (("Old", "Old::size"), ("New", "New::size"), ("Old", "Old::size")):
        (tree / "a.h").write_text(f"struct {header} {{ int size(); }};\nusing Box = {header};\n")
        (tree / "a.cpp").write_text(user := user + "\n")
        watched.check()
        assert meaning() == {expected}


@embedded_only
def test_a_save_joins_only_the_helpers_that_it_bears_on(watch, store, tmp_path, monkeypatch):
    def save(path, text):
        """What is built afterwards, and the names that were joined."""
        decoded.clear()
        (tree / path).write_text(text) if text else (tree / path).unlink()
        watched.catch_up()
        return {match.symbol for hit in find(IndexReader(store), "builds:*") for match in hit.matches}, set(decoded)

    decoded, sides = [], Crossings.sides
    monkeypatch.setattr(Crossings, "sides", lambda self, name: decoded.append(name) or sides(self, name))
    base, middle = "struct Base { virtual int pick(); };\n", '#include "base.h"\nstruct Mid : Base { int pick(); };\n'
    files = {
        "base.h": base + "void emit(int Op);\n",
        "mid.h": middle,
        "far.cpp": '#include "mid.h"\nint Mid::pick() { return T::FAR; }\n',
        "emit.cpp": '#include "base.h"\nvoid emit(int Op) { B.buildInstr(Op); }\n',
        "pick.cpp": '#include "base.h"\nvoid f(Base *X) { B.buildInstr(X->pick()); }\n',
        "user.cpp": (user := '#include "base.h"\nvoid g() { emit(T::ADD); }\n'),
    }
    watched = watch(tree := write_tree(tmp_path / "main", files))
    assert save("other.cpp", "int other;\n") == ({"FAR", "ADD"}, set())
    assert save("user.cpp", user.replace("ADD", "SUB")) == ({"FAR", "SUB"}, {"emit"})
    assert save("new.cpp", user) == ({"FAR", "SUB", "ADD"}, {"emit"})
    assert save("user.cpp", None) == ({"FAR", "ADD"}, {"emit"})
    assert save("mid.h", middle.replace(" : Base", "")) == ({"ADD"}, {"pick"})
    assert save("mid.h", middle)[0] == {"FAR", "ADD"}
    assert save("base.h", base + "void emit(int Op, int Other);\n")[0] == {"FAR"}


def watch_count():
    descriptors = (Path("/proc/self/fdinfo", name) for name in os.listdir("/proc/self/fdinfo"))
    return sum(each.read_text().count("inotify wd:") for each in descriptors if each.exists())


@embedded_only
def test_what_is_ignored_costs_no_watch_and_no_job(watch, tmp_path):
    files = {".gitignore": "/build\n*.o\n", "lib/a.cpp": "int a;\n"} | {f"build/{n}/b.cpp": "" for n in range(20)}
    watched = watch(tree := write_tree(tmp_path / "main", files))
    for path in ("build/1/b.cpp", "build/new.cpp", "lib/a.o"):
        (tree / path).write_text("int b;\n")
    assert (watched.catch_up(), watch_count()) == ([], 2)
    (tree / ".gitignore").write_text("lib\n")
    watched.check()
    assert watch_count() == 22


@embedded_only
def test_many_saves_leave_few_jobs_and_segments(watch, service, store, tmp_path, monkeypatch):
    watched = watch(tree := write_tree(tmp_path / "main", {f"{n}.txt": "text\n" for n in range(20)}))
    first = segment_count(store, "main")
    for number in range(20):
        (tree / f"{number}.txt").write_text("other\n")
        watched.catch_up()
        assert segment_count(store, "main") <= first + 12
    monkeypatch.setattr(watching, "_QUIET_SECONDS", 0)
    watched.check()
    assert (segment_count(store, "main") <= first, len(service.jobs()), leftovers(store)) == (True, 6, set())
    published = read_catalog(store).sources["main"]
    (tree / "1.txt").touch()
    watched.check()
    assert read_catalog(store).sources["main"] == published


def test_a_save_compacts_only_a_little_until_too_much_is_put_off():
    def moved(sizes, saved):
        files = [
            StoredFile("", b"", SegmentInfo(str(n), 1, size, 1), 0, "cpp", False, size, 1, 0)
            for n, size in enumerate(sizes)
        ]
        return [file.size for file in share_of_a_save(files, saved)]

    assert moved([900_000, 1, 2, 3, 4], 10) == [1, 2, 3, 4]
    assert moved([900_000, 1, 2, 3], 10) == moved([1, 2, 3, 4], 900_000) == []
    assert moved([900_000] * 48, 10) == [900_000] * 48


@embedded_only
def test_it_recovers_when_the_kernels_queue_overflows(watch, tmp_path):
    watched = watch(tree := write_tree(tmp_path / "main", cpp_files("v", 2) | {"a": "a", "b": "b"}))
    for number in range(min(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()), 100_000) + 1):
        os.utime(f"{tree}/{'ab'[number % 2]}")
    (tree / "lib/part0000.cpp").write_text("int lost;\n")
    write_tree(tree / "new", {"a.cpp": "int a;\n"})
    watched.check()
    (tree / "new/a.cpp").write_text("int b;\n")
    watched.check()


@embedded_only
def test_out_of_watches_it_says_so_and_polls(watch, tmp_path, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    watched = watch(tree := write_tree(tmp_path / "main", cpp_files("v", 2)))
    monkeypatch.setattr(INotify, "add_watch", refuse)
    for text in ("int a;\n", "int b;\n"):
        write_tree(tree / "new", {"a.cpp": text})
        watched.check()
    assert (["max_user_watches" in warning for warning in watched.warnings], watch_count()) == ([True], 0)


@embedded_only
def test_the_folder_may_be_replaced(watch, tmp_path):
    watched = watch(tree := write_tree(tmp_path / "main", cpp_files("v", 2)))
    write_tree(tree, {"a.cpp": "int a;\n"})
    watched.check()
    (tree / "b.cpp").write_text("int b;\n")
    watched.check()
    tree.rename(tmp_path / "old")
    write_tree(tree, {"c.cpp": "int c;\n"})
    watched.check()


@embedded_only
def test_an_update_is_refused_once_something_else_has_changed_the_source(watch, service, tmp_path):
    watched = watch(tree := write_tree(tmp_path / "main", cpp_files("v", 3)))
    service.reindex("main")
    (tree / "lib/part0000.cpp").unlink()
    watched.check()
    service.remove_files("main", ["lib/part0001.cpp"])
    (tree / "a.cpp").write_text("int a;\n")
    with pytest.raises(ConflictError, match="something other than its watcher"):
        watched.catch_up()
