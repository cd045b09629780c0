"""The JavaScript step of `make lint`, run on a small repository of its own."""

import shutil
import subprocess
import sys

import pytest

from deploy.local.services import CHECKOUT

pytestmark = pytest.mark.skipif(
    not (CHECKOUT / "node_modules/has-tools").exists(), reason="`make lint` has not installed Biome and tsc"
)

EXEMPT = "export function twice(x) { debugger; return x*2 }\n"
IMPORT = 'import { twice } from "./old.js";\n\n'


@pytest.fixture
def lint(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    (tmp_path / "lint").mkdir()
    for name in ("lint/javascript.py", "biome.json", "tsconfig.json"):
        shutil.copy(CHECKOUT / name, tmp_path / name)
    (tmp_path / "node_modules").symlink_to(CHECKOUT / "node_modules")
    (tmp_path / "lint/exempt.txt").write_text("old.js\n")
    (tmp_path / "old.js").write_text(EXEMPT)

    def run(new_file: str) -> tuple[int, str]:
        (tmp_path / "new.js").write_text(new_file)
        done = subprocess.run([sys.executable, "lint/javascript.py"], cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


def test_a_good_file_may_import_an_exempt_one(lint):
    status, output = lint(f"{IMPORT}export const four = twice(2);\n")
    assert status == 0, output


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("export const same = (x) => x;\n", "TS7006"),
        ("debugger;\n", "noDebugger"),
        ("export const  one = 1\n", "format"),
        (f"{IMPORT}export const wrong = twice(2).toUpperCase();\n", "TS2339"),
        (f"{IMPORT}const unused = twice(2);\n", "noUnusedVariables"),
    ],
)
def test_a_bad_file_fails(lint, text, complaint):
    status, output = lint(text)
    assert (status, complaint in output) == (1, True), output
    assert "old.js(" not in output


def test_the_exempt_list_may_not_name_a_missing_file(lint, tmp_path):
    (tmp_path / "old.js").unlink()
    status, output = lint("export const one = 1;\n")
    assert (status, "old.js" in output) == (1, True)
