"""Which C++ files an ingest resolves, and that their symbols are always those of a fresh ingest."""

from contextlib import closing
from itertools import count
from types import SimpleNamespace

import pytest

from refscope.features.search import find
from refscope.index.reader import IndexReader
from refscope.ingest import batch, publish
from refscope.ingest.service import IngestService, ingest_path
from refscope.inputs.opening import Input, InputFile
from refscope.links.cpp import batches
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.ingest.harness import (
    cpp_files,
    embedded_only,
    eventually,
    expected_rows,
    found_rows,
    leftovers,
    listing,
    resolved,
    trapped,
    write_tree,
)
from tests.ingest.projects import Project

NODE = "include/kit/Node.h"
TREE = {
    NODE: "namespace kit {\nstruct Node {\n  int size();\n};\n}\n",
    "include/kit/Ops.def": "OP(Add)\n",
    "include/kit/Ops.h": '#include "kit/Node.h"\nenum Op {\n#define OP(N) N,\n#include "Ops.def"\n};\n',
    "lib/alone.cpp": "int alone() { return 0; }\n",
    "lib/empty.h": "",
    "lib/size.cpp": '#include "kit/Node.h"\nint size(kit::Node &n) { return n.size(); }',
    "lib/walk.cpp": '#include "kit/Ops.h"\nint walk(kit::Node &n) { return n.walk(Add); }\n',
}
WITH_WALK = TREE | {NODE: TREE[NODE].replace("int size();", "int size();\n  int walk(int);")}


@pytest.fixture
def fresh(tmp_path):
    """What `ask` says of these files in a store of their own."""
    numbers = count()

    def symbols(files, ask=resolved):
        with closing(open_store(Settings(store=str(tmp_path / f"fresh-{next(numbers)}")))) as store:
            ingest_path(store, write_tree(tmp_path / "fresh", files))
            return ask(store, "fresh")

    return symbols


@pytest.fixture
def ingest(store, tmp_path):
    """A small tree makes one segment."""
    return lambda files, source="main": ingest_path(store, write_tree(tmp_path / source, files))


def names(store, path, source="main"):
    return {row[3].qualified_name for row in resolved(store, source)[path] if row[2] == "reference" and row[3].kind}


def answers(store, source):
    reader = IndexReader(store, Settings(cursor_seconds=0.001))
    queries = ["symbol:kit::*", "symbol:Node::size", "walk resolved:no", "derives:Node", "overrides:Node::next"]
    hits = [[(hit.path, hit.line, hit.matches) for hit in find(reader, f"{text} source:{source}")] for text in queries]
    return resolved(store, source), hits


def layers(store, source="main"):
    return [table.layers for table in IndexReader(store).source(source).resolution.tables.values()]


def loose(folder, files):
    write_tree(folder, files)
    return Input("files", "main", [InputFile(path, len(files[path]), str(folder / path), None, None) for path in files])


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_symbols_are_those_of_a_fresh_ingest(service, store, tmp_path, fresh, seed):
    project, latest, kinds = Project(seed), {}, set()
    for step in range(12):
        for _ in range(1 + step % 3):
            project.edit()
        source, files = "branch" if step % 4 == 2 else "main", project.files()
        (job,) = service.ingest([str(write_tree(tmp_path / source, files))])
        assert (job.state, job.warnings) == ("done", [])
        latest[source] = fresh(files, answers)
        assert {name: answers(store, name) for name in latest} == latest
        kinds |= {row[3].kind for rows in latest[source][0].values() for row in rows if row[2] == "reference"}
    assert {"method", "type", "enumerator", ""} <= kinds
    assert not leftovers(store)


