import codecs

import pytest
from msgspec.structs import replace

from refscope.errors import InputError, NotFoundError
from refscope.features.trace import answering, tracing
from refscope.features.trace.leads import diagnostics, follower, printers
from refscope.features.trace.tracing import trace
from refscope.index.reader import IndexReader
from tests.features.trace.toy import SELECTOR, TOY

SELECT = "toy::Selector::select"
WIDE = 'N->isVector() == Wide && "a wide node should be a vector iff its operand " "is a vector!"'
CRASH = """\
LLVM ERROR: Cannot choose: call to %printf
Stack dump:
2.\tRunning pass 'Toy Instruction Selection' on function '@f'
 #0 0x00007f0000000001 toy::Selector::giveUp(toy::Node*) (/opt/lib/libToy.so+0x10)
 #1 0x00007f0000000002 toy::Selector::select(toy::Node*, unsigned int) (/opt/lib/libToy.so+0x20)
 #2 0x00007f0000000003 (/opt/lib/libToy.so+0x30)
 #3 0x00007f0000000004 toy::vanished() (/opt/lib/libToy.so+0x40)
 #4 0x00007f0000000005 abort ./stdlib/./stdlib/abort.c:81:7
"""


@pytest.fixture(scope="module")
def reader(index):
    other = {"lib/Only.cpp": "void toy::only() {}\n", "DiagnosticKinds.td": 'def e : E<"no table has this format">;\n'}
    return index(toy=TOY, zebra={"lib/Selector.cpp": "\n\n\n" + SELECTOR, **other})


def leads(reader, paste, source="toy"):
    found = trace(reader, paste.encode(), source).leads
    return [(each.path.rpartition("/")[2], each.line, each.relation) for each in found]


def test_a_crash_leads_line_by_line_and_says_what_led_nowhere(reader):
    traced = trace(reader, CRASH.encode(), "toy")
    assert [(each.pasted_line, each.what, each.name, each.line, each.relation) for each in traced.leads] == [
        (1, "error", "toy::Selector::giveUp", 19, "message"),
        (3, "pass", "Toy Instruction Selection", 1, "registration"),
        (3, "pass", "Toy Instruction Selection", 26, "definition"),
        (4, "frame", "toy::Selector::giveUp", 18, "definition"),
        (5, "frame", SELECT, 9, "definition"),
        (5, "frame", SELECT, 15, "call"),
    ]
    first = traced.leads[0]
    assert first.text[first.matches[0].start : first.matches[0].end] == '"Cannot choose: "'
    assert traced.warnings == [
        "line 6 led nowhere: the frame has no symbol",
        "line 7 led nowhere: no function of that name is defined here",
        "line 8 led nowhere: the frame is in the system's libraries",
    ]


@pytest.mark.parametrize(
    ("paste", "wanted"),
    [
        ("4  llc  0x0000000100000001 _ZN3toy8Selector6selectEPNS_4NodeE + 52", [(8, "definition")]),
        (f"#1 0x1 {SELECT}(toy::Node*, unsigned int) /b/lib/Selector.cpp:14:7", [(14, "line"), (9, "definition")]),
        (f"#1 0x1 {SELECT}(toy::Node*, unsigned int) /b/lib/Selector.cpp:20:7", [(9, "definition")]),
        ("#1 0x1 select /b/lib/Selector.cpp:13:3", [(13, "line"), (9, "definition")]),
        (
            "#1 0x1 toy::(anonymous namespace)::Legacy::runOnMachineFunction(F&)::$_0::operator()() const",
            [(26, "definition")],
        ),
        ("#1 0x1 toy::operator<<(toy::Stream&, toy::Node&)", [(37, "definition")]),
        ("#1 0x1 toy::Selector::generated(int)", [(3, "class")]),
        (
            f"llc: /b/Selector.cpp:999: void {SELECT}(Node*, unsigned int): Assertion `{WIDE}' failed.",
            [(11, "message"), (10, "line")],
        ),
        (f"Assertion failed: ({WIDE}), function renamed, file Moved.cpp, line 5.", [(11, "message"), (10, "line")]),
        ("Assertion failed: Depth<8, file C:\\b\\lib\\Selector.cpp, line 700", [(13, "line")]),
        (f'llc: a.cpp:1: {SELECT}(Node*, unsigned): Assertion `Depth < 8 && "too deep"\' failed.', [(13, "line")]),
        (f"llc: a.cpp:1: {SELECT}(Node*, unsigned): Assertion `gone' failed.", [(9, "definition")]),
        ("Unknown node kind\nUNREACHABLE executed at /b/Moved.cpp:3!", [(16, "line"), (16, "line")]),
        ("UNREACHABLE executed at /b/lib/Selector.cpp:16!", [(16, "line")]),
        ("LLVM ERROR: register r9 is reserved for threads", [(28, "message")]),
        ("fatal error: error in backend: slot 3 overlaps slot 4", [(30, "message")]),
        ("llc: error: frame of 4096 bytes is too large", [(31, "message")]),
        ("LLVM ERROR: cannot lower: %2:gpr(s32) = G_FADD %0, %1 (in function: main)", [(38, "message")]),
        (f"llc: /b/Selector.cpp:13: void {SELECT}(Node*, unsigned int): Assertion `Depth < 8 &&", [(13, "line")]),
        ("register r9 is reserved for r10", [(28, "message")]),
        ("a.c:1:1: warning: name hides a stranger that no format knows", []),
    ],
)
def test_where_each_form_leads(reader, paste, wanted):
    assert leads(reader, paste) == [("Selector.cpp", *each) for each in wanted]


