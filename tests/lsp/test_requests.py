"""Each request, put to a real `refscope lsp`."""

import shutil
from contextlib import closing

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from refscope import Index
from refscope.settings import Settings
from refscope_cli.local import LocalClient
from refscope_cli.lsp.workspace import open_workspace
from tests.api.harness import environment, serving, write_tree
from tests.lsp.project import FILES, covered, position, shown
from tests.support.editor import editing

HEADER, INSTR, FOLD, SAVED = "include/Instr.h", "lib/Instr.cpp", "lib/Fold.cpp", "lib/é saved.cpp"
WITH_DECLARATIONS = types.ReferenceContext(include_declaration=True)
OPCODE_REFERENCES = [f"{HEADER}:6", f"{FOLD}:5", f"{FOLD}:12", f"{INSTR}:3", f"{SAVED}:4"]


def text_of(editor, path):
    return editor.buffers.get(path) or shown(path)


def ask(editor, method, path, marked, **more):
    return editor.at(method, path, *position(text_of(editor, path), marked), **more)


def rows(editor, places):
    """`PATH:LINE TEXT` for each, with the text that its range covers."""
    found = [(editor.path(each.uri), each.range) for each in places]
    return [f"{path}:{where.start.line + 1} {covered(text_of(editor, path), where)}" for path, where in found]


def references(editor, path, marked):
    return rows(editor, ask(editor, "references", path, marked, context=WITH_DECLARATIONS))


@pytest.mark.parametrize(
    ("path", "marked", "expected"),
    [
        (FOLD, "MI.|getOpcode", f"{INSTR}:3 getOpcode"),
        (FOLD, "MI.getOpcode|(", f"{INSTR}:3 getOpcode"),
        (FOLD, "N.get|Opcode", f"{HEADER}:12 getOpcode"),
        (FOLD, "I.|set", f"{INSTR}:4 set"),
        (FOLD, "&& |Kind", f"{FOLD}:4 Kind"),
        (FOLD, "|Node Root", f"{HEADER}:11 Node"),
        (FOLD, '"|Instr.h', f"{HEADER}:1 "),
        (INSTR, "|TWICE", f"{HEADER}:1 TWICE"),
        (SAVED, "= |first", f"{SAVED}:1 first"),
        (SAVED, "return |second", f"{SAVED}:1 second"),
        (FOLD, "Toy::|ADD_rr", "lib/Toy.td:6 ADD"),
        (FOLD, "::|toy_rcp", "lib/Toy.td:7 int_toy_rcp"),
        (FOLD, "num::|AddOp", "lib/Toy.td:9 Num_AddOp"),
        ("test/add.mir", "|ADD_rr", "lib/Toy.td:6 ADD"),
        ("test/add.mir", "ADD_|ri", "lib/Toy.td:6 ADD"),
        ("test/add.mir", "[[|SUM]]", "test/add.mir:5 SUM"),
        ("test/rcp.ll", "call float @llvm.|toy", "lib/Toy.td:7 int_toy_rcp"),
        ("test/rcp.ll", "call float |@one", "test/rcp.ll:1 one"),
        ("test/rcp.ll", "call float @one(float %|x", "test/rcp.ll:5 x"),
        ("test/add.mlir", "num.|add", "lib/Toy.td:9 Num_AddOp"),
        ("test/add.mlir", "%a, |%a", "test/add.mlir:1 a"),
        ("lib/Toy.td", "def |wide :", "lib/Toy.td:11 wide"),
        ("lib/Toy.td", ": |Forms", "lib/Toy.td:2 Forms"),
        ("lib/Toy.td", "_rr : |Instruction", "lib/Base.td:1 Instruction"),
        ("lib/Toy.td", "<|mnemonic>", "lib/Toy.td:2 mnemonic"),
        ("lib/Toy.td", "Typed<|wide>", "lib/Toy.td:10 wide"),
        ("lib/Toy.td", "let |wide", "lib/Toy.td:12 wide"),
        ("lib/Toy.td", "!add(|Num", "lib/Toy.td:12 Num"),
        ("lib/Toy.td", "Typed<|Num>", "lib/Toy.td:8 Num"),
        (HEADER, "int |Value);", f"{HEADER}:7 Value"),
        ("lib/Toy.td", '"|Base.td', "lib/Base.td:1 "),
    ],
)
def test_definition(editor, path, marked, expected):
    editor.open(path, shown(path))
    assert rows(editor, ask(editor, "definition", path, marked)) == [expected]
    assert editor.messages == []


