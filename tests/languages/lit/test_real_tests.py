"""Known answers in LLVM 19's own tests."""

import pytest

from refscope.inputs.listings.reading import excerpts_of, parse_listing
from tests.languages.lit.reading import read, read_rows


@pytest.fixture
def open_test(llvm):
    return lambda path: read(path, (llvm(19) / "llvm/test/CodeGen" / path).read_bytes())


def test_variables_match_the_listing(open_test, shared):
    raw = (shared / "listings/mir-DEF.txt").read_bytes()
    [(path, excerpt)], _ = excerpts_of(parse_listing(raw, "mir-DEF.txt"), "mir-DEF.txt")
    rows, whole = read_rows(path, excerpt), open_test("AMDGPU/si-fold-aligned-agprs.mir")
    assert (rows.language, rows.lines_of("DEF")) == ("mir", list(range(1, 27)))
    assert whole.lines_of("DEF") == [row.line for row in excerpt.rows]
    assert len(whole.lines_of("DEF", "def")) == len(rows.lines_of("DEF", "def")) == 13
    assert len({whole.function_on(line) for line in whole.lines_of("DEF")}) == 13
    assert "DEF>145" in whole.symbols(146).split()


@pytest.mark.parametrize("name", ["amdgpu-addReg", "amdgpu-addUse", "spirv-TargetOpcode", "spirv-addDef"])
def test_the_other_listings_are_cpp(shared, name):
    [(path, excerpt)], _ = excerpts_of(parse_listing((shared / f"listings/{name}.txt").read_bytes(), name), name)
    assert read_rows(path, excerpt).language == "cpp"


@pytest.mark.parametrize(
    ("path", "line", "symbol", "function"),
    [
        ("AMDGPU/llvm.amdgcn.rcp.ll", 12, "v_mov_b32_e32:check", "rcp_undef_f32"),
        ("AMDGPU/GlobalISel/sdiv.i32.ll", 8, "v_sdiv_i32:check", "v_sdiv_i32"),
        ("RISCV/add-imm.ll", 3, "RV32I:run", None),
        ("AMDGPU/si-lower-control-flow.mir", 2, "si-lower-control-flow:run", None),
        ("AMDGPU/GlobalISel/inst-select-icmp.mir", 1, "VCCRC:def", None),
        ("AMDGPU/simplify-libcalls.ll", 762, "NOUNWIND>761", "test_read_pipe"),
        ("AMDGPU/GlobalISel/bug-legalization-artifact-combiner-dead-def.mir", 6, "ret", "value_finder_bug"),
        ("SPIRV/AtomicCompareExchange.ll", 4, "Int>3", "test"),
    ],
)
def test_construct(open_test, path, line, symbol, function):
    reading = open_test(path)
    assert symbol in reading.symbols(line).split()
    assert reading.function_on(line) == function


def test_a_disabled_run_line_is_a_comment(open_test):
    assert open_test("AMDGPU/GlobalISel/load-local.128.ll").symbols(8) == ""
