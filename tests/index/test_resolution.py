"""What the linker and the analyser store is what is read back."""

from collections import Counter
from contextlib import closing

import msgspec
import numpy as np
import pytest

from refscope.index.analysis import DEF, NO_REFERENCES, AnalysedDocument, Analysis, Declaration
from refscope.index.arrays import COLUMN_BITS
from refscope.index.builder import build_segment
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.layer_builder import LayerFile, build_layer
from refscope.index.layers import (
    PARTS,
    SYMBOLS,
    member_pattern,
    name_pattern,
    namesake_pattern,
    symbol_of,
    unresolved_pattern,
)
from refscope.index.reader import IndexReader
from refscope.index.resolution_tables import FileResolution, build_table, read_tables, table_owners
from refscope.index.symbols import PASTED, Symbol
from refscope.index.union import Union
from refscope.matching.qualified import QualifiedName
from refscope.model import Document
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.support.corpus import generate_tree, publish, store_segment
from tests.support.symbols import file_symbols, invent_symbols, store_symbols

EVERYTHING = [name_pattern(Glob((Wild.ANY,)))]


@pytest.fixture
def store(store_location):
    with closing(open_store(Settings(store=store_location))) as opened:
        yield opened


def test_layers_give_back_the_symbols_of_the_files_that_they_answer_for(store):
    tree = generate_tree(3, 24)
    files = store_segment(store, tree)
    symbols = {f.path: invent_symbols(f.path, tree[f.path]) for f in files[2:] if f.language == "cpp"}
    live = files[:-4]
    snapshot = IndexReader(store).snapshot(publish(store, "main", live, store_symbols(store, files, symbols)))
    resolution, rows, relations, defined = snapshot.resolution, [], [], {}
    for file in (file for file in live if file.path in symbols):
        found, text = symbols[file.path], tree[file.path]

        def position(offset, file=file, text=text):
            line = snapshot.segments[0].layout.file_lines.item(file.number) + text.count(b"\n", 0, offset)
            return line << COLUMN_BITS | offset - text.rfind(b"\n", 0, offset) - 1

        rows += zip(map(position, found.starts), [found.symbols[n] for n in found.numbers], found.marks, strict=True)
        for start, number, role in zip(found.starts, found.numbers, found.roles, strict=True):
            if role == DEF and found.symbols[number].kind in ("method", "function"):
                defined[position(start), found.symbols[number].name] = found.symbols[number]
        relations += [(position(each.start), *each[3:]) for each in found.inheritance]

    def listed(found):
        meant = [found.symbols[number] for number in found.numbers]
        return Counter(zip(found.positions.tolist(), meant, found.marks.tolist(), strict=True))

    assert listed(resolution.find(EVERYTHING)[0]) == listed(resolution.named({0: None})[0]) == Counter(rows)
    methods = resolution.find([name_pattern(Glob.of("addUse"))], lambda symbol: symbol.kind == "method")[0]
    assert listed(methods) == Counter(row for row in rows if (row[1].name, row[1].kind) == ("addUse", "method"))
    some = rows[::37]
    assert resolution.at(0, np.array([row[0] for row in some]), [row[1].name for row in some]) == [
        [row[1:]] for row in some
    ]
    places = [(position, name) for position, symbol, _ in rows for name in (symbol.name, "other")]
    assert defined
    assert resolution.functions_defined(0, places) == [defined.get(place) for place in places]
    line = next(row[0] for row in rows if row[2] & PASTED) >> COLUMN_BITS
    assert listed(resolution.pasted_on(0, line)) == Counter(r for r in rows if r[2] and r[0] >> COLUMN_BITS == line)
    assert relations
    for found in (resolution.ancestors(EVERYTHING), resolution.descendants(EVERYTHING)):
        assert Counter((each.position, *each[3:]) for each in found) == Counter(relations)
    heirs = resolution.descendants([name_pattern(Glob.of("Base"))])
    assert len(heirs) == sum(relation[2].name == "Base" for relation in relations) > 0


