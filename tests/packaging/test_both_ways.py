"""The real front end gives the same answers compiled and interpreted."""

import os
import subprocess
import sys

import pytest

from deploy.local.services import CHECKOUT
from fuzz.seeds import seeds, spliced
from refscope import compiled
from tests.api.harness import refscope, write_tree
from tests.support.front_end import needs_compiled_checkout

# Interpreted code meets Python's limit on recursion where compiled code would overflow the stack.
NESTED = [
    b"int f() { return %b1%b; }\nint after;\n" % (opening * 10_000, closing * 10_000)
    for opening, closing in [(b"(", b")"), (b"{", b"}"), (b"[", b"]"), (b"a<", b">"), (b"!", b""), (b"[]{", b"}")]
]
PRINT_ANALYSES = """
import sys, pathlib, numpy
from refscope.languages.cpp.analyser import analyse, analyse_rows
from refscope.languages.cpp.syntax import lexer
from refscope.links.cpp.sema import resolver
numpy.set_printoptions(threshold=sys.maxsize, linewidth=sys.maxsize)
print(lexer.__file__.endswith(".py"), resolver.__file__.endswith(".py"))
names = resolver.Resolver(lambda path: pathlib.Path(sys.argv[1], path).read_bytes(), lambda _: {})
for file in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    text = file.read_bytes()
    print(file.name, analyse(text), analyse_rows(text.split(b"\\n")))
    print(names.resolve(file.name))
"""


@pytest.fixture(autouse=True)
def _compiled():
    needs_compiled_checkout()


def test_the_fuzzers_inputs_are_analysed_alike(tmp_path):
    texts = [*seeds("cpp"), *spliced("cpp", 200), *spliced("resolver", 200), *NESTED]
    write_tree(tmp_path, {f"{number}.cpp": text for number, text in enumerate(texts)})

    def analyses(interpret):
        command, environment = [sys.executable, "-c", PRINT_ANALYSES, tmp_path], {compiled.VARIABLE: interpret}
        printed = subprocess.check_output(command, cwd=CHECKOUT, env=os.environ | environment, text=True)
        return printed.splitlines()

    fast, slow = analyses("0"), analyses("1")
    assert (fast[0], slow[0]) == ("False False", "True True")
    assert len(fast) == 2 * len(texts) + 1 and fast[1:] == slow[1:]


def test_an_ingest_finds_the_same_and_says_when_it_is_interpreted(tmp_path):
    def transcript(**settings):
        summary = refscope("ingest", CHECKOUT / "examples/tree", **settings).stderr
        hits = refscope("find", "* lang:cpp", "--format", "jsonl", **settings).stdout
        return hits, summary, refscope("doctor", **settings).stdout

    hits, *told = transcript(store=tmp_path / "fast")
    assert not any("interpreted" in text for text in told)
    same_hits, *told = transcript(store=tmp_path / "slow", interpret=1)
    assert hits and hits == same_hits
    assert all("interpreted, and so slower, because REFSCOPE_INTERPRET is set" in text for text in told)
    assert not any("is not a setting" in text for text in told)
