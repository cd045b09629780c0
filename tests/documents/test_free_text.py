"""What a search bar sends finds names and paths, and a query on `text` is never silently empty."""

FILES = {"a.cpp": "void lower() {\n  B.addUse(R); // spill\n}\n", "b.cpp": "void other() {}\n"}


def test_free_text(ingest, server):
    ingest("main", FILES)
    queries = [
        {"query_string": {"query": typed}} for typed in ("addUse", "lower", "a.cpp", "addUse AND R", "words:spil")
    ]
    for query in (*queries, {"multi_match": {"query": "addUse", "lenient": True}}):
        assert [document["function"] for document in server.documents("main", query)] == ["lower"]


def test_a_query_on_text_is_refused_unless_the_server_can_answer_it(ingest, server):
    ingest("main", FILES)
    for query in ({"match": {"text": "spill"}}, {"query_string": {"query": "text:spill"}}):
        status, reply = server.ask("POST", f"/{server.prefix}.source.main/_search", {"query": query})
        assert status == 400 or reply["hits"]["hits"]