@pytest.mark.parametrize(
    ("path", "marked"),
    [
        (FOLD, "|return isAdd"),
        (FOLD, "|  Node Root"),
        (FOLD, "/* |é"),
        (HEADER, "#|define"),
        ("lib/Toy.td", "|let"),
        ("lib/Toy.td", "!|add"),
        ("test/add.mir", "|name:"),
    ],
)
def test_what_is_no_name_leads_nowhere(editor, path, marked):
    assert not ask(editor, "definition", path, marked)
    assert not editor.messages


def test_a_namespace_leads_to_a_place_that_opens_it(editor):
    assert rows(editor, ask(editor, "definition", FOLD, "namespace |ir")) == [f"{HEADER}:2 ir"]
    assert "`symbol:::ir role:def` lists all" in editor.messages[0]


def test_a_numbered_register_says_why_it_leads_nowhere(editor):
    assert not ask(editor, "definition", "test/add.mir", "COPY %|2")
    assert editor.messages == ["refscope: %2 is only a number, and those are not indexed"]


def test_declaration_and_implementations(editor):
    assert rows(editor, ask(editor, "declaration", INSTR, "::|set(int Value, ")) == [f"{HEADER}:8 set"]
    assert rows(editor, ask(editor, "implementation", HEADER, "virtual bool |run")) == [
        f"{HEADER}:21 run",
        f"{FOLD}:7 run",
    ]


def test_references_are_one_symbols_and_the_unresolved_are_told(editor):
    assert references(editor, FOLD, "MI.|getOpcode") == [f"{each} getOpcode" for each in OPCODE_REFERENCES]
    assert "resolved:no" in editor.messages[0]
    uses = ask(editor, "references", FOLD, "MI.|getOpcode", context=types.ReferenceContext(include_declaration=False))
    assert rows(editor, uses) == [f"{each} getOpcode" for each in (f"{FOLD}:5", f"{FOLD}:12", f"{SAVED}:4")]


def test_other_overloads_are_left_out_and_told(editor):
    assert references(editor, FOLD, "I.|set") == [
        f"{HEADER}:7 set",
        f"{FOLD}:9 set",
        f"{INSTR}:4 set",
        f"{INSTR}:5 set",
    ]
    assert "leaves out 2 references to other overloads" in editor.messages[0]


def test_an_unresolved_name_is_found_by_its_spelling_and_says_so(editor):
    assert len(references(editor, FOLD, "Unknown.|getOpcode")) == 8
    assert "getOpcode could not be resolved" in editor.messages[0]


@pytest.mark.parametrize(("path", "marked"), [(FOLD, "Toy::|ADD_rr"), ("test/add.mir", "|ADD_rr")])
def test_references_cross_languages(editor, path, marked):
    assert references(editor, path, marked) == [f"{FOLD}:5 ADD_rr", "lib/Toy.td:6 ADD", "test/add.mir:7 ADD_rr"]


def test_hover(editor):
    hover = ask(editor, "hover", FOLD, "MI.get|Opcode")
    assert covered(FILES[FOLD], hover.range) == "getOpcode"
    assert hover.contents.value.split("\n\n") == [
        "method `ir::Instr::getOpcode`",
        "```cpp\nunsigned getOpcode() const\n```",
        "```text\nSays what it does.\n```",
        f"{HEADER}:6",
    ]
    assert 'defm ADD : Forms<"add">;' in ask(editor, "hover", "test/add.mir", "|ADD_rr").contents.value


