import gc
from contextlib import closing

import pytest

from refscope.garbage import collector_paused
from refscope.ingest.service import ingest_path
from refscope.languages.cpp.syntax import lexer
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema.files import Files
from refscope.links.cpp.sema.resolver import Resolver
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.ingest.harness import write_tree

FILES = {
    "a.cpp": '#include "a.h"\nint f(n::A<int> a) { return a.get() + n::One; }\n',
    "a.h": """#include "a.def"
        #define TWICE(x) x + x
        namespace n { enum E { One }; template <class T> struct A { T get(); struct B { T field; }; }; }
        template <> struct n::A<char> { struct C { int other(); }; };
    """,
    "a.def": "int declared;\n",
}


def tokens_alive():
    """Apart from those that lexers keep to use again."""
    lexer._SPARE.clear()
    return sum(type(each) is Token for each in gc.get_objects())


def test_a_closed_resolver_has_freed_its_headers_without_the_collector():
    gc.collect()
    with collector_paused():
        before = tokens_alive()
        resolver = Resolver(lambda path: FILES[path].encode(), lambda path: {f'"{name}"': name for name in FILES})
        assert "n::A::get" in {each.qualified_name for each in resolver.resolve("a.cpp").symbols}
        gc.collect()
        kept = tokens_alive() - before
        resolver.close()
        assert kept > 1000 and tokens_alive() == before


def test_a_full_resolver_forgets_fragments_before_headers_and_reads_them_again():
    files = FILES | {"a.def": "int declared;\n" * 1000, "b.cpp": '#include "a.def"\nint b = declared;\n'}
    reads = []
    resolver = Resolver(lambda path: reads.append(path) or files[path].encode(), lambda path: {'"a.def"': "a.def"})
    before = resolver.resolve("b.cpp")
    kept = resolver.tokens_kept
    resolver.make_room(kept - 1)
    assert resolver.tokens_kept == kept - 1500
    reads.clear()
    assert (resolver.resolve("b.cpp"), reads) == (before, ["b.cpp", "a.def"])


def test_a_file_that_fails_leaves_no_header_behind():
    resolver = Resolver(lambda path: FILES[path].encode(), lambda path: {f'"{name}"': name for name in FILES})
    gc.collect()
    with collector_paused():
        before = tokens_alive()
        resolver.resolve("a.cpp")
        gc.collect()
        with pytest.raises(KeyError):
            resolver.resolve("absent.cpp")
        assert tokens_alive() == before


def test_back_to_back_ingests_leave_no_resolver_to_the_collector(tmp_path):
    with closing(open_store(Settings(store=str(tmp_path / "store")))) as store, collector_paused():
        resolvers = []
        for number in range(3):
            ingest_path(store, write_tree(tmp_path / "main", FILES | {"b.cpp": f"int b = {number};"}))
            gc.unfreeze()
            resolvers.append(sum(type(each) in (Resolver, Files) for each in gc.get_objects()))
    assert resolvers[0] >= resolvers[-1]
