"""The strings in TableGen that name a pass or an option."""

import pytest

from refscope.languages.tablegen.analyser import analyse

DRIVER = 'include "llvm/Option/OptParser.td"\n'
SWITCH = 'multiclass Switch<list<int> ids, string name> { def on : Flag<["-"], name>; def off : F<"no-" # name>; }\n'
SHORT = 'class F<string name> : Flag<["-", "--"], name>;\n'


def registered(text: str) -> list[tuple[str, str]]:
    """Each name, with the text that its match spans."""
    names, starts, ends, _ = analyse(text.encode()).registered
    return [(name.decode(), text[start:end]) for name, start, end in zip(names, starts, ends, strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('def Fold : Pass<"toy-fold", "toy::FuncOp">;', ["toy-fold"]),
        ('def Fold : InterfacePass<\n  "toy-fold", "Callable">;', ["toy-fold"]),
        ('def P : Pass<"p"> { let options = [Option<"maxDepth", "max-depth", "int", "1", "">]; }', ["p", "max-depth"]),
        ('// def Old : Pass<"old">;\ndef New : Pass<"new"> { let text = [{ Pass<"quoted"> }]; }', ["new"]),
        ('def level : Joined<["-", "--"], "toy-level=">, HelpText<"level">;', ["toy-level"]),
        (DRIVER + SHORT + 'def quiet : F<"quiet">;', ["quiet"]),
        (DRIVER + SHORT + SWITCH + 'defm fold : Switch<[1, 2], "fold">;', ["fold", "no-fold"]),
        (DRIVER + 'defm fold : BoolOption<"f", "fold", Opts<"Fold">>;', ["ffold", "fno-fold"]),
        (DRIVER + 'foreach n = [1] in def O#n : Flag<["-"], "O" # n>;', []),
        ('def verbose : Option<"verbose", "v">;', []),
    ],
)
def test_registered_names(text, expected):
    assert [name for name, _ in registered(text)] == expected


def test_a_pasted_name_spans_the_string_written_at_the_record():
    assert registered(SHORT + SWITCH + 'defm a : Switch<[], "fold">;') == [("fold", "fold"), ("no-fold", "fold")]
