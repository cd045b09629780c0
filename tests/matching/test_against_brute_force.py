"""Generated queries give the same hits, totals, pages and facets on both stores as a scan with no index."""

import random
import re
import uuid
from collections import Counter
from functools import cache

import pytest
from msgspec.structs import replace

from refscope.features.facets import facet
from refscope.features.search import find, search
from refscope.index.layer_builder import LayerFile, build_layer
from refscope.index.reader import IndexReader
from refscope.index.resolution_tables import build_table, read_tables, table_owners
from refscope.matching.run import Run
from refscope.model import Total
from refscope.query.parser import parse
from refscope.query.planning import plan_of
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


@cache
def symbols_of(path, text):
    """Some C++ files stay unlinked."""
    return invent_symbols(path, text) if path.endswith((".cpp", ".h")) and len(text) % 7 else None


@cache
def other_symbols_of(path, text):
    return invent_symbols(path, text, "other") if symbols_of(path, text) else None


def no_symbols(path, text):
    return None


def symbols_in(source, path):
    """The branch `head` resolves some of the files that it shares in another way, and `plain` resolves none."""
    if source == "head" and len(path) % 3 == 0:
        return other_symbols_of
    return no_symbols if source == "plain" else symbols_of


def link(store, stored):
    texts = {file.path: IndexReader(store).document(file).content for file in stored}
    return store_symbols(store, stored, {p: found for p, text in texts.items() if (found := symbols_of(p, text))})


def link_again(store, stored, derived):
    """New tables for `head`, which keep the layers of the files that it resolves as the others do."""
    reader, known, entries = IndexReader(store), table_owners(derived), {}
    for info in {file.segment for file in stored if file.segment.id in known}:
        rows, layer, changed = read_tables(reader.cache, known[info.id])[0].files(), uuid.uuid4().hex, []
        for file in stored:
            if file.segment == info and file.number in rows and symbols_in("head", file.path) is other_symbols_of:
                text, line = reader.document(file).content, reader.segment(info).layout.file_lines.item(file.number)
                changed.append(LayerFile(file.number, line, text, other_symbols_of(file.path, text)))
                rows[file.number] = rows[file.number]._replace(layer=layer)
        table, more = build_table(uuid.uuid4().hex, info.id, info.files, rows)
        store.put_blobs([table, *build_layer(layer, changed)])
        entries |= more
    return entries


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
    paths, fork = sorted(base), kept | changed
    shifted = {path: b"// moved down\n" + base[path].replace(b"addImm", b"addUse", 2) for path in paths[2:30:9]}
    return {
        "base": base,
        "fix": {path: fork[path] for path in sorted(fork)[:30:2]} | shifted,
        "fork": fork,
        # It lies among the others, and shares no segment with them.
        "guest": {path: base[path] for path in paths[2:5]},
        "head": {path: base[path] for path in paths[::5]},
        "plain": {path: base[path] for path in paths[1::16]},
    }


@pytest.fixture(scope="module")
def brute_force(trees):
    return BruteForce(trees, symbols_in)


def store_sources(store, trees):
    """A source shares the files that an earlier one has stored, as after an ingest. Its others make a segment."""
    base, paths = trees["base"], sorted(trees["base"])
    batches = paths[:4], paths[4:60], paths[60:]
    stored = [file for batch in batches for file in store_segment(store, {path: base[path] for path in batch})]
    known, derived = {(file.path, base[file.path]): file for file in stored}, link(store, stored)
    for source in ("base", "fork", "fix", "head", "plain", "guest"):
        tree = trees[source]
        if new := {path: text for path, text in tree.items() if (path, text) not in known or source == "guest"}:
            stored = store_segment(store, new)
            known |= {(file.path, new[file.path]): file for file in stored}
            derived |= link(store, stored)
        files = [known[entry] for entry in tree.items()]
        own = link_again(store, files, derived) if source == "head" else {} if source == "plain" else derived
        publish(store, source, files, own)


@pytest.fixture(scope="module")
def readers(trees, tmp_path_factory, new_search_url):
    found = []
    for location in (str(tmp_path_factory.mktemp("store")), new_search_url()):
        store = open_store(Settings(store=location))
        store_sources(store, trees)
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


def pages(reader, query, limit, merge=False):
    found = [search(reader, query, limit, merge=merge)]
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
    plain = [
        (lines.source, lines.path, row)
        for lines in find(readers[0], query).plain_lines()
        for row in lines.rows.decode().split("\n")[:-1]
    ]
    hits = [hit for page in found for hit in page.hits]
    assert plain == [(hit.source, hit.path, f"{hit.line}:{hit.matches[0].start + 1}:{hit.text}") for hit in hits]


