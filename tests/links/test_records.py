"""`record`, from an ingest to the answer."""

import pytest

from refscope.errors import InputError, NotFoundError
from refscope.features.record import RECORD, RecordParameters
from refscope.features.record.text import as_text
from refscope.features.record.types import Setting
from refscope.ingest.service import ingest_path
from refscope.model import Site

BASE = """\
class Instruction<string asm> {
  string Namespace = "";
  string AsmString = asm;
  list<Instruction> Peers = [];
  field bits<4> Inst;
}
class Intrinsic { string LLVMName = ""; }
class SDNode<string opcode> { string Opcode = opcode; }
class Pass<string flag> { string argument = flag; }
def COPY : Instruction<"copy">;
def int_gpu_rcp : Intrinsic;
"""
GPU = """\
include "Base.td"
class I<string asm> : Instruction<asm> { let Namespace = "GPU"; bits<2> rd; let Inst{1-0} = rd; }
multiclass Forms<string stem> {
  defvar text = stem # " é";
  def rr : I<text> {
    let Inst{3} = 1;
  }
}
multiclass Widths<string stem> { defm "32" : Forms<stem>; }
defm MUL : Widths<"mul">;
let Peers = [MUL32rr, !cast<Instruction>("MUL" # 32 # "rr"), Instruction<"inner">] in
def ADD : I<"add">;
let Peers = [MUL32rr] in def SUB : I<MUL32rr.AsmString>;
if 1 then def WHEN : I<"when">;
if 0 then def NEVER : I<"never">;
def shuffle : SDNode<"GPUISD::SHUF">;
def FoldPass : Pass<"gpu-fold">;
def ORPHAN : Missing { int Size = 1; }
def GUESS {
  string pasted = Absent # "x"; string cast = !cast<string>(Absent); bit same = !eq(Absent, 1);
  bit is_int = !isa<int>(Absent); bit is_pass = !isa<Pass>(ORPHAN); bit sure = !isa<Pass>(ADD);
}
multiclass Late { def TWICE : I<"made">; }
if 0 then def TWICE : I<"never">;
defm "" : Late;
include "More.inc"
foreach n = !novel(1) in def LOST#n;
"""
CPU = 'include "Base.td"\ndef ADD : Instruction<"plus"> { let Namespace = "CPU"; }\n'
FILES = {"Base.td": BASE, "gpu/GPU.td": GPU, "gpu/More.inc": "def INCLUDED;\n", "cpu/CPU.td": CPU}


@pytest.fixture(scope="module")
def linked(module_project):
    module_project.ingest(FILES)
    return module_project


def ask(project, name, **options):
    return RECORD.run(project.reader, RecordParameters(name, **options))


def test_a_generated_record_with_the_lines_that_set_its_fields(linked):
    answer = ask(linked, "MUL32rr")
    (record,) = answer.records
    assert (record.source, record.root, record.classes) == ("main", "gpu/GPU.td", ["Instruction", "I"])
    assert [link.line for link in record.chain] == [10, 9, 5] and record.chain[2].text == "def rr : I<text> {"
    assert record.fields == {
        "Inst": "{ 1, ?, rd{1}, rd{0} }",
        "Namespace": '"GPU"',
        "AsmString": '"mul é"',
        "Peers": "[]",
        "rd": "{ ?, ? }",
    }
    assert record.details["Inst"].set_at == [
        Setting("gpu/GPU.td", 6, "3"),
        Setting("gpu/GPU.td", 2, "1-0"),
        Setting("Base.td", 5, None),
    ]
    assert record.details["AsmString"].given_at == Site("gpu/GPU.td", 4)
    assert answer.warnings == []
    assert 'string AsmString = "mul é"; // Base.td:3 from GPU.td:4' in [
        " ".join(row.split()) for row in as_text(answer)
    ]


def test_records_that_other_statements_generate_are_made_on_demand(linked):
    fields = ask(linked, "SUB").records[0].fields
    assert (fields["Peers"], fields["AsmString"]) == ("[MUL32rr]", '"mul é"')


