import pickle
from itertools import count

from refscope.index.globs import Glob, Wild
from refscope.index.reader import IndexReader
from refscope.links.linker import LinkRequest
from refscope.links.tablegen.linker import link_tablegen
from refscope.links.tablegen.lookup import generated

TARGETS = "ABCDEF"
TREE = {
    "include/base/Base.td": """\
multiclass Forms { def rr; def NAME # "ri"; }
multiclass Sizes
  : Forms {
  defm 32 :
    Forms;
}
defm Shared : Forms;
foreach n = [4] in def Width # n { int bits_ = !mul(n, 8); }
""",
    **{f"lib/{name}/{name}.td": 'include "base/Base.td"\ninclude "Instrs.td"\n' for name in TARGETS},
    **{f"lib/{name}/Instrs.td": f"defm {name}DD : Sizes;\ndef {name} # Width4.bits_;\n" for name in TARGETS},
}


def relink(project, known):
    """Links the source `main` again. Gives the result, and how many units were expanded."""
    expanded, numbers = [], count()

    def map_units(function, units):
        expanded.extend(units)
        return [pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(unit))) for unit in units]

    files = project.reader.source("main").files()
    return link_tablegen(
        LinkRequest(IndexReader(project.store), files, known, lambda: f"again{next(numbers)}", map_units)
    ), len(expanded)


def test_every_link_of_a_chain_is_a_hit(module_project):
    assert module_project.ingest(TREE).warnings == []
    assert module_project.lines("def:ADD32ri") == "Base.td:1 Base.td:5 Instrs.td:1"
    hits = module_project.hits("def:ADDri")
    assert [hit.text[hit.matches[0].start : hit.matches[0].end] for hit in hits] == ['NAME # "ri"', "Forms", "Sizes"]
    assert [(site.path, site.line) for site in hits[0].matches[0].chain] == [
        ("lib/A/Instrs.td", 1),
        ("include/base/Base.td", 3),
        ("include/base/Base.td", 1),
    ]
    assert module_project.lines("def:add32RI case:no") == module_project.lines("def:ADD32ri")
    assert module_project.lines("def:*D32r? path:lib/B|lib/C") == "Instrs.td:1 Instrs.td:1"
    assert module_project.lines("def:ADD32") == ""


def test_a_name_may_depend_on_a_record_that_a_library_generates(project):
    project.ingest(TREE)
    assert project.lines("def:F32") == "Instrs.td:2"


def test_a_name_that_many_roots_share_has_one_chain(project):
    project.ingest(TREE | {"lib/G/G.td": 'include "../A/A.td"', "lib/H/H.td": 'include "../A/A.td"'})
    for name in "Sharedrr", "ADDrr":
        assert len(generated(project.reader.source("main"), Glob.of(name))) == 1


def test_a_root_that_switches_a_library_off_does_not_hide_it(project):
    library = "#ifndef BARE\nforeach n = [1] in def Full # n;\n#else\nforeach n = [1] in def Bare # n;\n#endif\n"
    roots = {f"{n}/root.td": 'include "lib.td" // a longer file than the other' for n in range(6)}
    project.ingest(roots | {"lib.td": library, "test.td": '#define BARE\ninclude "lib.td"'})
    assert project.lines("def:Full1|Bare1") == "lib.td:2 lib.td:4"


def test_a_file_that_two_roots_read_differently_gives_both_names(project):
    roots = {f"{name}/root.td": f'defvar P = "{name}";\ninclude "part.td"' for name in "XY"}
    project.ingest(roots | {"part.td": "foreach p = [P] in def p # Reg;"})
    assert project.lines("def:XReg") == project.lines("def:YReg") == "part.td:1"


def test_a_let_reaches_into_included_files(project):
    root = 'class C { int n = 0; }\nlet n = 1 in { include "b.td" }\nforeach n = [B.n, D.n] in def R # n;'
    project.ingest({"a.td": root, "b.td": 'include "c.td"\nlet n = 2 in def D : C;', "c.td": "def B : C;"})
    assert [each.name for each in generated(project.reader.source("main"), Glob(("R", Wild.ANY)))] == ["R1", "R2"]


def test_only_units_that_read_a_changed_file_are_redone(project):
    project.ingest(TREE)
    first = project.reader.source("main").manifest.derived
    linked, expanded = relink(project, first)
    assert (linked.derived, expanded) == (first, 0)

    project.ingest(TREE | {"lib/F/Instrs.td": TREE["lib/F/Instrs.td"] + "defm SUB : Forms;"}, "branch")
    branch = project.reader.source("branch").manifest.derived
    assert len(set(branch.values()) - set(first.values())) == 2  # the target, and the plan
    assert relink(project, branch)[1] == 1
    assert project.lines("def:SUBrr source:branch") == "Base.td:1 Instrs.td:3"
    assert project.lines("def:SUBrr source:main") == ""

    project.ingest(TREE | {"include/base/Base.td": "\n" + TREE["include/base/Base.td"]})
    assert project.lines("def:ADDrr source:main") == "Base.td:2 Base.td:4 Instrs.td:1"


def test_an_include_that_arrives_later_is_noticed(project):
    target = {path: text for path, text in TREE.items() if path.startswith("lib/A/")}
    assert project.ingest(target).warnings == [
        'lib/A/A.td: the TableGen include "base/Base.td" is not in this source',
        "lib/A/Instrs.td:1: TableGen names from here may be missing: Sizes is unknown (and at 1 more in this file)",
    ]
    assert len(project.ingest(target).warnings) == 2
    assert project.ingest(target | {"include/base/Base.td": TREE["include/base/Base.td"]}).warnings == []
    assert project.lines("def:ADDrr") == "Base.td:1 Base.td:3 Instrs.td:1"


def test_files_whose_root_is_missing_lean_on_their_neighbours(project):
    project.ingest({"T/Formats.td": "multiclass M { def rr; }", "T/Instrs.td": "defm ADD : M;"})
    assert project.lines("def:ADDrr") == "Formats.td:1 Instrs.td:1"


def test_files_that_only_include_each_other_are_expanded(project):
    project.ingest({"a.td": 'include "b.td"\ndef A # 1;', "b.td": 'include "a.td"\ninclude "c.inc"', "c.inc": "def C;"})
    assert project.lines("def:A1|C") == "a.td:2 c.inc:1"


def test_columns_and_names_beyond_ascii(project):
    project.ingest({"a.td": '/* é */ def "ü" # 1;\n'})
    (hit,) = project.hits("def:ü1")
    assert hit.text[hit.matches[0].start : hit.matches[0].end] == '"ü" # 1'


def test_a_source_without_tablegen_stores_nothing(project):
    project.ingest({"a.c": "int a;"})
    assert not [name for name in project.reader.source("main").manifest.derived if name.startswith("tablegen")]