SHARED = [
    "addUse",
    "rare_7*",
    "symbol:MyToy::getReg",
    "def:Base::*",
    "Dst kind:field",
    '"aa"',
    "/^$/",
    "in:*Load",
    "absent",
]


@pytest.mark.parametrize("query", SHARED)
def test_merged_pages_hold_every_hit_once_and_no_line_twice(readers, query):
    def look(hit):
        matches = tuple(replace(match, definition=None) for match in hit.matches)
        return hit.path, hit.text, hit.qualified_function, hit.builds, hit.under, matches

    stream = find(readers[0], query)
    apart = {(hit.source, hit.path, hit.line): hit for hit in stream}
    most = Counter()
    for (_, each), times in Counter((hit.source, look(hit)) for hit in apart.values()).items():
        most[each] = max(most[each], times)
    whole = [hit for page in pages(readers[0], query, 1000, merge=True) for hit in page.hits]
    assert Counter(map(look, whole)) == most
    assert sorted(whole, key=lambda hit: (hit.path, hit.source, hit.line)) == whole
    named = [((each.source, hit.path, each.line), hit) for hit in whole for each in (hit, *hit.also)]
    assert sorted(place for place, _ in named) == sorted(apart)
    assert all(look(apart[place]) == look(hit) for place, hit in named)
    assert all(replace(hit, also=()) == apart[hit.source, hit.path, hit.line] for hit in whole)
    for reader in readers:
        found = pages(reader, query, limit := len(whole) // 7 + 1, merge=True)
        assert [hit for page in found for hit in page.hits] == whole
        assert {page.total for page in found} == {stream.count()}
        assert len(found) == max(1, -(-len(whole) // limit))


@pytest.mark.parametrize("merge", [False, True])
@pytest.mark.parametrize("query", ["rare_7*", '"rare_7"', "rare_7* -resolved:no"])
def test_pages_that_run_out_of_time_or_memory_to_spare_give_the_same_hits(readers, query, merge):
    hurried = IndexReader(readers[0].store, Settings(query_seconds=1e-9, max_query_bytes=1))
    found = pages(hurried, query, 1000, merge)
    assert len(found) > 3
    assert [hit for page in found for hit in page.hits] == search(readers[0], query, 1000, merge=merge).hits
    forgetful = IndexReader(readers[0].store, Settings(count_seconds=600, query_seconds=600, max_query_bytes=1))
    assert replace(search(forgetful, query, 1000), took_ms=0) == replace(search(readers[0], query, 1000), took_ms=0)


def test_each_source_has_the_warnings_that_it_has_alone(readers, trees):
    alone = [text for source in trees for text in search(readers[0], f"Reg kind:field source:{source}").warnings]
    assert len(alone) > 2
    assert search(readers[0], "Reg kind:field").warnings == alone


@pytest.mark.parametrize("query", ["addUse", "symbol:addUse", '"addUse("'])
def test_a_shared_file_is_matched_once(readers, query):
    def matched(sources):
        run, seen = Run(readers[0], plan_of(parse(f"{query} source:{sources}")), 600), []
        run.observe = lambda shared: seen.extend((shared.part.info.id, at) for at in shared.line_positions().tolist())
        assert run.observe_the_rest(0, 600)
        return seen

    assert sorted(matched("base|fix|fork")) == sorted({*matched("base"), *matched("fix"), *matched("fork")})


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


@pytest.mark.parametrize(
    ("names", "others"),
    [
        ("addUse|Dst", "role:call"),
        ("G_ADD_ND|G_ADD", ""),
        ("Reg", "source:head in:*Add"),
        ("Reg", "path:*.h -builds:COPY"),
        ("return", "source:plain"),
    ],
)
def test_the_count_of_unresolved_namesakes_agrees_with_a_scan(readers, brute_force, names, others):
    lines = [matches for *_, matches in brute_force.hits(parse(f"{names} resolved:no {others}"))]
    places = sum(len({start for _, start, *_ in matches}) for matches in lines)
    warnings = " ".join(search(readers[0], f"symbol:{names} {others}", 0).warnings)
    said = re.search(r"(\d+) references? to [\w ]+?(?:, on (\d+) lines?,)? stayed unresolved", warnings)
    assert ((int(said[1]), int(said[2] or said[1])) if said else (0, 0)) == (places, len(lines))
