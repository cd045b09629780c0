"""The build and the choice of compiled modules, tried on a miniature of the two packages that compiles in seconds."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from deploy.compiling import toolchain
from deploy.local.services import CHECKOUT
from refscope import compiled

SYNTAX, SEMA = (package.replace(".", "/") for package in compiled.PACKAGES)
INIT = "from refscope.compiled import search_path\n__path__ = search_path(__name__, __path__)\n"
MINIATURE = {
    "refscope/__init__.py": "",
    "refscope/marks.py": "from typing import Final\nMARK: Final = 100\n",
    f"{SYNTAX}/__init__.py": INIT,
    f"{SYNTAX}/lexer.py": "from refscope.marks import MARK\ndef lex() -> int:\n    return MARK + 10\n",
    f"{SEMA}/__init__.py": INIT,
    f"{SEMA}/resolver.py": f"from {compiled.PACKAGES[0]} import lexer\n"
    "def resolve() -> int:\n    return lexer.lex() + 1\n",
}
ASK = f"""
import json
from refscope.compiled import why_interpreted
from {compiled.PACKAGES[1]} import resolver
kinds = {{module.__file__.endswith(".py") for module in (resolver, resolver.lexer)}}
assert kinds == {{bool(why_interpreted())}}
print(json.dumps([resolver.resolve(), why_interpreted()]))
"""


class Checkout:
    def __init__(self, folder):
        self.folder, self.services = folder, folder / "services"
        self.built = self.services / "refscope/_compiled"

    def python(self, *arguments, **variables):
        own = {"PYTHONPATH": str(self.services), "XDG_CACHE_HOME": str(self.folder / "cache"), compiled.VARIABLE: ""}
        command, environment = [sys.executable, "-B", *arguments], os.environ | own | variables
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=True)

    def compile(self, **variables):
        return self.python("-m", "deploy.compiling", **variables).stderr

    def answer(self, **variables):
        return json.loads(self.python("-c", ASK, **variables).stdout)

    def edit(self, path, old, new):
        """Keeps the file's size and time, as a quick edit or a change of branch may."""
        file = self.services / path
        before = file.stat()
        file.write_text(file.read_text().replace(old, new))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    if (missing := toolchain.why_missing()) and not os.environ.get("CI"):
        pytest.skip(missing)
    checkout = Checkout(tmp_path_factory.mktemp("miniature"))
    for path, text in MINIATURE.items():
        (checkout.services / path).parent.mkdir(parents=True, exist_ok=True)
        (checkout.services / path).write_text(text)
    shutil.copy(compiled.__file__, checkout.services / "refscope")
    shutil.copytree(CHECKOUT / "deploy/compiling", checkout.folder / "deploy/compiling")
    assert checkout.answer() == [111, "it has not been compiled"]
    assert "interpreted" not in checkout.compile()
    return checkout


@pytest.fixture
def checkout(original, tmp_path):
    return Checkout(shutil.copytree(original.folder, tmp_path / "moved é"))


def test_it_runs_compiled_unless_told_not_to(checkout):
    assert checkout.answer() == checkout.answer(REFSCOPE_INTERPRET="0") == [111, ""]
    assert checkout.answer(REFSCOPE_INTERPRET="1") == [111, "REFSCOPE_INTERPRET is set"]


@pytest.mark.parametrize(
    ("path", "old", "new", "answer"),
    [
        (f"{SEMA}/resolver.py", "+ 1", "+ 2", 112),
        (f"{SYNTAX}/lexer.py", "+ 10", "+ 20", 121),
        ("refscope/marks.py", "100", "200", 211),
    ],
)
def test_an_edit_is_never_hidden(checkout, path, old, new, answer):
    checkout.edit(path, old, new)
    assert checkout.answer() == [answer, f"{path} has changed since it was compiled"]


def test_a_deleted_module_does_not_live_on(checkout):
    (checkout.services / SYNTAX / "lexer.py").unlink()
    with pytest.raises(subprocess.CalledProcessError) as failure:
        checkout.answer()
    assert "cannot import name 'lexer'" in failure.value.stderr


def test_a_new_module_makes_the_build_stale(checkout):
    (checkout.services / SEMA / "types.py").write_text("")
    assert checkout.answer() == [111, f"{SEMA}/types.py has changed since it was compiled"]


@pytest.mark.parametrize(
    ("pattern", "content", "reason"),
    [
        ("*.json", '{"failure": "", "abi": ".cpython-27.so"}', "another Python"),
        ("*.json", "[", "has not been compiled"),
        ("*.so", "not a library", "does not load"),
    ],
)
def test_a_foreign_or_damaged_build_is_passed_over(checkout, pattern, content, reason):
    (file,) = checkout.built.glob(pattern)
    file.write_text(content)
    answer, why = checkout.answer()
    assert answer == 111 and reason in why


def test_a_build_is_reused_until_the_source_changes(checkout):
    assert checkout.compile() == ""
    shutil.rmtree(checkout.built)
    assert checkout.compile(CC="/no/compiler") == ""
    assert checkout.answer() == [111, ""]
    checkout.edit("refscope/marks.py", "100", "200")
    assert "Compiling" in checkout.compile()
    assert checkout.answer() == [211, ""]


@pytest.mark.parametrize(
    ("compiler", "new", "reason"),
    [("/no/compiler", "+ 2", "no C compiler"), ("false", "+ 2", "false ended"), ("", "+ 2.0", "resolver.py:3: error")],
)
def test_a_failure_to_compile_leaves_the_source_running(checkout, compiler, new, reason):
    checkout.edit(f"{SEMA}/resolver.py", "+ 1", new)
    assert reason in checkout.compile(CC=compiler)
    answer, why = checkout.answer()
    assert answer == 112 and reason in why
    assert not list(checkout.built.rglob("*.so"))