@embedded_only
@pytest.mark.parametrize(
    ("edits", "count"),
    [
        ({}, 0),
        ({"lib/size.cpp": TREE["lib/size.cpp"] + "\nint more;"}, 1),
        ({NODE: "// A node.\n" + TREE[NODE]}, 1),
        ({NODE: WITH_WALK[NODE]}, 5),
        ({"include/kit/Ops.def": "OP(Sub)\n"}, 3),
        ({"include/kit/Ops.def": "// All of them.\n\n" + TREE["include/kit/Ops.def"]}, 1),
        ({"lib/kit/Ops.h": "int Add;\n"}, 2),
    ],
)
def test_only_files_that_can_see_an_edit_are_resolved_again(ingest, store, fresh, edits, count):
    padding = cpp_files("v")
    assert ingest(TREE | padding).progress.files_linked == len(TREE | padding)
    assert ingest(TREE | padding | edits).progress.files_linked == count
    assert resolved(store, "main") == fresh(TREE | padding | edits)


def test_a_branch_shares_layers_stores_only_what_differs_and_outlives_its_base(ingest, service, store, fresh):
    ingest(TREE)
    assert ingest(TREE, "twin").progress.files_linked == 0
    reader = IndexReader(store)
    assert reader.source("twin").manifest.derived == reader.source("main").manifest.derived

    ingest(WITH_WALK, "branch")
    ((base,),), snapshot = layers(store), reader.source("branch")
    index, _ = snapshot.place("lib/walk.cpp")
    (new,) = (layer for layer in snapshot.resolution.layers(index) if layer.owner != base)
    assert [snapshot.segments[index].paths[number] for number in new.files.nonzero()[0].tolist()] == ["lib/walk.cpp"]
    assert "kit::Node::walk" in names(store, "lib/walk.cpp", "branch") - names(store, "lib/walk.cpp")
    assert ingest(WITH_WALK, "twin").progress.files_linked == 0

    service.remove("main")
    service.remove("twin")
    assert resolved(store, "branch") == fresh(WITH_WALK)
    assert not leftovers(store)
    service.remove("branch")
    assert not store.owners()


@embedded_only
def test_layers_do_not_pile_up(ingest, store, fresh):
    files = cpp_files("v") | {f"use{n}.cpp": f'#include "{n}.h"\nint x = value{n};\n' for n in range(9)}
    ingest(files)
    for number in range(9):
        files[f"{number}.h"] = f"int value{number};\n"
        ingest(files)
        assert max(map(len, layers(store))) <= 4
    assert resolved(store, "main") == fresh(files)
    assert not leftovers(store)


@embedded_only
def test_a_loose_header_changes_the_stored_files_that_include_it(ingest, service, store, tmp_path, fresh):
    ingest(TREE)
    service.ingest_opened([loose(tmp_path / "loose", {NODE: WITH_WALK[NODE]})])
    service.ingest_opened([listing("lib/pasted.cpp", {7: "n.size();"})], "main")
    assert resolved(store, "main") == fresh(WITH_WALK)


@embedded_only
def test_files_that_arrive_while_a_job_resolves_are_seen(ingest, service, store, tmp_path, fresh, monkeypatch):
    ingest({path: text for path, text in TREE.items() if path != "lib/walk.cpp"})
    finish, calls = publish.finish, count()

    def interrupted(*arguments):
        if next(calls) == 1:
            service.ingest_opened([loose(tmp_path / "header", {NODE: WITH_WALK[NODE]})])
        finish(*arguments)

    monkeypatch.setattr("refscope.ingest.driver.finish", interrupted)
    service.ingest_opened([loose(tmp_path / "source", {"lib/walk.cpp": TREE["lib/walk.cpp"]})])
    assert "kit::Node::walk" in names(store, "lib/walk.cpp")
    assert resolved(store, "main") == fresh(WITH_WALK)
    assert not leftovers(store)


