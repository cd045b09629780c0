"""Every count that can be clicked gives exactly that many hits."""

import random
from contextlib import closing
from pathlib import Path

import pytest

from refscope.errors import QueryError
from refscope.features.facets import facet
from refscope.features.search import find
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.model import FACETS
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.inputs.helpers import write_tree

AWKWARD = {
    "a.cpp": "void one() { emit(); } void two() { emit(Reg); }\nint emit(int Reg) { return emit(emit); }\n",
    "lib/a.cpp": "void f() {\n  MIRBuilder.buildFNeg(Reg);\n  BuildMI(B, I, DL,\n get(Toy::S_AND), Reg);\n}\n",
    "x/lib/a.cpp": "struct S { bool operator==(S) { return emit(Reg); } };\nint Emit, EMIT;\n",
    "lib/a.cpp.txt": "emit Reg\n",
    "m.td": "multiclass M { def _e64; }\ndefm V_ADD : M;\n",
}
SUBJECTS = [
    *("emit", "Reg", "add*", "G_*", "TargetOpcode::G_*", "B", "emit|Reg", "*Reg*", "call:add*", "call:emit", "def:*a*"),
    *("def:V_ADD_e64", "builds:*", "builds:S_AND", "in:legalize*", "in:*o*", "symbol:add*", "entity:G_FDIV"),
    *('"Reg"', "/add(Use|Def)/", "derives:*"),
]
FILTERS = ["role:call", "-role:def", "path:lib", "lang:cpp", "has:Reg", "-B", "under:G_*", "kind:method", "case:no"]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("narrowing")
    with closing(open_store(Settings(store=str(folder / "store")))) as store:
        ingest_path(store, Path(__file__).parents[2] / "examples/tree", "toy")
        ingest_path(store, write_tree(folder / "awkward", AWKWARD), "awkward")
        yield IndexReader(store, Settings(count_seconds=30))


def lines_of(reader, query):
    return {(hit.source, hit.path, hit.line) for hit in find(reader, query)}


def generated(reader, seed, count):
    chance = random.Random(seed)
    while count:
        terms = chance.sample(SUBJECTS, chance.choice([1, 1, 2, 2])) + chance.sample(
            FILTERS, chance.choice([0, 0, 1, 2])
        )
        try:
            if lines := lines_of(reader, " ".join(terms)):
                count -= 1
                yield " ".join(terms), lines
        except QueryError:
            continue


@pytest.mark.parametrize("by", FACETS)
def test_a_click_gives_its_count_from_among_the_querys_lines(reader, by):
    values = agreeing = 0
    for query, lines in generated(reader, by, 25):
        for value in facet(reader, query, by, limit=4, narrow=True).values:
            values += 1
            if narrowing := value.narrowing:
                kept = lines_of(reader, narrowing.query)
                assert len(kept) == narrowing.lines > 0 and kept <= lines, (query, value)
                if narrowing.without:
                    left = lines_of(reader, narrowing.without)
                    # Excluding a folder excludes those below it too.
                    assert left < lines and (by == "directory" or len(left) + len(kept) >= len(lines)), (query, value)
                agreeing += narrowing.lines == value.lines
    assert agreeing >= 0.8 * values > 0


@pytest.mark.parametrize(
    ("query", "by", "value", "narrowed", "without"),
    [
        ("def:V_ADD_e64", "symbol", "V_ADD_e64", "def:V_ADD_e64", None),
        ("builds:S_AND", "role", "use", "builds:S_AND", None),
        ("builds:S_AND", "symbol", "S_AND", "builds:S_AND", None),
        ("MIRBuilder buildFNeg", "role", "call", "MIRBuilder call:buildFNeg", None),
        ("call:buildFN*", "role", "call", "call:buildFN* role:call", None),
        ("def:one|f", "symbol", "f", "def:f", "def:one|f -def:f"),
        ("Reg path:a.cpp", "path", "lib/a.cpp", "Reg path:a.cpp path:lib/a.cpp -path:?*lib/a.cpp|*lib/a.cpp?*", None),
    ],
)
def test_where_adding_the_term_would_not_do(reader, query, by, value, narrowed, without):
    (found,) = (each for each in facet(reader, query, by, narrow=True).values if each.value == value)
    assert (found.narrowing.query, found.narrowing.lines, found.narrowing.without) == (narrowed, found.lines, without)
