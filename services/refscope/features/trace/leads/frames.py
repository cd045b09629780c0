"""Finds a frame's function by its name. The printed path, line and parameters only choose among those of that name."""

import re
from collections.abc import Mapping

from refscope.features.calls.functions import Function
from refscope.features.calls.names import ends_with, may_be_same
from refscope.features.trace.leads.findings import MOST_RIVALS, Finding, Outcome, nowhere, of_rivals
from refscope.features.trace.leads.tree import Tree, path_parts, shared_ending
from refscope.features.trace.reading.clues import Frame
from refscope.features.trace.reading.symbols import FunctionName, function_name
from refscope.links.tablegen.facts import Place

_SYSTEM_MODULE = re.compile(r"(?:lib(?:c|m|pthread|gcc_s|stdc\+\+|system_\w+|dyld)|ld-linux\S*|linux-vdso)[.-]|dyld$")
_SYSTEM_PATH = re.compile(r"/(?:sysdeps|nptl|csu|glibc[^/]*|include/c\+\+)/|^\./(?:stdlib|assert|signal)/")
_PROGRAM = re.compile(r"(?:-[\d.]+)?(?:\.exe)?$")
_LONGEST_SIGNATURE, _LONGEST_HEAD = 24, 4
_SPECIALISATION = re.compile(r"template ?<>[^;{}<]*+<(?>\w++::)*+(\w++)[^;{}]*>::\s*$")
# A call's line, as debug information has it, is at most this far from the line with the callee's name.
_CALL_SLACK = 1
_MOST_CALLS = 3
_NESTED = re.compile(r"<[^<>]*>|\([^()]*\)|\{[^{}]*\}")


def hopeless(frame: Frame) -> str | None:
    """Why no source could have this frame."""
    if _SYSTEM_MODULE.match(frame.module) or _SYSTEM_PATH.search(frame.path):
        return "the frame is in the system's libraries"
    return None if function_name(frame.symbol).name else "the frame has no symbol"


def follow_frame(tree: Tree, frame: Frame) -> Outcome:
    wanted = function_name(frame.symbol)
    if not (functions := find_functions(tree, wanted, frame.path, frame.line, frame.module)):
        return _without_body(tree, wanted, frame)
    findings = [each for function in functions[:MOST_RIVALS] for each in _in_function(tree, function, wanted, frame)]
    return of_rivals(findings, len(functions))


def find_functions(tree: Tree, wanted: FunctionName, path: str = "", line: int = 0, module: str = "") -> list[Function]:
    """Those that fit best, which is mostly one."""
    program = _PROGRAM.sub("", module)
    foreign = "/Unix/" if module.endswith((".exe", ".dll")) or "\\" in path else "/Windows/"

    def rank(function: Function) -> tuple[int, ...]:
        assert function.definition
        own = function.definition.path
        is_near = program in path_parts(own.rpartition(".")[0])
        return (
            shared_ending(own, path) if path else 0,
            function.scopes == wanted.scopes,
            is_near,
            "/test/" not in own,
            foreign not in own,
        )

    ranks = {each: rank(each) for each in tree.bodies(wanted.name)}
    functions = _best({each: ranked for each, ranked in ranks.items() if _fits(each, wanted, path, ranked[0] > 0)})
    if len(functions) > 1 and (wanted.parameters is not None or line):
        functions = _best(
            {
                each: (_specialises(tree, each, wanted), _likeness(tree, each, wanted), line in tree.extent(each))
                for each in functions
            }
        )
    return functions


def _best(ranks: Mapping[Function, tuple[float, ...]]) -> list[Function]:
    top = max(ranks.values(), default=None)
    return [function for function, rank in ranks.items() if rank == top]


def _fits(function: Function, wanted: FunctionName, path: str, is_in_file: bool) -> bool:
    if not wanted.scopes:
        # Line tables alone give no scopes and no parameters, and then only the file tells what is meant.
        return is_in_file or not (function.scopes or (path and wanted.parameters is None))
    if function.symbol:
        return ends_with(function.scopes, wanted.scopes)
    return may_be_same(function.scopes, wanted.scopes) or (is_in_file and not function.scopes)