@embedded_only
def test_files_from_before_symbols_are_reported_until_a_reindex(ingest, service, store, tmp_path, fresh, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(batch, "ANALYSER_VERSION", 1)
        ingest(TREE | cpp_files("v"))
    (job,) = service.ingest_opened([loose(tmp_path / "loose", {NODE: WITH_WALK[NODE]})])
    (warning,) = job.warnings
    assert ("18 of the C++ files" in warning, "refscope reindex" in warning) == (True, True)
    assert resolved(store, "main").keys() == {NODE}
    assert service.reindex("main").warnings == []
    assert resolved(store, "main") == fresh(WITH_WALK | cpp_files("v"))


@embedded_only
def test_a_file_on_which_the_resolver_raises_is_reported_and_tried_again(ingest, store, fresh, monkeypatch):
    read = batches._Session._parsable_text
    with monkeypatch.context() as patch:
        # The resolver may be compiled, so the fault goes into what it calls.
        patch.setattr(
            batches._Session, "_parsable_text", lambda self, path: 1 / 0 if "size" in path else read(self, path)
        )
        for _ in range(2):
            (warning,) = ingest(TREE).warnings
            assert (warning.startswith("lib/size.cpp "), "ZeroDivisionError" in warning) == (True, True)
    assert resolved(store, "main") == {path: rows for path, rows in fresh(TREE).items() if path != "lib/size.cpp"}
    assert ingest(TREE).progress.files_linked == 1
    assert resolved(store, "main") == fresh(TREE)


@embedded_only
def test_a_file_that_kills_the_resolver_stays_searchable_by_name(store, settings, tmp_path, traps):
    files = trapped(cpp_files("v", 4), "RESOLVING_KILL")
    (job,) = IngestService(store, settings, processes=2).ingest([str(write_tree(tmp_path / "main", files))])
    (warning,) = job.warnings
    assert (job.state, warning.startswith("lib/part0002.cpp "), "signal 9" in warning) == ("done", True, True), warning
    assert files.keys() - resolved(store, "main").keys() == {"lib/part0002.cpp"}
    assert found_rows(store, "main") == expected_rows(files)
    assert not leftovers(store)


@embedded_only
def test_a_process_keeps_one_resolver_for_all_batches_and_then_frees_it(service, store, tmp_path, monkeypatch):
    made, resolver = [], batches.Resolver
    monkeypatch.setattr(batches, "Resolver", lambda *arguments: made.append(1) or resolver(*arguments))
    monkeypatch.setattr(batches, "_IDLE_SECONDS", 2)
    service.ingest([str(write_tree(tmp_path / "main", cpp_files("v")))])
    assert (len(layers(store)) > 1, len(made)) == (True, 1)
    eventually(lambda: not batches._idle)


@embedded_only
def test_a_resolver_that_is_full_forgets_headers_and_no_symbol_changes(ingest, store, fresh, monkeypatch):
    expected, emptied, resolver = fresh(TREE), [], batches.Resolver

    def always_full(*arguments):
        real = resolver(*arguments)
        return SimpleNamespace(resolve=real.resolve, make_room=lambda: emptied.append(real.make_room(0)))

    monkeypatch.setattr(batches, "Resolver", always_full)
    assert ingest(TREE).warnings == []
    assert resolved(store, "main") == expected and len(emptied) > 1


@embedded_only
def test_names_that_tablegen_generates_are_resolved_and_follow_an_edit(ingest, store, fresh):
    target = """
        class Instruction { string Namespace = "Toy"; }
        class InstrInfo;
        class Target { InstrInfo InstructionSet; }
        def ToyInstrInfo : InstrInfo;
        def Toy : Target { let InstructionSet = ToyInstrInfo; }
        def ADD : Instruction;
    """
    user = '#define GET_INSTRINFO_ENUM\n#include "ToyGenInstrInfo.inc"\nint ops[] = {llvm::Toy::ADD, llvm::Toy::SUB};\n'
    files = {"lib/Toy/Toy.td": target, "lib/Toy/Desc/Ops.cpp": user} | cpp_files("v")
    ingest(files)
    assert {"llvm::Toy::ADD", "llvm::Toy::SUB"} & names(store, "lib/Toy/Desc/Ops.cpp") == {"llvm::Toy::ADD"}
    files["lib/Toy/Toy.td"] += "def SUB : Instruction;\n"
    assert ingest(files).progress.files_linked == 1
    assert "llvm::Toy::SUB" in names(store, "lib/Toy/Desc/Ops.cpp")
    assert resolved(store, "main") == fresh(files)
