"""`about` and `similar`, on both stores."""

import random
from contextlib import closing

import pytest

from refscope.errors import ConflictError, InputError, NotFoundError
from refscope.features.ranking.asking import about, similar
from refscope.features.ranking.corpus import Corpus
from refscope.index.ranked_words import Splitter
from refscope.index.reader import IndexReader
from refscope.ingest.service import IngestService, ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.ingest.harness import listing, write_tree

COPY = """void {0}InstrInfo::copyPhysReg(Block &MBB, Register Dest, Register Src, bool KillSrc) {{
  BuildMI(MBB, get({0}::MOV), Dest).addReg(Src, getKillRegState(KillSrc));
}}
"""
TREE = {
    "lib/Bits.cpp": "// Unrelated trombones.\n\n/// Expands a population count.\nint\nlowerCTPOP(int V) { return V; }\n"
    "int countUses(int V) { return V; }\nvoid mergeStores() {}\n",
    "lib/Arm/Info.cpp": COPY.format("Arm"),
    "lib/Arm/RegisterInfo.cpp": COPY.format("Thumb"),
    "lib/Mips/Copy.cpp": COPY.format("Mips").replace("copyPhysReg", "emitMove"),
    "lib/Toy.td": "// Saturating addition.\ndef QADD : Inst;\n",
    "test/a.ll": "define void @population() {\n  ret void\n}\n",
}


@pytest.fixture
def reader(store_location):
    with closing(open_store(Settings(store=store_location))) as store:
        yield IndexReader(store)


@pytest.fixture
def ingest(reader, tmp_path):
    return lambda source, files, **settings: ingest_path(
        reader.store, write_tree(tmp_path / "tree", files), source, settings=Settings(**settings)
    )


def names(ranking):
    return [each.qualified_function for each in ranking.functions]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("getSExtValue64 G_FADD", "get ext valu 64 fad"),
        ("merge merges merged merging", "merg merg merg merg"),
        ("copies copy IDs class classes splitting", "copy copy ids clas clas split"),
        ("return the x 0x1F same same", "sam"),
    ],
)
def test_words(text, words):
    assert Splitter().words(text.encode()).decode().split() == words.split()


def test_about(reader, ingest):
    ingest("main", TREE, batch_bytes=200)
    best, second = about(reader, "expanding population counts").functions
    assert (best.source, best.path, best.function, best.line) == ("main", "lib/Bits.cpp", "lowerCTPOP", 5)
    assert second.function == "countUses" and best.score > second.score > 0
    assert names(about(reader, "merged store")) == ["mergeStores"]
    assert names(about(reader, "saturate")) == ["QADD"]
    assert names(about(reader, "trombones")) == []
    assert names(about(reader, "kill", path="Mips")) == ["MipsInstrInfo::emitMove"]
    assert len(about(reader, "kill", limit=2).functions) == 2
    assert about(reader, "kill", path="Sparc").warnings == ["no file's path matches 'Sparc'"]
    IngestService(reader.store, Settings(), processes=0).ingest_opened([listing("x.cpp", {70: "rare(A);"})])
    assert [(each.source, each.line) for each in about(reader, "rare").functions] == [("listings", 70)]


def test_similar(reader, ingest):
    ingest("main", TREE)
    ranking = similar(reader, "copyPhysReg", path="Info.cpp")
    assert names(ranking)[:2] == ["ThumbInstrInfo::copyPhysReg", "MipsInstrInfo::emitMove"]
    assert (ranking.like.path, ranking.warnings) == ("lib/Arm/Info.cpp", [])
    assert names(similar(reader, "ThumbInstrInfo::copyPhysReg", limit=1)) == ["ArmInstrInfo::copyPhysReg"]
    assert "2 functions are named copyPhysReg" in similar(reader, "copyPhysReg").warnings[0]
    for name, place in (("absent", {}), ("copyPhysReg", {"line": 2}), ("population", {})):
        with pytest.raises(NotFoundError, match=f"no function {name}"):
            similar(reader, name, **place)


def test_branches_show_only_their_own_files(reader, ingest):
    ingest("main", TREE)
    ingest("fork", TREE | {"lib/Bits.cpp": "void mergeLoads() {}\n"})
    assert [names(about(reader, "merge", source)) for source in ("main", "fork")] == [["mergeStores"], ["mergeLoads"]]
    assert [(each.source, each.also_in) for each in about(reader, "saturate").functions] == [("fork", ["main"])]


def test_a_source_that_lacks_documents_says_so(reader, ingest):
    ingest("main", TREE, documents="off")
    for ask in (about, similar):
        with pytest.raises(ConflictError, match=r"REFSCOPE_DOCUMENTS=off.*refscope reindex main"):
            ask(reader, "mergeStores")
    ingest("other", {"a.cpp": "void mergeLoads() {}\n"})
    ranking = about(reader, "merge")
    assert names(ranking) == ["mergeLoads"] and "'main' lacks documents" in ranking.warnings[0]
    ingest("main", TREE)
    ranking = about(reader, "merge")
    assert (len(ranking.functions), ranking.warnings) == (2, [])


def test_a_source_is_replaced_under_a_question(reader, ingest, monkeypatch):
    ingest("main", TREE)

    def overtaken(*arguments):
        monkeypatch.undo()
        ingest("main", {"a.cpp": "void mergeLoads() {}\n"})
        return Corpus.rank(*arguments)

    monkeypatch.setattr(Corpus, "rank", overtaken)
    assert names(about(reader, "merge")) == ["mergeLoads"]


def test_bad_input(reader):
    assert about(reader, "anything").warnings == ["nothing is ingested yet"]
    many = " ".join(f"w{n}" for n in range(10, 400))
    for text, cause in (("the 1 ?", "no word"), ("\ud800", "no word"), (many, "words"), ("x" * 5000, "characters")):
        with pytest.raises(InputError, match=cause):
            about(reader, text)
    with pytest.raises(NotFoundError, match="no source"):
        about(reader, "anything", "absent")


def test_both_stores_score_alike(search_url, tmp_path):
    """Up to a constant factor, and for functions this short: Lucene rounds the lengths of longer ones."""
    rng = random.Random(5)
    words = ["load", "store", "merge", "split", "widen", "narrow", "block", "frame", "stack", "vector", "branch"]
    files = {
        f"{n}.cpp": f"void {'_'.join(rng.sample(words, 2))}() {{ {'(); '.join(rng.sample(words, n % 7))}(x); }}\n"
        for n in range(40)
    }
    scores = []
    for location in (search_url, str(tmp_path / "store")):
        with closing(open_store(Settings(store=location))) as store:
            ingest_path(store, write_tree(tmp_path / "tree", files), "main")
            reader = IndexReader(store)
            first = about(reader, "merge vector stores", limit=40).functions
            second = similar(reader, files["6.cpp"][5:].partition("(")[0], path="6.cpp", limit=40).functions
            scores.append([{each.path: each.score / rows[0].score for each in rows} for rows in (first, second)])
    for served, embedded in zip(*scores, strict=True):
        assert len(served) > 10 and served == pytest.approx(embedded, abs=0.01)