def test_a_line_number_that_the_callee_contradicts_is_not_trusted(reader):
    paste = f"#0 0x1 giveUp /b/Selector.cpp:22:3\n#1 0x2 {SELECT}(toy::Node*, unsigned int) /b/Selector.cpp:10:3\n"
    assert [each[1:] for each in leads(reader, paste)[2:]] == [(9, "definition"), (15, "call")]


def test_the_rest_of_the_paste_chooses_among_equals(reader):
    assert leads(reader, "LLVM ERROR: out of registers\n#0 0x1 toy::second()")[0] == ("Other.cpp", 4, "message")
    assert leads(reader, "#9 0x1 main (/usr/bin/opt-19+0x10)") == [("opt.cpp", 1, "definition")]
    assert [leads(reader, f"#0 0x1 dumpStack() ({each}+0x1)") for each in ("libA.so", "llc.exe")] == [
        [("Signals.cpp", line, "definition")] for line in (1, 2)
    ]
    assert [leads(reader, f"#0 0x1 toy::Runner<toy::{each}>::run(toy::{each}&)") for each in ("Module", "Loop")] == [
        [("Other.cpp", line, "definition")] for line in (5, 7)
    ]


def test_passes_of_the_new_manager(reader):
    run = ("Selector.cpp", 36, "definition")
    flag = '1.\tRunning pass "toy-fold<max=1>" on function "f"'
    assert leads(reader, flag) == [("PassRegistry.def", 1, "registration"), run]
    assert leads(reader, "Running pass: FoldPass on f (3 instructions)") == [run]


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ("warning: name hides a field of 'S' [-Whiding]", ["warn_hides"]),
        ("error: name hides a local [-Werror,-Whiding]", ["warn_hides"]),
        ("error: name hides a local", ["err_hides", "warn_hides"]),
        ("error: the 2nd destructor of 'a::B' is deleted", ["err_deleted"]),
        ("note: it takes 1 argument, and 7 are given", ["note_count"]),
        ("note: it takes 2 arguments, and one is given", ["note_count"]),
        ("error: cannot convert 'int' to 'long' at 100% strength", ["err_convert"]),
        ("warning: anything at all [-Wuser-text]", ["warn_user"]),
        ("error: the 2nd operator of 'a::B' is deleted", []),
    ],
)
def test_clangs_diagnostics(reader, message, names):
    found = trace(reader, f"/x/a.cpp:3:4: {message}\n    3 | int x;\n      |     ^\n".encode(), "toy").leads
    assert list(dict.fromkeys(each.name for each in found if each.what == "diagnostic")) == names


def test_a_diagnostic_has_its_definition_its_uses_and_its_group(reader):
    wanted = [("Diagnostic.td", 10, "definition"), ("Sema.cpp", 2, "use"), ("Diagnostic.td", 9, "group")]
    assert leads(reader, "warning: name hides a local [-Whiding]") == wanted
    for message in b"error: name hides a local", b"error: no table has this format":
        assert "has no table of Clang's diagnostics" in trace(reader, message, "zebra").lines[0].remark


def test_mlirs_errors(reader):
    operation = ("ToyOps.td", 13, "operation")

    def of(message):
        return leads(reader, f"in.mlir:2:8: error: 'toy.sum' op {message}")

    assert of("operand #0 must be variadic of whole number, but got 'f32'") == [
        operation,
        ("ToyOps.td", 11, "constraint"),
    ]
    assert of("failed to verify that all widths agree") == [operation, ("ToyOps.td", 12, "constraint")]
    assert of("requires attribute 'axis'") == [operation]
    assert of("expects 2 terms, but has 3") == [("ToyOps.cpp", 2, "message"), ("ToyOps.cpp", 1, "message"), operation]