def test_hover_describes_a_forward_declared_type_by_its_definition(editor):
    paragraphs = ask(editor, "hover", "mini/Ahead.cpp", "ir::|Folder").contents.value.split("\n\n")
    assert paragraphs == ["type `ir::Folder`", "```cpp\nstruct Folder : Pass\n```", "Bases: ir::Pass", f"{HEADER}:17"]


def test_an_operands_enumerator_is_not_taken_for_a_record_of_its_name(editor):
    assert not ask(editor, "definition", "mini/Ahead.cpp", "OpName::|wide")
    assert "is generated from the instructions' operands named $wide" in editor.messages[0]


def test_document_symbols(editor):
    def outline(path):
        def nested(symbols):
            return {each.name: nested(each.children or ()) for each in symbols}

        params = types.DocumentSymbolParams(types.TextDocumentIdentifier(editor.uri(path)))
        return nested(editor.request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, params))

    header = outline(HEADER)
    assert list(header) == ["TWICE", "ir"]
    assert list(header["ir"]) == ["Instr", "Node", "Pass", "Folder", "FastFolder"]
    assert list(header["ir"]["Instr"]) == ["getOpcode", "set", "Size"]
    assert list(outline(FOLD)) == ["isAdd", "ir::Folder::run"]
    assert list(outline("lib/Base.td")) == ["Instruction", "Intrinsic", "Dialect", "Op"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Instr::getOp", [f"{INSTR}:3 getOpcode"]),
        ("fastf", [f"{HEADER}:20 FastFolder"]),
        ("ADD_ri", ["lib/Toy.td:6 ADD"]),
        ("", []),
        ('" OR (', []),
    ],
)
def test_workspace_symbols(editor, typed, expected):
    found = editor.request(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams(typed))
    assert rows(editor, [each.location for each in found]) == expected


def test_call_hierarchy(editor):
    (item,) = ask(editor, "prepareCallHierarchy", FOLD, "return |isAdd")
    (caller,) = editor.request(types.CALL_HIERARCHY_INCOMING_CALLS, types.CallHierarchyIncomingCallsParams(item))
    assert rows(editor, [caller.from_]) == [f"{FOLD}:7 run"]
    assert [(each.start.line, covered(FILES[FOLD], each)) for each in caller.from_ranges] == [(11, "isAdd")]
    callees = editor.request(types.CALL_HIERARCHY_OUTGOING_CALLS, types.CallHierarchyOutgoingCallsParams(item))
    assert [(each.to.detail, [one.start.line for one in each.from_ranges]) for each in callees] == [
        ("ir::Node", [3]),
        ("ir::Instr", [4]),
    ]


def test_type_hierarchy_goes_a_level_at_a_time(editor):
    def step(method, item):
        return editor.request(method, types.METHOD_TO_TYPES[method][2](item))

    (base,) = ask(editor, "prepareTypeHierarchy", HEADER, ": |Pass")
    (middle,) = step(types.TYPE_HIERARCHY_SUBTYPES, base)
    (leaf,) = step(types.TYPE_HIERARCHY_SUBTYPES, middle)
    assert [each.name for each in (base, middle, leaf)] == ["Pass", "Folder", "FastFolder"]
    assert list(step(types.TYPE_HIERARCHY_SUPERTYPES, leaf)) == [middle]


def test_unsaved_edits_move_the_cursor_and_the_answers(editor):
    editor.open(FOLD, "// 😀\n\n" + FILES[FOLD].replace("return /* é😀 */ MI.", "return 1 &&\n    /* 😀😀 */ MI."))
    editor.open(INSTR, FILES[INSTR].replace("unsigned Instr::", "\ninline unsigned\nInstr::"))
    assert rows(editor, ask(editor, "definition", FOLD, "MI.|getOpcode")) == [f"{INSTR}:5 getOpcode"]
    places = [f"{HEADER}:6", f"{FOLD}:8", f"{FOLD}:15", f"{INSTR}:5", f"{SAVED}:4"]
    assert references(editor, FOLD, "MI.|getOpcode") == [f"{each} getOpcode" for each in places]


