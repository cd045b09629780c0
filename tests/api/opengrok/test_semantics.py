"""Random queries, written in Lucene's syntax, against a model that tokenises every file and knows no index."""

import random
import re
from fnmatch import fnmatchcase
from operator import attrgetter

import pytest

from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope_api.app import create_app
from tests.api.harness import write_tree
from tests.support.fixtures import access

NAMES = ["add", "Add", "addUse", "use", "use2", "lo_hi", "ull", "TO", "naïve"]
NOISE = [*NAMES, "0xffull", "12", "1.5", "2use", ".", "::", "->", "=", "(", ")", ", ", "'", "<", "\n", "\n", " ", " "]
FOLDERS = ["lib", "lib/Target", "Target/lib", "my-test"]
TOKENS = {
    "full": r"[^\W\d]\w*|0x[0-9a-f]+|\d+\.\d+|\d+|[-+@$%^&=?.:]",
    "path": r"[^/.\s]+|\.",
    "refs": r"[^\W\d]\w*",
    "defs": r"[^\W\d]\w*",
}
# Lucene's spelling of each, and Python's.
REGEXES = {"add.*": "add.*", "use[0-9]?": r"use\d?", "(lo|na)@": "(lo|na).*", "[^a-t]+": "[^a-t]+", "a?dd+?": "a?dd*"}


def tokens_of(field, text):
    return re.findall(TOKENS[field], text.lower() if field in ("full", "path") else text)


class File:
    """Code, whose symbols are known from how it was made, and then a comment of noise."""

    def __init__(self, chance, source, number):
        self.path = f"{chance.choice(FOLDERS)}/{chance.choice(NAMES)}.{number}.{chance.choice(['cpp', 'h'])}"
        self.source, rows, symbols = source, [], {"defs": [], "refs": []}
        for defined in chance.sample(NAMES, chance.randrange(3)):
            called = chance.choice(NAMES)
            rows += [f"void {defined}() {{", f"  {called}(); }}"]
            symbols["defs"].append((defined, len(rows) - 1))
            symbols["refs"] += [(defined, len(rows) - 1), (called, len(rows))]
        noise = "".join(chance.choice(NOISE) + chance.choice(["", " "]) for _ in range(chance.randrange(25)))
        # A gap of more than one chunk, which a phrase may cross.
        noise = noise.replace("\n", "\n" + f"{' ' * 999}\n" * 40, number % 8 == 0)
        self.text = "".join(f"{row}\n" for row in rows) + (f"/* {noise} */\n" if noise else "")
        lines = enumerate(self.text.split("\n"), 1)
        self.tokens = symbols | {"full": [(token, at) for at, line in lines for token in tokens_of("full", line)]}

    def within(self, source):
        return self.tokens | {"path": [(token, None) for token in tokens_of("path", f"/{source}/{self.path}")]}


def phrase(field, wanted):
    """Each query of the model gives whether a file matches, and the lines to show if it does."""

    def find(tokens):
        runs = [
            tokens[field][at : at + len(wanted)] for at, (token, _) in enumerate(tokens[field]) if token == wanted[0]
        ]
        lines = {line for run in runs if [token for token, _ in run] == wanted for _, line in run}
        return bool(lines), lines

    return find


def any_token(field, accepts):
    def find(tokens):
        lines = {line for token, line in tokens[field] if accepts(token)}
        return bool(lines), lines

    return find


def boolean(clauses):
    def find(tokens):
        found = {sign: [query(tokens) for own, query in clauses if own == sign] for sign in "+ -"}
        must, should, must_not = ([matches for matches, _ in found[sign]] for sign in "+ -")
        matches = (all(must) if must else any(should)) and not any(must_not)
        return matches, {line for _, lines in found["+"] + found[" "] for line in lines}

    return find


def random_term(chance, field, files, has_regexes):
    fold, roll = str.lower if field in ("full", "path") else str, chance.random()
    if roll < 0.1 and has_regexes:
        written, python = chance.choice(list(REGEXES.items()))
        return f"/{written}/", any_token(field, lambda token: re.fullmatch(python, token))
    if roll < 0.25:
        glob = chance.choice(["add*", "*Use", "?dd", "u*2", "*l*", "*ï*", "1*"])
        return glob, any_token(field, lambda token: fnmatchcase(token, fold(glob)))
    words = [chance.choice(NAMES)]
    if roll < 0.7 and field in ("full", "path"):
        file = chance.choice(files)
        held = [token for token, _ in file.within(file.source)[field]] or words
        words = held[(start := chance.randrange(len(held))) : start + chance.randint(1, 3)]
    escaped = [re.sub(r"[-+:]", r"\\\g<0>", word) for word in words]
    if roll > 0.9 or 0.45 < roll < 0.7:
        return f'"{chance.choice([" ", ", " * (field == "full") or " "]).join(escaped)}"', phrase(
            field, list(map(fold, words))
        )
    separator = r"\/" if field == "path" else "'"
    return separator.join(escaped), boolean([("+", phrase(field, [fold(word)])) for word in words])


