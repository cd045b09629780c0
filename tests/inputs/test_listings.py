import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.errors import InputError
from refscope.features.listing import listing_lines
from refscope.inputs.listings.boilerplate import searched_symbols
from refscope.inputs.listings.reading import excerpts_of, parse_listing, recognise
from refscope.model import Hit, Line, Row
from tests.inputs.helpers import read, write_tree

ROWS = (
    Row(7, "  int fill = 0;", None, "member in io::Tank"),
    Row(31, "void Tank::fill(int litres) {", "fill", "function in io::Tank"),
    Row(58, "    .fill(2)   // “twice”, as in drain()", "~Tank"),
    Row(60, "  return a < b && fill(1);", "operator<"),
    Row(104, "#define FILL fill(1) // used in main()"),
)
CLEAN = """\
7   int fill = 0;  member in io::Tank
31 void Tank::fill(int litres) {  in fill()  function in io::Tank
58     .fill(2)   // “twice”, as in drain()  in ~Tank()
60   return a < b && fill(1);  in operator <()
104 #define FILL fill(1) // used in main()"""


def each_line(change):
    return lambda text: "\n".join(map(change, text.split("\n")))


DAMAGE = {
    "none": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n") + "\r\n",
    "cr": lambda text: text.replace("\n", "\r"),
    "nbsp": lambda text: text.replace(" ", "\xa0"),
    "quoted": each_line(lambda line: "> " + line),
    "quoted twice": each_line(lambda line: ">> > " + line),
    "fenced": lambda text: f"```text\n{text}\n```\n",
    "fenced with no newline": lambda text: f"```\n{text.rstrip()}```",
    "fenced as in a chat": lambda text: f"```{text.rstrip()}```",
    "furniture": lambda text: f"Home | History | Annotate | Line# Scopes# Navigate#\n{text}\nserved by {{OpenGrok\n",
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "right-aligned": each_line(lambda line: re.sub(r"^\d+", lambda number: number[0].rjust(6), line)),
    "tab": each_line(lambda line: re.sub(r"^(\d+) ", r"\1\t", line)),
    "trailing spaces": each_line(lambda line: line + "  "),
    "one trailing space": each_line(lambda line: line + " "),
    "coloured": each_line(lambda line: f"\x1b[32m{line}\x1b[0m"),
    "twice": lambda text: f"{text}\n\n{text}",
}
every_damage = pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)


def parsed(text, name="paste.txt", path=None):
    paste = recognise(text if isinstance(text, bytes) else text.encode(), name)
    assert paste
    excerpts = excerpts_of(paste, name, path)
    return dict(excerpts.by_path), excerpts.warnings


def rows_of(text):
    (excerpt,) = parsed(text)[0].values()
    return excerpt.rows


@every_damage
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("header", ["", "Lines Matching refs:fill\n\n"])
def test_copying_changes_nothing(damage, encoding, header):
    excerpts, warnings = parsed(damage(header + CLEAN).encode(encoding))
    assert ({path: excerpt.rows for path, excerpt in excerpts.items()}, warnings) == ({"paste.txt": ROWS}, [])
    assert excerpts["paste.txt"].searched == (("fill",) if header else ())


@every_damage
def test_copying_changes_nothing_in_real_listings(damage, shared):
    for file in (shared / "listings").iterdir():
        assert rows_of(damage(file.read_text())) == rows_of(file.read_text())


@pytest.mark.parametrize("header", ["", "Lines Matching refs:fill\n"])
@pytest.mark.parametrize("title", ["Here they are;", "Uses of fill {draft}", "2024 uses of fill"])
def test_a_title_and_a_footer_are_reported_and_are_no_rows(title, header):
    excerpts, warnings = parsed(f"{title}\n{header}{CLEAN}\n5 results found")
    assert {path: excerpt.rows for path, excerpt in excerpts.items()} == {"paste.txt": ROWS}
    assert warnings == [
        f"paste.txt: line 1 is not a row and was left out: {title}",
        f"paste.txt: line {7 + bool(header)} is not a row and was left out: 5 results found",
    ]


def test_a_fence_that_a_row_quotes_stays():
    assert rows_of("```\n3 /// ```\n4 fill();  in f()\n```") == (Row(3, "/// ```"), Row(4, "fill();", "f"))


def test_operators_are_named_as_the_analyser_names_them():
    names = [row.function for row in rows_of("1 a;  in operator new []()\n2 a;  in operator char *()")]
    assert names == ["operator new[]", "operator char *"]


