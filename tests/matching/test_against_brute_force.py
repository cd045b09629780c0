"""Generated queries give the same hits, totals, pages and facets on both stores as a scan with no index."""

import random
from collections import Counter

import pytest

from refscope.features.facets import facet
from refscope.features.search import find, search
from refscope.index.reader import IndexReader
from refscope.model import Total
from refscope.query.parser import parse
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.matching.brute_force import BruteForce
from tests.support.corpus import METHODS, OPCODES, VARIABLES, generate_tree, publish, store_segment
from tests.support.symbols import invent_symbols, store_symbols

SYMBOLS = [
    *METHODS, *VARIABLES, *OPCODES, "add*", "G_*", "*Reg", "*et*", "Src?", "gr??e", "a*U?e", "addUse|addDef", "rare_1*",
    "rare_7", "*re_2?", "Toy::*", "TargetOpcode::G_*", "llvm::TargetOpcode::COPY", "*Toy::G_ADD", "llvm.toy.*",
    "absent",
]  # fmt: skip
TEXTS = [
    '"addUse("', '"déjà vu"', '"aa"', "full:todo", "full:kelvin", 'full:"DÉJÀ"', '"are_12"', '"re_301);"', '" = y + "',
    "full:rare*7", '"😀"', "/add(Use|Def)\\(S/", "/^$/", "/;$/", "/rare_[0-9]{2}\\)/", "/(?i)todo|rare_55/", "/^bool/",
    "/(rare_33)?Local/", "/\\Aint /", "/\\s+break/", "/a+ a/", "/[^a-z]get/", "/rare_2+4/",
]  # fmt: skip
FILTERS = [
    "in:legalize*", "in:*Load", "in:visit", "in:Toy::*", "in:select???|emitStore", "in:*e*A*", "has:addImm",
    "has:rare_1*", "has:Toy::COPY", "with:addDef", "with:G_*", "under:G_ADD", "under:Toy::G_*", "builds:COPY",
    "builds:G_*", "builds:TargetOpcode::G_SUB", "path:Toy/", "path:*.h", "path:file1?.*", "path:Öl|include", "lang:cpp",
    "lang:text|llvm", "source:fork",
]  # fmt: skip
FIXED = [
    "*",
    "in:legalize*",
    "in:*Add -has:addUse",
    "builds:G_*",
    "builds:COPY -MyToy",
    "Reg case:no",
    "GRÖSSE|GRÖßE case:no",
]
RESOLVED = [
    "symbol:Base::addUse", "symbol:MyToy::getReg", "symbol:llvm::Toy::*", "symbol:MyToy::*", "symbol:Toy::add*|Dst",
    "symbol:Reg", "symbol:*::Dst", "symbol:*Toy::*et*", "symbol:G_*_ND", "symbol:mytoy::ADDIMM case:no", "symbol:größe",
    "symbol:llvm::* role:case", "addUse -symbol:Toy::addUse", "symbol:Toy::Reg symbol:addImm", "symbol:absent::addUse",
    "* kind:field", "* resolved:no", "* -resolved:yes path:*.h", "Reg kind:local|method role:use", "Reg -kind:local",
    "call:add* resolved:no", "def:* kind:method", "def:Base::*", "def:llvm::Toy::lower*", "call:get* kind:function",
    'Dst resolved:yes "="', "in:llvm::Base::*", "addUse in:other::Toy::*Load", "Reg -in:llvm::*", "in:llvm::My*Add",
    "derives:Base", "derives:llvm::Toy", "derives:other::Toy", "overrides:Base::*", "overrides:Toy::emit* in:*Add",
    "G_ADD_ND role:case", "G_ADD*", "addUse has:G_SUB_ND", "symbol:Base::* kind:field source:fork",
]  # fmt: skip


def symbols_of(path, text):
    """Some C++ files stay unlinked."""
    return invent_symbols(path, text) if path.endswith((".cpp", ".h")) and len(text) % 7 else None


def publish_linked(store, source, stored, replaced=()):
    """`replaced` are files of the same segments that the source no longer has. Their symbols stay in the layers."""
    derived = {}
    for segment in {file.segment for file in stored}:
        files = [file for file in (*stored, *replaced) if file.segment == segment]
        symbols = {file.path: symbols_of(file.path, IndexReader(store).document(file).content) for file in files}
        derived |= store_symbols(store, files, {path: found for path, found in symbols.items() if found})
    publish(store, source, stored, derived)


