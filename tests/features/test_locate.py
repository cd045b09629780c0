import pytest

from refscope.errors import InputError
from refscope.features.locate.finder import locate

OLD = """\
void lower() {
  B.addUse(Hi);
  B.addUse(Lo);
  B.addUse(Lo);
  B.addUse(Carry, Flags);
}
void widen() {
  B.addUse(Wide);
  B.addUse(Sign);
  dropEverything();
  B.addUse(Hi);
}
TEST_F(Suite, Builds) {
  B.addUse(InTest);
}
"""
NEW = """\
// Two lines
// of comment.
void lower() {
  B.addUse(Hi);
  B.addUse(Lo);
  B.addUse(Lo);
  B.addUse(Carry, Flags2);
}
void widen() {
  B.addUse(Wide);
  B.addUse(Hi);
}
void extend() {
  B.addUse(Sign);
}
"""
LISTING = b"""\
2   B.addUse(Hi);  in lower()
3   B.addUse(Lo);  in lower()
4   B.addUse(Lo);  in lower()
5   B.addUse(Carry, Flags);  in lower()
8   B.addUse(Wide);  in widen()
9   B.addUse(Sign);  in widen()
10   dropEverything();  in widen()
11   B.addUse(Hi);  in widen()"""


@pytest.fixture(scope="module")
def reader(index):
    decoy = OLD.replace("lower", "raise").replace("widen", "narrow").replace("InTest", "Other")
    return index(old={"a.cpp": OLD, "decoy.cpp": decoy}, new={"b.cpp": NEW}, listings={"a.txt": LISTING})


def summary(located):
    return [(each.source, each.path, each.rows, each.matched, each.same_line) for each in located.candidates]


def test_the_best_file_comes_first_and_listings_are_no_candidates(reader):
    assert summary(locate(reader, LISTING)) == [("old", "a.cpp", 8, 8, 8), ("new", "b.cpp", 8, 5, 1)]


def test_where_each_row_is_now(reader):
    (candidate,) = locate(reader, LISTING, sources=["new"]).candidates
    assert [(place.status, place.now_line) for place in candidate.places] == [
        ("shifted", 4),
        ("shifted", 5),
        ("shifted", 6),
        ("changed", 7),
        ("shifted", 10),
        ("elsewhere", 14),
        ("missing", None),
        ("same", 11),
    ]
    assert candidate.places[5].now_function == "extend"


@pytest.mark.parametrize(
    ("listing", "rows", "matched"),
    [
        ("3 B.addUse( Lo );  in lower()", 1, 1),
        ("3 B.addUse(Lo);  in lower()\n4 B.addUse(Lo);  in lower()\n5 B.addUse(Lo);  in lower()", 3, 2),
        ("5 …ddUse(Carry, Fla…  in lower()", 1, 1),
        ("14 B.addUse(InTest);  in TEST_F()", 1, 1),
        ("90 B.addUse(InTest);\n91 dropEverything();", 2, 2),
    ],
)
def test_rows_pair_one_to_one_however_they_were_copied(reader, listing, rows, matched):
    assert summary(locate(reader, listing.encode(), sources=["old"]))[0][1:4] == ("a.cpp", rows, matched)


def test_nothing_credible(reader):
    located = locate(reader, b"1 B.addUse(Hi);  in lower()\n2 unknown(1);  in lower()\n3 unknown(2);  in lower()")
    assert located.candidates == []
    assert "no file is a credible match" in located.warnings[0]
    assert "1 of 3 rows" in located.warnings[0]
    assert locate(reader, b"500 }").candidates == []
    with pytest.raises(InputError, match="no rows"):
        locate(reader, b"int main() {}")


def function(name, rows):
    return f"void {name}() {{\n" + "".join(f"  {row}\n" for row in rows) + "}\n"


def listing_of(text):
    rows, name = [], None
    for number, row in enumerate(text.splitlines(), 1):
        if row.startswith("void"):
            name = row.split()[1]
        elif row != "}":
            rows.append(f"{number} {row}  in {name}")
    return "\n".join(rows).encode()


def test_rows_are_followed_to_another_file_but_not_to_a_lookalike(index):
    stays, leaves, ends = (
        function(name, [f"{name}Step(Chain, {n});" for n in range(count)])
        for name, count in (("stay", 6), ("leave", 3), ("end", 2))
    )
    reader = index(
        joined={"Lower.cpp": stays + leaves + ends, "Other.cpp": ends},
        parted={"Lower.cpp": stays, "LowerCall.cpp": leaves, "Other.cpp": ends},
    )
    _, now = locate(reader, listing_of(stays + leaves + ends), sources=["joined", "parted"]).candidates
    assert [(place.status, place.now_path, place.now_line) for place in now.places[5:]] == [
        ("same", None, 7),
        *(("elsewhere", "LowerCall.cpp", line) for line in (2, 3, 4)),
        *[("missing", None, None)] * 2,
    ]


def test_the_origins_path_is_shown_in_every_source(index):
    text = function("legalize", [f"B.buildIntrinsic(Intrinsic::rcp, Result{n}, false);" for n in range(4)])
    reader = index(first={"L.cpp": text}, edited={"L.cpp": text.replace(", false", "")}, apart={"M.cpp": "int m;\n"})
    located = locate(reader, listing_of(text), sources=["first", "edited", "apart"])
    assert summary(located) == [("first", "L.cpp", 4, 4, 4), ("edited", "L.cpp", 4, 0, 0)]
    assert {place.status for place in located.candidates[1].places} == {"changed"}
    assert located.warnings == ["L.cpp is not in apart, and no other file there is a match"]