@every_damage
def test_an_older_server(damage):
    text = "7 int fill; in global() \n31 void Tank::fill() { in fill()  function in Tank\n40   fill(x, (…) in If() "
    assert rows_of(damage(text)) == (
        Row(7, "int fill;"),
        Row(31, "void Tank::fill() {", "fill", "function in Tank"),
        Row(40, "  fill(x, (…)", "If"),
    )


@every_damage
@pytest.mark.parametrize(("links", "more"), [("H A D", "[all …]"), ("A D", "[all...]"), ("H D", ""), ("D", "")])
def test_the_search_page(damage, links, more):
    text = (
        f"Searched refs:fill (Results 1 - 3 of 3) sorted by relevancy\n/plant/io/\n"
        f"{links}\tTank.cpp\t31 void Tank::fill() {{ in fill() function in io::Tank\n"
        f"58 .fill(2) in run()\n70 }} // namespace\n{more}\n"
        f"{links}\tTank top.h\t7 int fill = 0; member in io::Tank\n/plant/\n{links}\tmain.c\t1 int fill; variable\n"
        "1 2 3 >>\nCompleted in 12 milliseconds"
    )
    excerpts, warnings = parsed(damage(text))
    assert {path: excerpt.rows for path, excerpt in excerpts.items()} == {
        "plant/io/Tank.cpp": (
            Row(31, "void Tank::fill() {", "fill", "function in io::Tank"),
            Row(58, ".fill(2)", "run"),
            Row(70, "} // namespace"),
        ),
        "plant/io/Tank top.h": (Row(7, "int fill = 0;", None, "member in io::Tank"),),
        "plant/main.c": (Row(1, "int fill;", None, "variable"),),
    }
    assert {excerpt.searched for excerpt in excerpts.values()} == {("fill",)}
    assert warnings == ["paste.txt: the search page shows only some of the matches"] * bool(more)


@every_damage
def test_an_older_search_page_in_a_mail(damage):
    text = (
        "// plant\n/plant/io/ - tanks and/or pipes\nH A D\tTank.java\t5 void fill( method in class:Tank \n"
        "7 fill(); // the field in Tank\nH A D\ttank.h\t1 # define fill /* empty */ macro \n"
        " 2 files changed, 3 insertions(+), 1 deletion(-)"
    )
    excerpts, warnings = parsed(damage(text))
    assert {path: excerpt.rows for path, excerpt in excerpts.items()} == {
        "plant/io/Tank.java": (Row(5, "void fill(", None, "method in Tank"), Row(7, "fill(); // the field in Tank")),
        "plant/io/tank.h": (Row(1, "# define fill /* empty */", None, "macro"),),
    }
    assert "left out: 2 files changed" in warnings[-1]


@pytest.mark.parametrize(
    ("end", "remark"),
    [
        ("in operator <()", "  here"),
        ("in operator <()", " // is this in drain() too?"),
        ("function in io::Tank", "\t(the definition)"),
        ("in ~Tank()", " <-- this one"),
    ],
)
def test_a_remark_after_a_row_is_reported_and_hides_nothing(end, remark):
    excerpts, (warning,) = parsed(CLEAN.replace(end, end + remark))
    assert excerpts["paste.txt"].rows == ROWS
    assert warning.endswith(f"ends in a remark, which was left out: {remark.strip()}")


def as_html(rows, path):
    return "".join(
        f'<a class="s" href="/source/xref/{path}?r=1#{row.line}"><span class="l">{row.line}</span> '
        + html.escape(row.text).replace("fill", "<b>fill</b>")
        + "</a>"
        + (
            f'  <a class="scope" href="/source/xref/{path}#1">in {html.escape(row.function)}()</a>'
            if row.function
            else ""
        )
        + (f"<i>  {row.tag}</i>" if row.tag else "")
        + "<br/>"
        for row in rows
    )


