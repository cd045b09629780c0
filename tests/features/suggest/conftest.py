import pytest

from refscope.index.reader import IndexReader
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.support.corpus import publish, store_segment

LEGALIZER = b"""
// Handles denormals.
void Legalizer::legalizeDiv(Builder &B) {
  B.buildInstr(Toy::G_FDIV)
      .addUse(A).addUse(B)
      .addDef(C);
  B.addUse(Toy::G_FADD).addUse(Other::G_FMUL).addUse(Toy::G_FADD);
}
void Legalizer::legalizeRem() { addRem(in); }
int operator*(A, B) { return 0; }
"""
TEST = b"define void @divide() {\n  call void @llvm.toy.rcp.f32()\n}\n"
# More distinct words than a segment keeps as popular, each commoner than the rare one.
WORDS = b" ".join(b"word%d" % number for number in range(3000)) + b"\n"


@pytest.fixture(scope="module", params=["embedded", "search-server"])
def reader(request, tmp_path_factory):
    embedded = request.param == "embedded"
    location = str(tmp_path_factory.mktemp("store")) if embedded else request.getfixturevalue("new_search_url")()
    store = open_store(Settings(store=location))
    code = store_segment(store, {"lib/Toy/Legalizer.cpp": LEGALIZER, "lib/Toy/My Notes.txt": b"addDef"})
    tests = store_segment(store, {"test/Toy/divide.ll": TEST, "words.txt": WORDS * 2 + b"zeldomly"})
    publish(store, "main", code + tests)
    publish(store, "fork", store_segment(store, {"a.cpp": b"void f() { addForked(); }"}))
    yield IndexReader(store)
    store.close()