def generated_queries(count):
    rng = random.Random(2026)
    for _ in range(count):
        terms = []
        if has_symbol := rng.random() < 0.7:
            terms.append(rng.choice(["", "", "", "", "call:", "def:"]) + rng.choice(SYMBOLS))
        else:
            terms.append(rng.choice(TEXTS))
        if has_symbol and ":" not in terms[0] and rng.random() < 0.3:
            terms.append(rng.choice(["", "-"]) + "role:" + rng.choice(["call", "case", "write|def", "use"]))
        if rng.random() < 0.3:
            terms.append(rng.choice(["", "-", "-call:"]) + rng.choice(SYMBOLS))
        if rng.random() < 0.15:
            terms.append(rng.choice(["", "-"]) + rng.choice(TEXTS))
        terms += [rng.choice(["", "", "-"]) + term for term in rng.sample(FILTERS, rng.randrange(3))]
        yield " ".join(terms + ["case:no"] * (rng.random() < 0.15))


@pytest.fixture(scope="module")
def trees():
    base, other = generate_tree(1, 70), generate_tree(2, 70)
    changed = dict(zip(sorted(base)[::7], (other[path] for path in sorted(other)), strict=False))
    kept = {path: text for number, (path, text) in enumerate(base.items()) if number % 11}
    return base, kept | changed, changed


@pytest.fixture(scope="module")
def brute_force(trees):
    return BruteForce({"base": trees[0], "fork": trees[1]}, symbols_of)


@pytest.fixture(scope="module")
def readers(trees, tmp_path_factory, new_search_url):
    base, fork, changed = trees
    paths, found = sorted(base), []
    for location in (str(tmp_path_factory.mktemp("store")), new_search_url()):
        store = open_store(Settings(store=location))
        batches = paths[:4], paths[4:60], paths[60:]
        stored = [file for batch in batches for file in store_segment(store, {path: base[path] for path in batch})]
        publish_linked(store, "base", stored)
        shared = [file for file in stored if file.path in fork and file.path not in changed]
        publish_linked(store, "fork", shared + store_segment(store, changed), set(stored) - set(shared))
        found.append(IndexReader(store, Settings(count_seconds=600, query_seconds=600)))
    yield found
    for reader in found:
        reader.store.close()


def comparable(hits):
    return [
        (
            h.source,
            h.path,
            h.line,
            h.text,
            h.qualified_function,
            {(m.symbol, m.start, m.end, m.role, m.qualified_symbol, m.kind) for m in h.matches},
        )
        for h in hits
    ]


def pages(reader, query, limit):
    found = [search(reader, query, limit)]
    while found[-1].next_cursor:
        found.append(search(reader, query, limit, found[-1].next_cursor))
    return found


@pytest.mark.parametrize("query", [*FIXED, *RESOLVED, *TEXTS, *generated_queries(150)])
def test_both_stores_agree_with_a_scan(readers, brute_force, query):
    scanned = brute_force.hits(parse(query))
    expected = [(*place, function and function.qualified_name, matches) for *place, function, matches in scanned]
    functions = {(source, path, function) for source, path, _, _, function, _ in scanned if function}
    total = Total(len(scanned), len(functions), len({hit[:2] for hit in scanned}), exact=True)
    limit = min(1000, len(scanned) // 3 + 1)
    for reader in readers:
        found = pages(reader, query, limit)
        assert comparable(hit for page in found for hit in page.hits) == expected
        assert {page.total for page in found} == {total}
        assert len(found) == max(1, -(-len(scanned) // limit))
    assert find(readers[0], query).count() == total


def test_a_stream_passes_ten_thousand_hits(readers, brute_force):
    expected = [hit[:3] for hit in brute_force.hits(parse("*"))]
    assert len(expected) > 10_000
    for reader in readers:
        stream = find(reader, "*")
        assert [(hit.source, hit.path, hit.line) for hit in stream] == expected
        assert stream.count().lines == len(expected)


FACET_VALUES = {
    "function": lambda hit: {hit.function} - {None},
    "path": lambda hit: {hit.path},
    "directory": lambda hit: {hit.path.rpartition("/")[0]},
    "symbol": lambda hit: {match.symbol for match in hit.matches} - {None},
    "role": lambda hit: {match.role for match in hit.matches} - {None},
    "language": lambda hit: {hit.language},
    "source": lambda hit: {hit.source},
    "builds": lambda hit: set(hit.builds),
    "under": lambda hit: set(hit.under),
    "qualified_symbol": lambda hit: {match.qualified_symbol for match in hit.matches} - {None},
    "kind": lambda hit: {match.kind for match in hit.matches} - {None},
}


@pytest.mark.parametrize("by", FACET_VALUES)
@pytest.mark.parametrize("query", ["add*|Reg", 'get* Src?|get* "("'])
def test_facets_count_the_hits(readers, query, by):
    expected = Counter(value for hit in find(readers[0], query) for value in FACET_VALUES[by](hit))
    assert expected
    for reader in readers:
        counted = facet(reader, query, by, 1000)
        assert [(v.value, v.lines) for v in counted.values] == sorted(expected.items(), key=lambda i: (-i[1], i[0]))
        assert counted.exact and not counted.truncated