def test_a_name_that_is_typed_or_retargeted_is_not_taken_for_what_stood_there(editor):
    editor.open(FOLD, FILES[FOLD].replace("Kind = N.", "Kind = MI.").replace("Node Root;", "Node Root; Toy::ADD_ri;"))
    assert rows(editor, ask(editor, "definition", FOLD, "= MI.|getOpcode")) == [f"{INSTR}:3 getOpcode"]
    assert "is new here" in editor.messages[0]
    assert rows(editor, ask(editor, "definition", FOLD, "|ADD_ri")) == ["lib/Toy.td:6 ADD"]


def test_references_tell_of_what_edits_removed_and_added(editor):
    editor.open(INSTR, FILES[INSTR] + "// Nothing to do with it.\n")
    editor.open(FOLD, FILES[FOLD].replace(" || I.getOpcode()", ""))
    editor.open("test/rcp.ll", FILES["test/rcp.ll"] + "; getOpcode\n")
    editor.open("lib/New.cpp", "int x = I.getOpcode();\n")
    assert len(references(editor, FOLD, "MI.|getOpcode")) == len(OPCODE_REFERENCES) - 1
    assert f"leaves out 1 place since edited away, in {FOLD}" in editor.messages[0]
    assert "what was added to lib/New.cpp, test/rcp.ll since the ingest is not listed" in editor.messages[0]


@pytest.mark.parametrize(("path", "name"), [(SAVED, "first"), ("lib/marked.cpp", "one")])
def test_an_editor_may_keep_the_byte_order_mark(editor, path, name):
    editor.open(path, FILES[path])
    assert references(editor, path, f"= |{name}") == [f"{path}:1 {name}"] * 2


@pytest.mark.parametrize(("path", "reason"), [("../other/notes.txt", "is outside"), ("lib/New.cpp", "toy has no file")])
def test_a_file_outside_the_source_is_an_error(editor, path, reason):
    with pytest.raises(JsonRpcException, match=reason) as raised:
        editor.at("definition", path, 0, 0)
    assert raised.value.code == types.LSPErrorCodes.RequestFailed
    assert editor.messages == [raised.value.message]
    assert not editor.at("definition", FOLD, 10**6, 10**6)


def test_a_hover_outside_the_source_says_so_once(editor):
    for count in 1, 0:
        with pytest.raises(JsonRpcException, match="is outside"):
            editor.at("hover", "../other/hovered.txt", 0, 0)
        assert len(editor.messages) == count


def test_with_no_root_the_nearest_ingested_folder_is_taken(tmp_path, monkeypatch):
    outer = write_tree(tmp_path / "outer", {"inner/lib/a.txt": "a\n"})
    with Index(tmp_path / "store") as index:
        for folder in outer, outer / "inner":
            index.ingest(folder)
    monkeypatch.chdir(outer / "inner/lib")
    with closing(LocalClient(Settings(store=str(tmp_path / "store")))) as client:
        assert open_workspace(client, None, None)[:2] == ("inner", outer / "inner")


def test_another_checkout_through_a_server_that_then_stops(project, tmp_path):
    root = shutil.copytree(project, tmp_path / "clone")
    (root / INSTR).write_text("\n\n" + FILES[INSTR])
    with (
        serving(store=project.parent / "store") as server,
        editing(root, environment(), "--server", server.url, "--source", "toy", encodings=["utf-8"]) as editor,
    ):
        cursor = position(FILES[FOLD], "MI.|getOpcode", "utf-8")
        found = editor.at("references", FOLD, *cursor, context=WITH_DECLARATIONS)
        assert [each.range.start.line + 1 for each in found] == [6, 5, 12, 5, 4]
        assert found[1].range.start == types.Position(*cursor)
        assert "Says what it does." in editor.at("hover", FOLD, *cursor).contents.value
        cut = server.get("navigate", source="toy", path=HEADER, line=6, column=12, to="references", limit=2).json
        assert len(cut["spots"]) == 2 and "only the first 2 of 5 places are listed" in cut["warnings"][-1]

        server.process.terminate()
        server.process.wait()
        for _ in range(2):
            with pytest.raises(JsonRpcException, match="Connection refused"):
                editor.at("definition", FOLD, *cursor)
