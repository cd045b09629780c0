import pytest

from refscope.features.impact import IMPACT, ImpactParameters
from refscope.features.impact.text import lit_paths, report_lines
from refscope.features.source_view import open_sources
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.features.impact_tree import DRIVER, EMIT, FOLD, HEADER, HELPER, INSTRS, OPS, PATTERN, SEMA, TREE
from tests.inputs.helpers import write_tree
from tests.support.patches import commit, git, unified

PATIENT = Settings(query_seconds=600)
SHIFT = FOLD, "halve(bits)", "halve(bits + 1)"


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    store = open_store(Settings(store=str(tmp_path_factory.mktemp("store"))))
    ingest_path(store, write_tree(tmp_path_factory.mktemp("tree"), TREE), "tree")
    return IndexReader(store, PATIENT)


def edit(path, old, new, context=3):
    assert old in TREE[path]
    return unified(path, TREE[path], TREE[path].replace(old, new, 1), context)


def undo(path, old, new):
    """The patch that made the stored text."""
    return unified(path, TREE[path].replace(old, new, 1), TREE[path])


def impact(reader, patch, **options):
    return IMPACT.run(reader, ImpactParameters(patch.encode() if isinstance(patch, str) else patch, **options))


def touched(answer):
    return [(each.change, each.kind, each.name, each.line) for each in answer.touched]


def names(items):
    return [each.name for each in items]


def ranking(answer):
    return [test.path.partition("test/")[2] or test.path for test in answer.tests]


def test_on_both_stores_in_the_source_that_fits(index):
    other = {FOLD: TREE[FOLD].replace("halve(bits)", "bits")}
    answer = impact(index(another=other, tree=TREE), edit(*SHIFT), tests=2)
    assert list(report_lines(answer))[:10] == [
        "Files, in tree",
        f"  modified {FOLD}  (the source has the old side)",
        "",
        "Touched",
        f"  changed function foldShift  {FOLD}:6",
        "    called on 1 line",
        f"    └─ FoldPass::run  {FOLD}:22  […]",
        "",
        "Tests, the likeliest 2 of 4",
        "  llvm/test/Transforms/Fold/eager.ll",
    ]
    assert answer.warnings == [
        "no source fits the patch better than tree; --source chooses another",
        "these are the likeliest 2 of 4 tests; --tests 4 gives all",
    ]


@pytest.mark.parametrize(("patch", "holds"), [(edit(*SHIFT), "old"), (edit(*SHIFT, 0), "old"), (undo(*SHIFT), "new")])
def test_either_side_gives_the_same_answer(reader, patch, holds):
    answer = impact(reader, patch)
    assert (answer.files[0].holds, touched(answer), answer.warnings) == (
        holds,
        [("changed", "function", "foldShift", 6)],
        [],
    )
    assert set(ranking(answer)) == {
        "Pipelines/both.ll",
        *(f"Transforms/Fold/{n}.ll" for n in ("basic", "eager", "turn")),
    }
    assert all("runs fold" in test.reasons for test in answer.tests)


def test_callers_to_a_depth_with_the_pass_and_the_unit_test_that_they_are_in(reader):
    answer = impact(reader, edit(HELPER, "/ 2", ">> 1"), depth=2)
    (halve,) = answer.touched
    assert [(site.function, site.depth) for site in halve.callers] == [("foldShift", 1), ("Half", 1), ("run", 2)]
    reasons = {test.path.rpartition("/")[2]: test.reasons[0] for test in answer.tests}
    assert reasons["MathTest.cpp"] == "uses llvm::halve"
    assert reasons["both.ll"] == "runs fold, which leads to llvm::halve"
    assert not any("unittests" in path for path in lit_paths(answer))

    cut = impact(reader, edit(HELPER, "/ 2", ">> 1"), limit=1)
    assert (len(cut.touched[0].callers), cut.touched[0].caller_count, cut.touched[0].callers_truncated) == (1, 2, True)
    assert "--limit 2 gives all" in cut.warnings[0]


def test_declarations_fields_and_macros_in_a_header(reader):
    new = TREE[HEADER].replace("area(int scale) const;", "area(long scale) const;").replace("SIDES 4", "SIDES 5")
    new = '#include "Extra.h"\n// A remark.\n' + new.replace("int corners", "long corners").replace(
        "* scale", "+ scale"
    )
    macro, include, area, corners, override = impact(reader, unified(HEADER, TREE[HEADER], new)).touched
    assert (include.change, include.name, include.in_source) == ("added", '#include "Extra.h"', False)
    assert (macro.name, [each.line for each in macro.users]) == ("SIDES", [5])
    assert (area.kind, area.qualified_symbol, area.callers[0].line) == ("declaration", "llvm::Shape::area", 21)
    assert (names(area.overridden_by), override.overrides) == (["llvm::Square::area"], ["llvm::Shape::area"])
    assert (corners.qualified_symbol, names(corners.users)) == ("llvm::Shape::corners", ["llvm::Square::area"])
    assert override.callers[0].virtual