def test_a_layer_that_two_parts_share_is_read_for_the_places_of_both(tmp_path):
    """`main` has a term for each line, so it fills many blocks, and those with no row at a place are skipped."""
    count = 1500
    text = b"main\n" * count

    def layer_file(number):
        symbols = (Symbol("main", f"n{number}_{line:04}::main", "function") for line in range(count))
        rows = [(symbol, 5 * line, 5 * line + 4, DEF, 0) for line, symbol in enumerate(symbols)]
        return LayerFile(number, number * count, text, file_symbols(rows))

    with closing(open_store(Settings(store=str(tmp_path)))) as store:
        files, snapshots = store_segment(store, {"a.cpp": text, "b.cpp": text}), []
        store.put_blobs([*build_layer("both", map(layer_file, (0, 1))), *build_layer("newer", [layer_file(1)])])
        for source, owners in ("branch", ("both", "newer")), ("main", ("both", "both")):
            rows = {number: FileResolution(owner, bytes(8), bytes(8)) for number, owner in enumerate(owners)}
            table, derived = build_table(source, files[0].segment.id, 2, rows)
            store.put_blobs([table])
            snapshots.append(publish(store, source, files, derived))
        resolution = Union(IndexReader(store), snapshots).resolution
        assert [table.layers for table in resolution.tables.values()] == [["both", "newer"], ["both"]]
        places = {0: np.array([700 << COLUMN_BITS]), 1: np.array([count + 800 << COLUMN_BITS])}
        for order in (0, 1), (1, 0):
            found = resolution.named({index: ["main"] for index in order}, places)
            names = [[symbol.qualified_name for symbol in found[index].present()] for index in (0, 1)]
            assert names == [["n0_0700::main"], ["n1_0800::main"]]


def test_a_layer_is_read_only_for_the_scopes_and_the_unresolved_names_that_it_has(store):
    size, unknown = Symbol("size", "size_t::A::size", "method", "a.cpp"), Symbol("grow", "B::grow", "")
    files = store_segment(store, {"a.cpp": b"size grow\n"})
    given = {"a.cpp": file_symbols([(size, 0, 4, DEF, 0), (unknown, 5, 9, DEF, 0)])}
    reader = IndexReader(store)
    reader.expect_many_searches()
    resolution = reader.snapshot(publish(store, "main", files, store_symbols(store, files, given))).resolution

    def scoped(scope):
        return name_pattern(Glob.of("size"), scope=scope)

    for pattern in scoped(None), scoped(Glob.of("A")), scoped(Glob((Wild.ONE,))), namesake_pattern(size):
        assert resolution.find([pattern])[0].present() == [size]
    assert resolution.find([unresolved_pattern("grow")])[0].present() == [unknown]
    for pattern in scoped(Glob.of("B")), scoped(Glob.of("size_t")), unresolved_pattern("size"):
        assert resolution.search([pattern]).possible == []


def test_the_filter_passes_each_symbol_by_every_end_of_its_name(store):
    spellings = {
        "A": ["A", "A::A", "n::A::A", "n::A::~A", "A::B::A", "BA::A"],
        "operator": ["operators::operator==", "n::A::operator()", "A::operator bool"],
        "x": ["f::operator()::x", "T<n::U>::x", "x::xx::x", "größe::x"],
    }
    symbols = [Symbol(name, qualified, "method") for name, some in spellings.items() for qualified in some]
    reader = IndexReader(store)
    reader.expect_many_searches()
    # A layer for each, so that no symbol passes by another's topic.
    for number, symbol in enumerate(symbols):
        store.put_blobs(build_layer(f"l{number}", [LayerFile(0, 0, b"x\n", file_symbols([(symbol, 0, 1, DEF, 0)]))]))
        parts = ["", *symbol.qualified_name.split("::")]
        ends = [QualifiedName(Glob.of("::".join(parts[first:])), False) for first in range(len(parts))]
        assert all(end.matches(symbol) for end in ends)
        member = member_pattern(Glob.of(symbol.name), False, {symbol.qualified_name.rpartition("::")[0]})
        for pattern in namesake_pattern(symbol), member, *(end.pattern() for end in ends):
            found = reader.term_search([key := f"l{number}/{SYMBOLS}"], [pattern], PARTS[SYMBOLS]).postings(key)
            assert list(map(symbol_of, found.terms)) == [symbol], pattern.glob


