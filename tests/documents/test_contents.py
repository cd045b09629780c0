"""What a plain `_search` on a source's alias finds."""

from collections import defaultdict

from refscope.features.search import find
from refscope.index import documents
from refscope.index.reader import IndexReader
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from tests.ingest.harness import listing
from tests.support.corpus import METHODS, OPCODES, generate_tree

CPP = """#include "Toy.h"

// Widens it.
bool Toy::legalizeAdd(Builder &B) {
  B.buildInstr(TargetOpcode::G_ADD).addUse(Größe);
  struct Local {
    void visit() { inner(); }
  };
  return true;
}

int a() { return 1; } int b() { return 2; }
"""


def test_the_fields(ingest, server, store):
    ingest("main", {"Toy.cpp": CPP, "Toy.td": "def ADD : Inst<1>;\n", "a.ll": "define void @f() {\n}\n", "e.h": ""})
    stretch, outer, inner, *on_one_line, record = server.documents("main")
    assert (stretch["first_line"], stretch["last_line"], "function" in stretch) == (1, 3, False)
    assert outer.items() >= {"path": "Toy.cpp", "language": "cpp", "first_line": 4, "last_line": 10}.items()
    assert (outer["qualified_function"], outer["partial"]) == ("Toy::legalizeAdd", False)
    assert (outer["calls"], outer["builds"]) == (["addUse", "buildInstr"], ["G_ADD"])
    assert "Größe" in outer["symbols"] and "inner" not in outer["text"] and "widen" in outer["words"]
    assert (inner["function"], inner["text"]) == ("visit", "    void visit() { inner(); }\n")
    assert {each["text"] for each in on_one_line} == {"int a() { return 1; }", "int b() { return 2; }\n"}
    assert (record["language"], record["function"]) == ("tablegen", "ADD")

    IngestService(store, Settings(), processes=0).ingest_opened([listing("x.ll", {7: "use(A);", 90: "use(B);"})])
    (listed,) = server.documents("listings")
    assert (listed["function"], listed["first_line"], listed["last_line"], listed["partial"]) == ("f", 7, 90, True)


def test_they_agree_with_queries(ingest, server, store):
    tree = {path: text.decode() for path, text in generate_tree(3, 30).items()}
    ingest("main", tree, batch_bytes=40_000)
    found = server.documents("main")
    for field, term, names in (("symbols", "", METHODS), ("calls", "call:", METHODS), ("builds", "builds:", OPCODES)):
        for name in names:
            lines = defaultdict(set)
            for hit in find(IndexReader(store), f"{term}{name} lang:cpp"):
                lines[hit.path, hit.qualified_function].add(hit.line)
            having = [each for each in found if name in each.get(field, ())]
            assert lines and {(each["path"], each.get("qualified_function")) for each in having} == lines.keys()
            for each in having:
                own = lines[each["path"], each.get("qualified_function")]
                assert any(each["first_line"] <= line <= each["last_line"] for line in own)

    # Spelt out, as the server under test may refuse a wildcard as expensive.
    legalize = {"terms": {"function": ["legalizeAdd", "legalizeLoad", "legalizeStore"]}}
    query = {"bool": {"filter": [{"term": {"symbols": "addUse"}}, legalize]}}
    hits = find(IndexReader(store), "addUse in:legalize* lang:cpp")
    assert {(each["path"], each["function"]) for each in server.documents("main", query)} == {
        (hit.path, hit.function) for hit in hits
    }
    body = {"size": 0, "aggs": {"called": {"terms": {"field": "calls"}}}}
    buckets = server.ask("POST", f"/{server.prefix}.source.main/_search", body)[1]["aggregations"]["called"]["buckets"]
    assert buckets[0]["doc_count"] == sum(buckets[0]["key"] in each.get("calls", ()) for each in found)


def test_a_function_of_a_megabyte_is_whole(ingest, server):
    text = "void huge() {\n" + f"  // {'x' * 94}\n" * 11_000 + "  last();\n}\n"
    assert not ingest("main", {"a.cpp": text}).warnings
    assert [each["text"] for each in server.documents("main", {"term": {"calls": "last"}})] == [text]


def test_a_larger_one_is_cut_and_says_so(ingest, server, monkeypatch):
    monkeypatch.setattr(documents, "MOST_BYTES", 10_000)
    job = ingest("main", {"a.cpp": "void huge() {\n" + "".join(f"  größe{n}();\n" for n in range(3000)) + "}\n"})
    (document,) = server.documents("main")
    assert "a.cpp:1 is cut" in job.warnings[0] and document["truncated"]
    assert len(document["text"].encode()) <= 10_000 and 0 < len("".join(document["symbols"])) <= 10_000


def test_a_name_over_the_term_limit(ingest, server, store):
    name = "n" * 40_000
    job = ingest("main", {"a.cpp": f"void {name}() {{ other(); }}\n"})
    assert "cannot be found by a name of over 8,191" in job.warnings[0]
    assert [each["function"] for each in server.documents("main", {"term": {"calls": "other"}})] == [name]
    assert [hit.function for hit in find(IndexReader(store), "other")] == [name]
