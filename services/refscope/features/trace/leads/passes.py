"""Finds a pass by its title, its flag or its class, and then the function that runs it."""

import re

from refscope.features.trace.leads.chunks import CodeChunks
from refscope.features.trace.leads.findings import MOST_RIVALS, Finding, Outcome, nowhere
from refscope.features.trace.leads.frames import find_functions
from refscope.features.trace.leads.printers import find_literals
from refscope.features.trace.leads.tree import Tree
from refscope.features.trace.reading.clues import Pass
from refscope.features.trace.reading.symbols import function_name
from refscope.model import Hit

_LEGACY_ENTRIES = ("runOnMachineFunction", "runOnFunction", "runOnModule", "runOnLoop", "runOnSCC", "runOnRegion")
# The new pass manager prints an adaptor as the pipeline that it runs: `function(instcombine,gvn)`.
_ADAPTORS = {
    "function": ("ModuleToFunctionPassAdaptor", "CGSCCToFunctionPassAdaptor"),
    "cgscc": ("ModuleToPostOrderCGSCCPassAdaptor",),
    "devirt": ("DevirtSCCRepeatedPass",),
    "loop": ("FunctionToLoopPassAdaptor",),
    "loop-mssa": ("FunctionToLoopPassAdaptor",),
    "machine-function": ("FunctionToMachineFunctionPassAdaptor",),
    "require": ("RequireAnalysisPass",),
    "invalidate": ("InvalidateAnalysisPass",),
}
# In a row of PassRegistry.def, the class follows the flag, or is the next string.
_CLASS_IN_ROW = re.compile(r'"[^"]*",\s*"?([A-Z]\w*)')
_NAMES_A_PASS = re.compile(rb"PASS|Pass|return|NAME|Name|DESC")


def follow_pass(tree: Tree, chunks: CodeChunks, clue: Pass) -> Outcome:
    if clue.form == "flag":
        findings = _by_flag(tree, clue.name)
    else:
        findings = _by_class(tree, clue.name, clue.name) if clue.form == "class" else []
        findings = findings or _by_title(tree, chunks, clue.name)
    return Outcome(findings) if findings else nowhere("no pass of that name is here")


def _by_title(tree: Tree, chunks: CodeChunks, title: str) -> list[Finding]:
    heads = dict(find_literals(chunks, title))
    places = [place for place, head in heads.items() if _NAMES_A_PASS.search(head)] or list(heads)
    return _with_entries(tree, list(map(tree.hit, places[:MOST_RIVALS])), title)


def _with_entries(tree: Tree, registrations: list[Hit], name: str) -> list[Finding]:
    """A legacy pass is run by the one function of its kind in the file that registers it."""
    findings = [Finding(hit, "pass", name, "registration") for hit in registrations]
    for path in dict.fromkeys(hit.path for hit in registrations if hit.path.endswith(".cpp")):
        file = tree.source.file(path)
        numbers = range(*file.segment.layout.file_functions[file.stored.number : file.stored.number + 2].tolist())
        names = file.segment.function_names()
        if len(entries := [number for number in numbers if names[number] in _LEGACY_ENTRIES]) == 1:
            tree.functions.load_numbers({file.index: entries})
            entry = tree.functions.numbered(file.index, entries[0])
            findings.append(Finding(tree.hit(tree.name_of(entry)), "pass", name, "definition"))
    return findings


def _by_flag(tree: Tree, printed: str) -> list[Finding]:
    flag = re.split(r"[<(,]", printed)[0]
    if flag in _ADAPTORS:
        return [each for adaptor in _ADAPTORS[flag] for each in _by_class(tree, adaptor, flag)]
    # A pass that is not registered is printed as its class.
    if flag[:1].isupper() and (bodies := _by_class(tree, printed, flag)):
        return bodies
    # `print<domtree>` is registered whole, and `instcombine<max-iterations=1>` without its parameters.
    hits = _registrations(tree, printed) if printed != flag else []
    flag, hits = (printed, hits) if hits else (flag, _registrations(tree, flag))
    rows = [hit for hit in hits if hit.path.endswith(".def")]
    classes = (_CLASS_IN_ROW.search(" ".join(tree.lines(row.path, row.line, row.line + 2))) for row in rows)
    bodies = [each for name in {found[1]: None for found in classes if found} for each in _by_class(tree, name, flag)]
    return [*_with_entries(tree, (rows or hits)[:MOST_RIVALS], flag), *bodies]


def _registrations(tree: Tree, flag: str) -> list[Hit]:
    """`def:` also finds whatever else has the name, such as a variable or a test's function."""
    hits = [hit for hit in tree.definitions(flag) if hit.language in ("cpp", "tablegen")] if flag else []
    return [hit for hit in hits if f'"{flag}"' in hit.text and "cl::" not in hit.text]


def _by_class(tree: Tree, written: str, name: str) -> list[Finding]:
    wanted = function_name(f"{function_name(written).qualified}::run")
    if not wanted.scopes:
        return []
    bodies = find_functions(tree, wanted)[:MOST_RIVALS]
    return [Finding(tree.hit(tree.name_of(each)), "pass", name, "definition") for each in bodies]