@pytest.mark.parametrize(
    ("name", "path", "found"),
    [
        ("ADD", None, ["cpu/CPU.td ADD", "gpu/GPU.td ADD"]),
        ("ADD", "gpu/", ["gpu/GPU.td ADD"]),
        ("ADD", "C*.td", ["cpu/CPU.td ADD"]),
        ("CPU::ADD", None, ["cpu/CPU.td ADD"]),
        ("GPU::MUL32rr", None, ["gpu/GPU.td MUL32rr"]),
        ("COPY", "gpu/", ["gpu/GPU.td COPY"]),
        ("llvm.gpu.rcp.f32", "cpu", ["cpu/CPU.td int_gpu_rcp"]),
        ("GPUISD::SHUF", None, ["gpu/GPU.td shuffle"]),
        ("gpu-fold", None, ["gpu/GPU.td FoldPass"]),
        ("WHEN", None, ["gpu/GPU.td WHEN"]),
        ("TWICE", None, ["gpu/GPU.td TWICE"]),
        ("INCLUDED", None, ["gpu/GPU.td INCLUDED"]),
    ],
)
def test_spellings_and_paths(linked, name, path, found):
    assert [f"{record.root} {record.name}" for record in ask(linked, name, path=path).records] == found


def test_records_past_the_limit_are_listed(linked):
    answer = ask(linked, "ADD", limit=1)
    assert [(other.path, other.line) for other in answer.others] == [("gpu/GPU.td", 12)]
    assert len(answer.records) == 1 and "also at gpu/GPU.td:12 in main" in answer.warnings[0]


def test_a_value_that_is_not_certain_is_null_with_a_warning(linked):
    answer = ask(linked, "GPU::ADD")
    (record,), (warning,) = answer.records, answer.warnings
    assert record.fields["Peers"] is None and "Peers" in warning and "anonymous" in warning
    assert record.details["Peers"].approximation == '[MUL32rr, MUL32rr, Instruction<"inner">]'
    answer = ask(linked, "ORPHAN")
    assert answer.records[0].fields == {"Size": None} and "the class Missing" in answer.warnings[0]


@pytest.mark.parametrize(
    ("name", "path", "said", "suggestions"),
    [
        ("MUL", None, "MUL is a defm at gpu/GPU.td:10", ["MUL32rr"]),
        ("Instruction", None, "is a class at Base.td:1", []),
        ("rr", None, "is a def inside a multiclass", []),
        ("mul32RR", None, "no TableGen record is named mul32RR", ["MUL32rr"]),
        ("MUL32rx", None, "did you mean MUL32rr?", ["MUL32rr"]),
        ("shufle", None, "did you mean shuffle?", ["shuffle"]),
        ("CPU::SUB", None, "no TableGen record", ["SUB"]),
        ("NEVER", None, "does not hold", []),
        ("SUB", "cpu", "it is at gpu/GPU.td:13", []),
        ('"<b>\0é:: |\n', None, "no TableGen record", []),
        ("::", None, "no TableGen record", []),
    ],
)
def test_a_miss_says_what_there_is(linked, name, path, said, suggestions):
    answer = ask(linked, name, path=path)
    assert (answer.records, answer.suggestions) == ([], suggestions) and said in answer.warnings[0]


def test_nothing_is_worked_out_from_an_unknown_name(linked):
    fields = ask(linked, "GUESS").records[0].fields
    assert fields == dict.fromkeys(["pasted", "cast", "same", "is_int", "is_pass"]) | {"sure": "0"}


def test_a_miss_tells_of_a_statement_that_may_have_made_the_record(linked):
    assert "gpu/GPU.td:27" in ask(linked, "LOST1").warnings[1]
    assert len(ask(linked, "LOST1", path="cpu/").warnings) == 1


def test_bad_parameters(linked):
    with pytest.raises(InputError, match=r"def:MUL\*"):
        ask(linked, "MUL*")
    with pytest.raises(NotFoundError, match="no source named"):
        ask(linked, "ADD", source="other")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_gives_the_same_record(project, tmp_path, encoding):
    text = 'def X {\n  code c = [{a\nb}];\n  string s = "é";\n}'
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/a.td").write_text(text, encoding=encoding, newline="\r\n")
    ingest_path(project.store, tmp_path / "saved", "main")
    assert ask(project, "X").records[0].fields == {"c": "[{a\nb}]", "s": '"é"'}


def test_each_source_answers_from_its_own_files(project):
    project.ingest(FILES)
    project.ingest(FILES | {"Base.td": BASE.replace("= asm", '= asm # "!"')}, "fork")
    found = [(record.source, record.fields["AsmString"]) for record in ask(project, "CPU::ADD").records]
    assert found == [("fork", '"plus!"'), ("main", '"plus"')]