def test_a_function_whose_address_is_taken_has_a_user(reader):
    (twice,) = impact(reader, edit(HELPER, "2 * value", "value + value")).touched
    assert (twice.caller_count, [each.line for each in twice.users]) == (0, [9])


def test_new_removed_and_moved_functions(reader):
    overload = "static int foldShift(char bits) {\n  return 1;\n}\n\n"
    new = TREE[FOLD].replace(overload, "static int fresh() {\n  return 1;\n}\n\n").replace("id ==", "fresh() ==")
    answer = impact(reader, unified(FOLD, TREE[FOLD], new))
    assert touched(answer) == [
        ("removed", "function", "foldShift", 12),
        ("added", "function", "fresh", 12),
        ("changed", "function", "foldCall", 16),
    ]
    assert (answer.touched[0].caller_count, names(answer.touched[1].patch_callers)) == (0, ["foldCall"])
    assert not impact(reader, unified(FOLD, TREE[FOLD], TREE[FOLD].replace(overload, "") + overload)).touched


def test_a_call_that_a_removal_left_behind(reader):
    (gone,) = impact(reader, undo(SEMA, "void drive", "void has(int) {}\nvoid drive")).touched
    assert (gone.change, gone.in_source, [(s.line, s.name_only) for s in gone.callers]) == (
        "removed",
        False,
        [(5, True)],
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Alu<int code> :", "Alu<bit code> :", {"Alu": ["ADDrr", "MULW"]}),
        ("def ri : Instruction", "def ri : Alu<0>", {"Both": ["ADDri", "ADDrr"]}),
        ("Both<1>", "Both<7>", {"ADD": ["ADDri", "ADDrr"]}),
        ("isCommutable = 1", "isCommutable = 0", {"MULW": [], "NOP": []}),
        ("def NOP : Instruction;\n}", "}\ndef NOP : Instruction;", {"NOP": []}),
        ("(mul a)", "(mul b)", {"anonymous Pat": []}),
    ],
)
def test_records(reader, old, new, expected):
    answer = impact(reader, edit(INSTRS, old, new))
    assert {each.name: names(each.records) for each in answer.touched} == expected
    assert {each.change for each in answer.touched} == {"changed"}


@pytest.mark.parametrize(
    ("patch", "best", "reason"),
    [
        (edit(*SHIFT), "Transforms/Fold/eager.ll", "has fold-eagerly on a RUN line"),
        (edit(FOLD, "id ==", "id !="), "Transforms/Fold/turn.ll", "names Intrinsic::toy_rotate"),
        (edit("llvm/lib/Transforms/Other/Sweep.cpp", "1", "2"), "Pipelines/both.ll", "runs tidy"),
        (edit("llvm/lib/Transforms/Other/Unused.cpp", "1", "2"), "Pipelines/both.ll", "runs tidy, a pass in Other/"),
        (edit(OPS, "1", "2"), "Other/simplify.mlir", "runs canonicalize, which calls fold"),
        (edit(PATTERN, "1", "2"), "Other/small.mlir", "runs toy-shrink, which leads to Narrow::matchAndRewrite"),
        (edit(EMIT, "MULW", "MULW + 1"), "CodeGen/Toy/product.ll", "names Toy::MULW"),
        (edit(INSTRS, "Wide<int", "Wide<bit"), "CodeGen/Toy/product.ll", "names Toy::MULW"),
        (edit(SEMA, "Diag(", "Warn("), "Sema/repeat.c", 'expects "is declared twice here", from warn_twice'),
        (edit(DRIVER, "wants(", "lacks("), "Driver/flags.c", "has fquick-start on a RUN line"),
        (edit("clang/test/Driver/Inputs/list.txt", "one", "two"), "Driver/flags.c", "names its input list.txt"),
    ],
)
def test_the_likeliest_test_and_why(reader, patch, best, reason):
    answer = impact(reader, patch)
    assert ranking(answer)[0] == best and reason in answer.tests[0].reasons


@pytest.mark.parametrize(("folder", "is_followed"), [("lib", True), ("test", False)])
def test_a_call_by_name_is_not_followed_through_a_lit_test(tmp_path, folder, is_followed):
    path, text = "lib/Geo/Shape.cpp", "int area() { return 1; }\n"
    tree = {
        path: text,
        f"{folder}/probe.cpp": "// RUN: true\nvoid probe() { area(); }\n",
        "unittests/Geo/Check.cpp": "void check() { probe(); }\n",
    }
    store = open_store(Settings(store=str(tmp_path / "store")))
    ingest_path(store, write_tree(tmp_path / "tree", tree), "tree")
    (test,) = impact(IndexReader(store, PATIENT), unified(path, text, text.replace("1", "2"))).tests
    assert ("leads to area" in test.reasons) == is_followed