def test_a_failed_check_is_found_by_its_text_inside_a_ci_log(reader):
    lines = [
        "FAIL: LLVM :: Toy/add.ll (3 of 9)",
        "# | \x1b[1m/runner/test/Toy/add.ll:40:15: \x1b[0m\x1b[0;1;31merror: \x1b[0m"
        "CHECK-NEXT: expected string not found in input",
        "# | ; CHECK-NEXT: add r0, r1",
        "# | <stdin>:7:1: note: scanning from here",
        "# | <<<<<<",
        "# | 7: a.c:1:1: error: name hides a local",
        "# | >>>>>>",
    ]
    traced = trace(reader, "".join(f"2025-03-01T10:00:00.1234567Z {line}\r\n" for line in lines).encode(), "toy")
    assert [(each.pasted_line, each.what, each.line) for each in traced.leads] == [(1, "check", 1), (2, "check", 4)]
    assert not traced.warnings


def test_the_source_that_fits_is_chosen_and_the_others_fill_in(reader):
    def sources(line):
        paste = f"llc: Selector.cpp:{line}: f(): Assertion `Depth < 8' failed.\n#0 0x1 toy::only()"
        return [each.source for each in trace(reader, paste.encode()).leads]

    assert (sources(13), sources(16)) == (["toy", "zebra"], ["zebra", "zebra"])


@pytest.mark.parametrize("save", [lambda text: text.encode("utf-16"), lambda text: codecs.BOM_UTF8 + text.encode()])
def test_a_saved_log_reads_the_same(reader, save):
    assert trace(reader, save(CRASH.replace("\n", "\r\n").strip()), "toy") == trace(reader, CRASH.encode(), "toy")


def test_bad_input(reader):
    for paste in b"Dear all,\nthe build is fine!\n", b"\n \n":
        traced = trace(reader, paste)
        assert (traced.lines, traced.leads, traced.warnings) == ([], [], [answering.NOTHING_RECOGNISED])
    with pytest.raises(InputError, match="not text"):
        trace(reader, b"\x7fELF\x02\x01\x01" + bytes(range(256)) * 4)
    with pytest.raises(NotFoundError, match="toy, zebra"):
        trace(reader, CRASH.encode(), "absent")


def test_bounds_are_stated_and_spare_the_crash_at_the_end(reader, monkeypatch):
    monkeypatch.setattr(tracing, "MOST_CLUES", 3)
    monkeypatch.setattr(answering, "MOST_REPEATS", 2)
    noise = "".join(f"a.c:{n}:1: warning: name hides a field of 'S{n % 5}'\n" for n in range(50))
    traced = trace(reader, f"{noise}LLVM ERROR: slot 1 overlaps slot 2\n".encode(), "toy")
    assert [(each.line, each.same_as) for each in traced.lines] == [(1, None), (2, None), (6, 1), (7, 2), (51, None)]
    assert {each.pasted_line for each in traced.leads} == {1, 2, 6, 7, 51}
    assert traced.warnings == [
        "nothing was looked up for lines 3, 4, 5, 8, 9, 10, 13, 14, 15, 18, 19, 20 and 18 more, "
        "as the limit is 3 distinct lines",
        "16 lines that repeat earlier ones are left out",
    ]


def test_past_a_bound_a_diagnostic_comes_without_its_uses_and_says_so(reader, monkeypatch):
    monkeypatch.setattr(diagnostics, "MOST_WITH_USES", 0)
    traced = trace(reader, b"warning: name hides a local [-Whiding]", "toy")
    assert [each.relation for each in traced.leads] == ["definition", "group"]
    assert traced.lines[0].remark == "the paste has too many diagnostics to list the uses of warn_hides"
    assert traced.warnings == ["line 1 led to a doubtful or partial answer: see the remark on each"]


def test_messages_share_an_allowance_and_one_that_is_hurried_says_so(reader, monkeypatch):
    monkeypatch.setattr(printers, "ALLOWANCE", 1)
    paste = b"LLVM ERROR: slot 1 overlaps slot 2\nLLVM ERROR: out of registers\n"
    assert not trace(reader, paste, "toy").warnings
    monkeypatch.setattr(printers, "_HURRIED_READ", 0)
    traced = trace(reader, paste, "toy")
    assert [each.pasted_line for each in traced.leads] == [1] and traced.lines[1].remark.endswith(follower.HURRIED)


def test_what_the_clock_cuts_is_named(reader):
    late = IndexReader(reader.store, replace(reader.settings, query_seconds=1e-9))
    assert trace(late, b"LLVM ERROR: out of registers").warnings == [
        "1 of 2 sources were not tried, as time ran out (REFSCOPE_QUERY_SECONDS)",
        "nothing was looked up for line 1, as time ran out (REFSCOPE_QUERY_SECONDS)",
    ]


def test_a_store_of_the_first_format_says_what_it_lacks(format_1):
    assert "refscope reindex" in trace(format_1, b"a.c:1:1: error: name hides a local").warnings[0]