@every_damage
@pytest.mark.parametrize(
    "page", ["{}", "<!DOCTYPE html>\n<html><title>Tank</title><body>3 tanks<pre>{}</pre>\n</html>"]
)
def test_saved_html(damage, page):
    text = page.format(
        "<p>Lines Matching <b>refs:fill</b></p>" + as_html(ROWS, "p/My%20Tank.cpp") + as_html(ROWS[:1], "p/b.h")
    )
    excerpts, warnings = parsed(damage(text), "page.html")
    assert {path: excerpt.rows for path, excerpt in excerpts.items()} == {"p/My Tank.cpp": ROWS, "p/b.h": ROWS[:1]}
    assert (excerpts["p/b.h"].searched, warnings) == (("fill",), [])


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("…ill(a, b, c…  in run()", ("…ill(a, b, c…", "run", None)),
        ("f();  in operator ()()", ("f();", "operator()", None)),
        ("f();  in operator new()", ("f();", "operator new", None)),
        ("f();  in global()", ("f();", "global", None)),
        ("void f(int n) {  in f()  argument", ("void f(int n) {", "f", "argument")),
        ("int n;  member in (anonymous namespace)::A", ("int n;", None, "member in (anonymous namespace)::A")),
        ("}  // namespace", ("}  // namespace", None, None)),
        ("    namespace", ("    namespace", None, None)),
        ("f(); // set in init()", ("f(); // set in init()", None, None)),
        ("for x in keys()", ("for x in keys()", None, None)),
        ("  in f()", ("", "f", None)),
        ("void f() {  in f()  method in Tank", ("void f() {", "f", "method in Tank")),
        ("int n; member in struct:Tank file: ", ("int n;", None, "member in Tank")),
        ("void f() { in f()  function in class:io::Tank ", ("void f() {", "f", "function in io::Tank")),
        ("f(); // set  in init() and here", ("f(); // set  in init() and here", None, None)),
        ('f("not  in g() yet");', ('f("not  in g() yet");', None, None)),
        ("x = [k for k in keys() if k]", ("x = [k for k in keys() if k]", None, None)),
    ],
)
def test_one_row(text, row):
    assert rows_of(f"Lines Matching refs:f\n5 {text}") == (Row(5, *row),)


@pytest.mark.parametrize(
    ("query", "symbols"),
    [
        ("refs:a", "a"),
        ("+refs:a -refs:b +defs:c full:d", "a c d"),
        ('+refs:a +path:"main . c"', "a"),
        ("(refs:a OR refs:b) NOT refs:c", "a b"),
        ("refs:(a b) refs:add*", "a b"),
    ],
)
def test_the_headers_symbols(query, symbols):
    assert searched_symbols(query) == symbols.split()


def test_the_path_is_the_given_then_the_stated_then_the_files_own():
    stated = f"xref: /plant/io/Tank.cpp (revision 3f2a)\nLines Matching refs:fill\n{CLEAN}"
    assert list(parsed(stated, path="./lib/T.cpp")[0]) == ["lib/T.cpp"]
    assert list(parsed(stated)[0]) == ["plant/io/Tank.cpp"]
    assert list(parsed(CLEAN)[0]) == ["paste.txt"]
    assert list(parsed(CLEAN, "")[0]) == list(parsed(CLEAN + "\r\n", "")[0]) != list(parsed(CLEAN[:-1], "")[0])
    with pytest.raises(InputError, match="rows of 2 files"):
        parsed(f"{stated}\nxref: /plant/b.c\n1 f();", path="a.c")


@pytest.mark.parametrize("joint", ["\n", "", "\nLines Matching refs:g\n", "Lines Matching refs:g\n"])
def test_listings_that_contradict_each_other_lose_no_rows(joint):
    excerpts, warnings = parsed(f"1 f();  in a()\n2 f();  in a(){joint}2 g();  in b()\n3 g();  in b()")
    assert {path: [row.text for row in excerpt.rows] for path, excerpt in excerpts.items()} == {
        "paste.txt": ["f();", "f();"],
        "paste~2.txt": ["g();", "g();"],
    }
    assert "2 files" in warnings[0]


def test_unknown_lines_are_reported_with_their_numbers():
    excerpts, warnings = parsed("Hello all,\n" + CLEAN.replace("\n58", "\nwrapped text\n58"))
    assert excerpts["paste.txt"].rows == ROWS
    assert [re.search(r"line (\d+) .*: (.*)", each).groups() for each in warnings] == [
        ("1", "Hello all,"),
        ("4", "wrapped text"),
    ]
    many = excerpts_of(parse_listing(("1 f();\n" + "chatter\n" * 30).encode(), "a"), "a")
    assert many.warnings[-1].endswith("22-31")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("table.c", "int t[] = {\n1 + f(2),\n2 + f(3),\n3 + f(4),\n4 + f(5) };"),
        ("table.inc", "1 + f(2),\n2 + f(3),\n3 + f(4),"),
        ("test.py", f'SAMPLE = """\n{CLEAN}\n"""'),
        ("", f"/* See:\n{CLEAN}\n*/\nint main() {{}}"),
        ("", f'const char *page = R"({as_html(ROWS, "a.c")})";\nint a;'),
        ("guide.md", "Some prose about rows.\n" * 20 + CLEAN),
        ("steps.txt", "1 Open the lid\n2 Pour\n3 Close it"),
        ("numbers.txt", "1 2 3\n4 5 6\n7 8 9"),
        ("loop.f", "10 x = f(1)\n20 y = f(2)"),
        ("", ""),
    ],
)
def test_other_text_is_not_taken_for_a_listing(name, text):
    assert recognise(text.encode(), name) is None