def random_row(chance, field, files, depth, has_regexes):
    """Its text, and its clauses with their signs. The last operator that touches a clause decides its sign."""
    text, clauses = "", []
    for _ in range(count := chance.choice([1, 1, 2, 2, 3])):
        operator = chance.choice(["", "", "AND", "&&", "OR", "OR", "||"]) if clauses else ""
        sign = chance.choice(["+", "-", "NOT ", "!", *[""] * 10])
        own = chance.choice(list(TOKENS)) if chance.random() < 0.2 else None
        boost = chance.choice(["^2", "^0", *[""] * 10])
        if depth and chance.random() < 0.25:
            inner, inner_clauses = random_row(chance, own or field, files, depth - 1, has_regexes)
            term, query = f"({inner})", boolean(inner_clauses)
            if count == 1 and not (sign or boost):
                return f"{f'{own}:' if own else ''}{term}", inner_clauses
        else:
            term, query = random_term(chance, own or field, files, has_regexes)
        text += f" {operator} {sign}{f'{own}:' if own else ''}{term}{boost}"
        is_or = operator in ("OR", "||")
        if operator and clauses[-1][0] != "-":
            clauses[-1] = (" " if is_or else "+", clauses[-1][1])
        clauses.append(("-" if sign not in ("", "+") else " " if is_or else "+", query))
    return text, clauses


@pytest.fixture(scope="module", params=["embedded", "search-server"])
def corpus(request, tmp_path_factory):
    """Two sources that share most of their files."""
    embedded = request.param == "embedded"
    location = str(tmp_path_factory.mktemp("store")) if embedded else request.getfixturevalue("new_search_url")()
    app, chance = create_app(Settings(**access(location), max_query_terms=200)), random.Random(1)
    main = [File(chance, "main", number) for number in range(40)]
    sources = {"main": main, "next": main[8:] + [File(chance, "next", number) for number in range(40, 46)]}
    for name, files in sources.items():
        folder = write_tree(tmp_path_factory.mktemp(name), {file.path: file.text for file in files})
        ingest_path(app.backend.reader.store, folder, name)
    yield app.test_client(), sources, 250 if embedded else 40
    app.backend.reader.store.close()


def test_files_lines_and_counts_are_the_models(corpus):
    client, sources, rounds = corpus
    chance, sizes = random.Random(2), []
    for _ in range(rounds):
        asked, clauses = {}, []
        for field in chance.sample(["full", *TOKENS], chance.choice([1, 1, 2])):
            text, row = random_row(chance, field, sources["main"], 2, has_regexes=field != "path")
            signs = {sign for sign, _ in row}
            # So that what one field excludes is excluded from the others' files.
            clauses += row if "+" in signs or signs == {"-"} else [("+", boolean(row))]
            asked.setdefault(field, []).append(text)
        names = chance.choice([["main"], ["next"], ["main", "next"]])
        start, limit, most = chance.choice([(0, 1000, 0), (0, 1000, 0), (3, 5, 0), (0, 1000, 2)])
        expected = []
        for name, file in [(each, file) for each in names for file in sorted(sources[each], key=attrgetter("path"))]:
            matches, lines = boolean(clauses)(file.within(name))
            if matches:
                expected.append(
                    (f"/{name}/{file.path}", [str(line) for line in sorted(lines - {None})][: most or None] or [""])
                )
        paging = {"projects": names, "start": start, "maxresults": limit, "maxhitsperfile": most, "sort": "fullpath"}
        reply = client.get("/source/api/v1/search", query_string=asked | paging).json
        assert reply.get("resultCount") == len(expected), (asked, reply.get("detail"))
        found = [(path, [hit["lineNumber"] for hit in hits]) for path, hits in reply["results"].items()]
        assert found == expected[start : start + limit], asked
        sizes.append(len(expected))
    assert sum(map(bool, sizes)) > rounds / 3 and len(set(sizes)) > 10