def test_a_record_is_used_by_cpp_and_by_tablegen(reader):
    (record,) = impact(reader, edit(INSTRS, "Wide<2>", "Wide<3>")).touched
    assert [(each.name, each.path, each.line) for each in record.users] == [("emit", EMIT, 4), (None, INSTRS, 14)]


def test_a_target_has_its_folder_and_its_triple(reader):
    answer = impact(reader, edit(EMIT, "MULW", "MULW + 1"))
    assert ranking(answer) == ["CodeGen/Toy/product.ll", "CodeGen/Toy/add.ll", "DebugInfo/lines.ll"]


def test_the_tests_that_a_patch_changes_come_first_and_those_that_it_deletes_not_at_all(reader):
    basic, fresh = "llvm/test/Transforms/Fold/basic.ll", "clang/test/Sema/fresh.c"
    patch = edit(*SHIFT) + unified(basic, TREE[basic], None) + unified(fresh, None, "// RUN: true\nint f() {}\n")
    answer = impact(reader, patch)
    assert (answer.tests[0].path, answer.tests[0].reasons) == (fresh, ["is added by the patch"])
    assert basic not in lit_paths(answer) and names(answer.touched) == ["foldShift"]


def test_a_patch_that_does_not_apply_is_not_said_to_touch_nothing(reader):
    answer = impact(reader, edit(*SHIFT).replace("halve", "third"))
    assert "No C++ or TableGen code is touched by the hunks that apply" in report_lines(answer)


def test_hunks_that_do_not_apply_are_named_and_the_rest_counts(reader):
    new = TREE[FOLD].replace("return 0", "return 9").replace("area(2)", "area(3)")
    patch = unified(FOLD, TREE[FOLD], new, 1).replace("if (Eager)", "if (Lazy)") + unified("llvm/No.cpp", "a\n", "b\n")
    answer = impact(reader, patch)
    assert names(answer.touched) == ["FoldPass::run"]
    assert [(file.holds, [hunk.patch_line for hunk in file.failed]) for file in answer.files] == [
        ("old", [3]),
        ("neither", [15]),
    ]
    assert answer.warnings == [
        f"{FOLD}: left out, as they do not apply, 1 of 2 hunks: @@ -7,3 +7,3 @@ (line 3 of the patch)",
        "tree has no file llvm/No.cpp, so these hunks are left out: @@ -1 +1 @@ (line 15 of the patch)",
    ]


@pytest.mark.parametrize(
    ("old", "new", "remark"),
    [
        ("a/lib/Transforms/Fold/Fold.cpp", "b/lib/Transforms/Fold/Fold.cpp", "under llvm/"),
        (f"/home/me/{FOLD}.orig", f"/home/me/{FOLD}", "without /home/me/"),
        ("Fold.cpp", "Fold.cpp.new", "under llvm/lib/Transforms/Fold/"),
    ],
)
def test_paths_rooted_elsewhere(reader, old, new, remark):
    answer = impact(reader, edit(*SHIFT).replace(f"a/{FOLD}", old).replace(f"b/{FOLD}", new))
    assert (answer.files[0].path, names(answer.touched)) == (FOLD, ["foldShift"])
    assert answer.warnings == [f"the patch's paths were found {remark} in tree"]


@pytest.mark.parametrize(("stored", "holds"), [(0, "old"), (1, "between"), (3, "new")])
def test_a_series_with_a_rename_counts_for_its_net_effect_in_either_order(reader, tmp_path, stored, holds):
    values = ["bits + 1", "bits + 2", "bits + 2", "bits + 3"]
    values = ["bits" if value == values[stored] else value for value in values]
    paths = [FOLD if (step < 2) == (stored < 2) else "llvm/lib/Moved.cpp" for step in range(4)]
    for step, (path, value) in enumerate(zip(paths, values, strict=True)):
        text = TREE[FOLD].replace("halve(bits)", f"halve({value})")
        passing = "int passing() {}\n" * (step == 2)
        commit(tmp_path, ({paths[0]: None} if step == 2 else {}) | {path: text + passing})
    for command in ("format-patch -3 --stdout", "log -p -3", "log -p -3 -U0", "log -p -3 --reverse"):
        answer = impact(reader, git(tmp_path, *command.split()))
        assert [(file.status, file.holds, file.failed) for file in answer.files] == [("renamed", holds, [])]
        assert touched(answer) == [("changed", "function", "foldShift", 6)]
        assert (answer.touched[0].path, answer.touched[0].caller_count) == (FOLD, 1)