def test_one_row_of_a_search_page_is_a_listing(tmp_path):
    write_tree(tmp_path, {"paste.txt": "// plant/io/\nH A D\tTank.java\t58 level = tank.fill(a, b);\n"})
    found = read(tmp_path / "paste.txt")
    assert (found.files, found.excerpts["Tank.java"].rows) == ({}, (Row(58, "level = tank.fill(a, b);"),))


def test_what_an_input_is(tmp_path):
    write_tree(tmp_path, {"all/a.txt": CLEAN, "all/b": CLEAN, "mixed/a.txt": CLEAN, "mixed/b.c": "int b;"})
    found = read(tmp_path / "all")
    assert (found.kind, found.source, list(found.excerpts)) == ("listings", "listings", ["a.txt", "b"])
    assert read(tmp_path / "all", kind="tree").kind == "tree"
    assert list(read(tmp_path / "mixed").files) == ["a.txt", "b.c"]
    assert read(tmp_path / "mixed", include=["*.txt"]).kind == "tree"
    assert list(read(tmp_path / "mixed", kind="listing").skipped) == ["b.c"]
    assert read(tmp_path / "all/a.txt", kind="file").files == {"a.txt": CLEAN.encode()}
    assert read(tmp_path / "mixed/b.c", path="lib/c.c").files == {"lib/c.c": b"int b;"}
    for options, message in [
        ({"kind": "listing"}, "no rows"),
        ({"name": ""}, "give it a path"),
        ({"path": "../b.c"}, r"no '\.\.'"),
        ({"kind": "other"}, "can be read as"),
    ]:
        with pytest.raises(InputError, match=message):
            read(tmp_path / "mixed/b.c", **options)


def hit(line, text, function=None, source="s", **context):
    return Hit(source, "lib/a b.cpp", line, text, "cpp", False, function, function, (), **context)


def test_output_prints_context_once_and_keeps_sources_apart():
    first = hit(2, "b", "f", before=(Line(1, "a"),), after=(Line(3, "c"), Line(4, "d")))
    second = hit(4, "d", "f", before=(Line(2, "b"), Line(3, "c")), after=(Line(5, ""),))
    text = "\n".join(listing_lines([first, second, hit(2, "x", source="t")]))
    assert text == "xref: /s/lib/a b.cpp\n1 a\n2 b  in f()\n3 c\n4 d  in f()\n5 \nxref: /t/lib/a b.cpp\n2 x"
    assert {path: len(each.rows) for path, each in parsed(text)[0].items()} == {"s/lib/a b.cpp": 5, "t/lib/a b.cpp": 1}


CODE = st.lists(st.sampled_from([*"  \t\f\r;(){}<>é1", "f()", "// ", "> ", "xref: /a", "[all …]", "&lt;", " struct x"]))
FUNCTIONS = st.sampled_from([None, "f", "~A", "operator()", "operator const char *", "llvm.foo.i32", "a b"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(st.integers(1, 99), st.tuples(CODE, FUNCTIONS), min_size=1, max_size=5))
def test_our_own_output_reads_back(lines):
    rows = tuple(Row(line, "".join([*text, "z"]), function) for line, (text, function) in sorted(lines.items()))
    excerpts, warnings = parsed("\n".join(listing_lines(hit(row.line, row.text, row.function) for row in rows)))
    assert (excerpts["lib/a b.cpp"].rows, warnings) == (rows, [])


PIECES = st.sampled_from(
    [*re.split(r"(?<=[ >\n])", CLEAN + as_html(ROWS[:2], "a")), "\n", "xref: /", "D\t", "0", "&#0;"]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(PIECES | st.text(max_size=3), max_size=40))
def test_any_text_gives_ordered_single_line_rows(pieces):
    if paste := recognise("".join(pieces).encode(), ""):
        for path, excerpt in excerpts_of(paste, "").by_path:
            numbers = [row.line for row in excerpt.rows]
            assert path.strip("/") == path != ""
            assert numbers == sorted(set(numbers) - {0})
            assert not any("\n" in row.text or "\0" in row.text for row in excerpt.rows)


def test_character_references_cannot_break_a_row():
    assert rows_of(as_html([Row(1, "@")], "a.c").replace("@", "a&#10;b&#0;&#" + "9" * 5000))[0].text.startswith("a b")