def _specialises(tree: Tree, function: Function, wanted: FunctionName) -> int:
    """1 for a member of the explicit specialisation that was printed, -1 for one of another, and 0 for any other."""
    place = tree.name_of(function)
    *above, own = tree.lines(place.path, max(place.line - _LONGEST_HEAD, 1), place.line + 1)
    if "<" not in wanted.head or not (found := _SPECIALISATION.search(" ".join([*above, own[: place.start]]))):
        return 0
    return 1 if re.search(rf"<(?:\w+::)*{found[1]}\b", wanted.head) else -1


def _likeness(tree: Tree, function: Function, wanted: FunctionName) -> float:
    """Of the printed parameters to the written ones: in their number, and then in their words and `const`."""
    if wanted.parameters is None:
        return 0
    place = tree.name_of(function)
    head = "\n".join(tree.lines(place.path, place.line, place.line + _LONGEST_SIGNATURE)).encode()[place.end :]
    written = function_name("f" + head.decode(errors="ignore").replace("\n", " "))
    printed, own = _parameters(wanted.parameters), _parameters(written.parameters or "")
    shared = (len(one & other) / len(one | other) for one, other in zip(printed, own, strict=False))
    return (len(printed) == len(own)) + (sum(shared) + (written.is_const == wanted.is_const) / 2) / (1 + len(printed))


def _parameters(text: str) -> list[set[str]]:
    """The words and declarators of each."""
    for _ in range(_LONGEST_SIGNATURE):
        text = _NESTED.sub("", text)
    parts = (set(re.findall(r"\w++(?!::)|[*&]", part)) for part in text.split(",") if "..." not in part)
    return [words for words in parts if words - {"void"} and "this" not in words]


def _in_function(tree: Tree, function: Function, wanted: FunctionName, frame: Frame) -> list[Finding]:
    """The printed line comes first if the function and the callee bear it out. Or else the callee's calls follow."""
    place, extent, name = tree.name_of(function), tree.extent(function), wanted.qualified
    definition, calls = Finding(tree.hit(place), "frame", name, "definition"), _calls(tree, place.path, extent, frame)
    is_within = frame.line in extent and shared_ending(place.path, frame.path)
    if is_within and (not calls or any(abs(call.line - frame.line) <= _CALL_SLACK for call in calls)):
        printed = Finding(tree.whole_line(place.path, frame.line), "frame", name, "line")
        return [printed, definition] if frame.line != place.line else [definition]
    return [
        definition,
        *(Finding(tree.hit(call), "frame", name, "call") for call in calls if len(calls) <= _MOST_CALLS),
    ]


def _calls(tree: Tree, path: str, extent: range, frame: Frame) -> list[Place]:
    if not (callee := function_name(frame.callee).name).isidentifier():
        return []
    call = re.compile(rb"\b(%b)\s*[(<]" % callee.encode())
    lines = enumerate(tree.lines(path, extent.start + 1, extent.stop), extent.start + 1)
    found = ((line, call.search(text.partition("//")[0].encode())) for line, text in lines if callee in text)
    return [Place(path, line, *match.span(1)) for line, match in found if match]


def _without_body(tree: Tree, wanted: FunctionName, frame: Frame) -> Outcome:
    """A function may be generated, made by a macro, or renamed since. A lambda may be printed with no scope."""
    if wanted.qualified == "operator()" and len(paths := tree.files(frame.path)) == 1:
        if 0 < frame.line <= tree.source.file(paths[0]).stored.lines:
            hit = tree.whole_line(paths[0], frame.line)
            return Outcome([Finding(hit, "frame", wanted.name, "line")], "it was found by its line number alone")
    elif wanted.scopes and wanted.scopes[0] != "std":
        if 0 < len(hits := tree.definitions(wanted.qualified)) <= MOST_RIVALS:
            return Outcome([Finding(hit, "frame", wanted.qualified, "definition") for hit in hits])
        hits = tree.definitions("::".join(wanted.scopes)) if wanted.scopes[-1][0].isupper() else []
        types = [hit for hit in hits if hit.language != "cpp" or any(each.kind == "type" for each in hit.matches)]
        if 0 < len(types) <= MOST_RIVALS:
            findings = [Finding(hit, "frame", wanted.qualified, "class") for hit in types]
            return Outcome(findings, "the function has no body here: it may be generated, or from another release")
    return nowhere("no function of that name is defined here")