@pytest.mark.parametrize("start", ["", "::"])
def test_a_wildcard_for_a_scope_needs_a_scope(start):
    value = QualifiedName(join_globs(start, Wild.ANY, "::exit"), False)
    assert [value.matches(Symbol("exit", name, "function")) for name in ("exit", "n::exit")] == [False, True]


def test_operators_destructors_and_empty_files(store):
    tree = {"a.cpp": b"a == ~A\n", "empty.cpp": b""}
    symbols = [Symbol("operator", "operators::A::operator==", "method"), Symbol("A", "A::~A", "method", "a.cpp", -1)]
    given = {"a.cpp": file_symbols([(symbols[0], 2, 4, 3, 1), (symbols[1], 6, 7, 3, 0)]), "empty.cpp": file_symbols([])}
    files = store_segment(store, tree)
    snapshot = IndexReader(store).snapshot(publish(store, "main", files, store_symbols(store, files, given)))
    assert sorted(snapshot.resolution.find(EVERYTHING)[0].present()) == sorted(symbols)
    assert symbol_of("x\t\x1f0\x1f0\x1f0", [""]) == Symbol("x", "", "")


def test_a_table_keeps_the_linkers_digests_and_names_its_layers(store):
    files = {1: FileResolution("new", b"k" * 8, b"d" * 8), 3: FileResolution("old", b"K" * 8, b"D" * 8)}
    blob, derived = build_table("table", "segment", 5, files)
    store.put_blobs([blob])
    assert derived == {"cpp/segment/table": "table", "cpp-layer/new": "new", "cpp-layer/old": "old"}
    assert table_owners(derived) == {"segment": ["table"]}
    assert read_tables(IndexReader(store).cache, ["table"])[0].files() == files


def test_a_segment_keeps_includes_and_declarations(store):
    text = b"/// Adds.\n/// Twice.\nint\nadd(int a,\n    int b);\nint x; ///< After.\nint y;"
    at = text.index
    declarations = [
        Declaration(at(b"x;"), at(b"int x"), at(b"; ///<"), at(b"///<"), at(b"\nint y")),
        Declaration(at(b"add"), at(b"int"), at(b";"), 0, at(b"\nint")),
        Declaration(at(b"y"), at(b"int y"), len(text), 0, 0),
    ]
    analyses = {
        "a.h": Analysis(NO_REFERENCES),
        "b.h": Analysis(NO_REFERENCES, declarations=declarations, includes=["<a.h>"], interface=b"digest"),
    }
    documents = [AnalysedDocument(Document(path, bytes(16), text), "cpp", each) for path, each in analyses.items()]
    built = build_segment("segment", documents, 2)
    store.put_blobs(built.blobs)
    segment = IndexReader(store).segment(built.info)
    assert [msgspec.structs.astuple(segment.includes(n)) for n in (0, 1)] == [((), b""), (("<a.h>",), b"digest")]
    found = segment.declarations(0, 99 << COLUMN_BITS)
    assert [(segment.text_between(*each[1:3]), segment.text_between(*each[3:5])) for each in found] == [
        (b"int\nadd(int a,\n    int b)", b"/// Adds.\n/// Twice."),
        (b"int x", b"///< After."),
        (b"int y;", b""),
    ]
    assert (segment.declaration(10 << COLUMN_BITS), segment.declaration(10 << COLUMN_BITS | 1)) == (found[0], None)
    older = IndexReader(store).segment(msgspec.structs.replace(built.info, id="gone", analyser_version=1))
    assert (older.includes(1).includes, older.declaration(0)) == ((), None)