def test_a_log_that_renames_what_the_source_has_is_one_file(reader, tmp_path):
    commit(tmp_path, {FOLD: TREE[FOLD].replace("halve(bits)", "bits")})
    commit(tmp_path, {FOLD: TREE[FOLD]})
    commit(tmp_path, {FOLD: None, "llvm/lib/Moved.cpp": TREE[FOLD]})
    answer = impact(reader, git(tmp_path, "log", "-p", "-2"))
    assert [(file.status, file.holds) for file in answer.files] == [("renamed", "between")]


@pytest.mark.parametrize(("first", "second", "holds"), [(FOLD, "llvm/Moved.cpp", "old"), (HELPER, FOLD, "new")])
def test_a_new_file_may_take_the_path_of_a_renamed_one(reader, tmp_path, first, second, holds):
    commit(tmp_path, {first: TREE[FOLD]})
    commit(tmp_path, {first: None, second: TREE[FOLD]})
    commit(tmp_path, {first: TREE[HELPER]})
    answer = impact(reader, git(tmp_path, "format-patch", "-2", "--stdout"))
    assert [(each.status, each.holds) for each in answer.files] == [("renamed", holds), ("added", holds)]


def test_a_copy_that_the_source_has_is_read_from_there(reader, tmp_path):
    commit(tmp_path, {"llvm/Base.cpp": TREE[FOLD].replace("halve(bits)", "bits")})
    commit(tmp_path, {FOLD: TREE[FOLD]})
    patch = git(tmp_path, "show", "--find-copies-harder").replace(b"llvm/Base.cpp", HELPER.encode())
    answer = impact(reader, patch)
    assert [(file.status, file.holds) for file in answer.files] == [("copied", "new")]
    assert all(each.in_source for each in answer.touched) and "foldShift" in names(answer.touched)


def test_with_no_context_a_line_that_is_also_elsewhere_goes_where_git_says(reader, tmp_path):
    new = TREE[FOLD].replace("  return id ==", "  int bits = shape.area(2);\n  return id ==")
    commit(tmp_path, {FOLD: TREE[FOLD]})
    commit(tmp_path, {FOLD: new})
    answer = impact(reader, git(tmp_path, "show", "-U0"))
    assert (answer.files[0].holds, names(answer.touched), answer.warnings) == ("old", ["foldCall"], [])
    (warning,) = impact(reader, unified(FOLD, TREE[FOLD], new, 0)).warnings
    assert warning == f"{FOLD}: too little context to be sure of the place: @@ -16,0 +17 @@ (line 3 of the patch)"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("  int corners", "private:\n  int corners", ["private:"]),
        ("namespace llvm", "namespace toy", ["namespace llvm {", "namespace toy {"]),
        ("namespace llvm", '/* Why. */ #include "A.h"\nnamespace llvm', ['/* Why. */ #include "A.h"']),
        ("namespace llvm", "/*\n  A remark.\n*/\nnamespace llvm", []),
    ],
)
def test_any_code_between_the_parts_counts_and_no_comment_does(reader, old, new, expected):
    assert [each.name for each in impact(reader, edit(HEADER, old, new)).touched if each.kind == "lines"] == expected


def test_a_store_with_no_symbols_says_so(format_1):
    source = open_sources(format_1)[0]
    file = next(f for f in source.snapshot.files() if f.language == "cpp" and f.functions and not f.partial)
    answer = impact(format_1, unified(file.path, source.file(file.path).text, None), source=source.name)
    assert {each.change for each in answer.touched} == {"removed"}
    assert any("with no symbols" in warning for warning in answer.warnings)


def test_on_real_llvm(llvm, tmp_path):
    path, test = (
        "llvm/lib/Transforms/InstCombine/InstCombineCompares.cpp",
        "llvm/test/Transforms/InstCombine/known-bits.ll",
    )
    names = path, "llvm/lib/Passes/PassRegistry.def", test, "llvm/test/Transforms/GVN/basic.ll"
    files = {name: (llvm(19) / name).read_text() for name in names}
    store = open_store(Settings(store=str(tmp_path / "store")))
    ingest_path(store, write_tree(tmp_path / "tree", files), "llvm")
    lines = files[path].splitlines(keepends=True)
    lines[6433] = lines[6433].replace("&I)", "&Compare)")
    answer = impact(IndexReader(store, PATIENT), unified(path, files[path], "".join(lines)))
    assert touched(answer) == [("changed", "function", "InstCombinerImpl::foldICmpUsingKnownBits", 6434)]
    assert [site.line for site in answer.touched[0].callers] == [7354]
    assert [(each.path, each.reasons[0]) for each in answer.tests] == [(test, "runs instcombine")]
