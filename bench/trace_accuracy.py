"""Checks `trace` on what Debian's LLVM really prints. REFSCOPE_STORE must hold the source. See docs/trace.md.

python -m bench.trace_accuracy diagnostics|frames|assertions|mlir|ir $LLVM [--release 19] [--sample N] [--seed N]

$LLVM is the source of the release whose tools are run, which need not be the one in the store. Misses are printed.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from html import unescape
from pathlib import Path

from refscope.features.trace.tracing import trace
from refscope.features.trace.types import Lead
from refscope.index.reader import IndexReader
from refscope.settings import Settings
from refscope.store.opening import open_store

# A printed line, what should be found, and whether its leads are right.
Case = tuple[str, str, Callable[[list[Lead]], bool]]
Choose = Callable[[Iterator[Path]], list[Path]]

_LOGGED = re.compile(r"<key>message</key>\s*<string>([^<\n]*)</string>\s*<key>ID</key>\s*<integer>(\d+)")
_EXPANDED = re.compile(r'__assert_fail ?\(("(?:[^"\\]|\\.)*"), "([^"]+)", (\d+)')


def _run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=120)


def _diagnostic_names(release: int) -> dict[int, str]:
    folder, names, start = Path(f"/usr/lib/llvm-{release}/include/clang/Basic"), {}, 0
    files = {path.name.upper(): path for path in folder.glob("Diagnostic*Kinds.inc")}
    for component, size in re.findall(r"DIAG_SIZE_(\w+) += +(\d+)", (folder / "DiagnosticIDs.h").read_text()):
        rows = re.findall(r"^DIAG\((\w+)", files[f"DIAGNOSTIC{component}KINDS.INC"].read_text(), re.MULTILINE)
        names.update(enumerate(rows, start + 1))
        start += int(size)
    return names


def diagnostics(tree: Path, release: int, choose: Choose) -> Iterator[Case]:
    """One message of each diagnostic that Clang gives for its own tests. Its log says which diagnostic that is."""
    names, seen = _diagnostic_names(release), set()
    folders = ("Sema", "SemaCXX", "SemaObjC", "SemaTemplate", "Parser", "Lexer", "Preprocessor", "CXX", "OpenMP")
    for test in choose(path for each in folders for path in (tree / "clang/test" / each).rglob("*.[cm]*")):
        with tempfile.NamedTemporaryFile("r", errors="replace") as log:
            flags = "-fsyntax-only", "-Weverything", "-fblocks", "-fopenmp", "-fno-caret-diagnostics"
            printed = _run(f"clang-{release}", "-cc1", *flags, "-diagnostic-log-file", log.name, test).stderr
            logged = _LOGGED.findall(log.read())
        for message, number in logged:
            ending = re.compile(rf"^.*: (?:error|warning|note): {re.escape(unescape(message))}(?: \[-W.*\])?$", re.M)
            if (name := names.get(int(number))) and name not in seen and (line := ending.search(printed)):
                seen.add(name)
                yield line[0], name, lambda leads, name=name: name in list({each.name: 0 for each in leads})[:3]


def frames(_: Path, release: int, choose: Choose) -> Iterator[Case]:
    """The mangled functions of some static libraries. The first lead must be in the object's own source file."""
    symbols = []
    for library in "CodeGen", "SelectionDAG", "Core", "Analysis", "ScalarOpts", "InstCombine":
        listed = _run(f"llvm-nm-{release}", "-A", f"/usr/lib/llvm-{release}/lib/libLLVM{library}.a").stdout
        symbols += re.findall(r":([\w.]+)\.o: *\w+ T (_Z\S+)", listed)
    for file, symbol in choose(iter(symbols)):
        line = f"7  libLLVM.so 0x00007f0000001000 {symbol} + 42"
        yield line, file, lambda leads, file=file: bool(leads) and leads[0].path.endswith(f"/{file}")


def assertions(tree: Path, release: int, choose: Choose) -> Iterator[Case]:
    """Each assertion as the preprocessor spells it, with no function and a false line. One lead must have its text."""
    for file in choose(
        path for each in ("CodeGen", "IR", "Analysis") for path in (tree / "llvm/lib" / each).rglob("*.cpp")
    ):
        expanded = _run("clang-19", "-E", "-P", f"-I/usr/lib/llvm-{release}/include", file).stdout
        rows = file.read_text().split("\n")
        for spelled, path, line in _EXPANDED.findall(expanded):
            heads = [row.strip() for row in rows[: int(line)] if "assert" in row] if path == str(file) else []
            if heads:
                expression = re.sub(r"\\(.)", r"\1", spelled[1:-1])
                text = f"opt: /build/{file.relative_to(tree)}:1: f(): Assertion `{expression}' failed."
                yield text, heads[-1], lambda leads, head=heads[-1]: any(each.text.strip() == head for each in leads)


def _errors(tool: list[str], tests: list[Path]) -> Iterator[Case]:
    """Nothing says where these come from, so this only asks for a lead that is more than the operation's record."""
    for test in tests:
        for line in re.findall(r"^\S.*: error: .*", _run(*tool, test).stderr, re.MULTILINE)[:12]:
            generated = re.search(r"requires attribute|group starting at|segments must", line)
            yield line, "", lambda leads, some=generated: any(some or each.relation != "operation" for each in leads)


def mlir(tree: Path, release: int, choose: Choose) -> Iterator[Case]:
    tests = choose((tree / "mlir/test").rglob("*invalid*.mlir"))
    return _errors([f"mlir-opt-{release}", "--split-input-file", "--allow-unregistered-dialect"], tests)


def ir(tree: Path, release: int, choose: Choose) -> Iterator[Case]:
    tests = choose(path for path in (tree / "llvm/test/Assembler").glob("*.ll") if b"not llvm-as" in path.read_bytes())
    return _errors([f"llvm-as-{release}", "--disable-output"], tests)


def main() -> None:
    kinds = {each.__name__: each for each in (diagnostics, frames, assertions, mlir, ir)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--release", type=int, default=19)
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    def choose(items: Iterator[Path]) -> list[Path]:
        return random.Random(given.seed).sample(every := sorted(items), min(given.sample, len(every)))

    cases, right = list(kinds[given.kind](given.tree, given.release, choose)), 0
    reader = IndexReader(open_store(Settings.from_environment()))
    # Each is pasted alone, since the lines of one paste share an allowance of work.
    for text, wanted, is_right in cases:
        if is_right(leads := trace(reader, text.encode()).leads):
            right += 1
        else:
            print(f"{text}\n    want {wanted}, got {[f'{each.name} {each.path}:{each.line}' for each in leads[:2]]}")
    print(f"{right} right of {len(cases)}")


if __name__ == "__main__":
    main()
