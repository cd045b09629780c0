"""What must hold for any input. Each target takes bytes and raises if it finds a fault; the tests run them too."""

from collections.abc import Callable
from functools import partial

from refscope.errors import InputError, QueryError
from refscope.features.file_search.query import Phrase, token_queries
from refscope.features.file_search.tokens import Scanner, token_test
from refscope.features.trace.reading.clues import Frame
from refscope.features.trace.reading.lines import read_clues
from refscope.features.trace.reading.logs import log_lines
from refscope.features.trace.reading.symbols import function_name
from refscope.index.analysis import DEF, Analysis, References
from refscope.ingest.batch import analyse_into_segment
from refscope.inputs.documents import excerpt_document, load_document
from refscope.inputs.listings.reading import excerpts_of, parse_listing, recognise
from refscope.inputs.patches.applying import TextLine
from refscope.inputs.patches.parser import read_patch
from refscope.inputs.patches.sides import both_sides
from refscope.languages.registry import analyser_of
from refscope.languages.tablegen.diagnostic_formats import explained, needles, parse_format
from refscope.links.cpp.sema.resolver import Resolver
from refscope.model import LANGUAGES, ROLES, Document
from refscope.query.parser import parse
from refscope.query.printer import unparse
from refscope.settings import Settings
from refscope_api.opengrok.lucene import FIELDS, translate

# A query as understood can be longer than it was as typed.
_ROOMY = Settings(max_query_length=1 << 20)


def query(data: bytes) -> None:
    text = data.decode(errors="surrogateescape")
    try:
        parsed = parse(text)
    except QueryError as error:
        assert 0 <= error.position <= len(text) and error.hint
        return
    assert parse(unparse(parsed), _ROOMY) == parsed


def opengrok(data: bytes) -> None:
    """Reads the first line as each field of a search, and looks for its terms in the whole input."""
    text = data.decode(errors="replace")
    for field in (*FIELDS, "type"):
        try:
            translated = translate([(field, text.partition("\n")[0])], _ROOMY).query
            scanners = {each: Scanner(each, lambda: None) for each in token_queries(translated, excluded_too=True)}
        except InputError:
            continue
        for asked, scanner in scanners.items():
            tokens = list(scanner.tokenizer.token.finditer(scanner.tokenizer.fold(text)))
            words, is_first = [token[0] for token in tokens], token_test(asked)
            rest = list(asked.tokens[1:]) if isinstance(asked, Phrase) else []
            rows = [at for at, word in enumerate(words) if is_first(word) and words[at + 1 :][: len(rest)] == rest]
            starts = {start for start, _ in scanner.spans(text)}
            assert starts >= {tokens[at].start() for at in rows}, "an anchor is too strict"
            assert starts <= {token.start() for at in rows for token in tokens[at : at + 1 + len(rest)]}


def listing(data: bytes) -> None:
    try:
        recognise(data, "paste.txt")
        excerpts, _ = excerpts_of(parse_listing(data, "paste.txt"), "paste.txt")
    except InputError:
        return
    for path, excerpt in excerpts:
        lines = [row.line for row in excerpt.rows]
        assert lines == sorted(set(lines))
        assert not any("\n" in row.text for row in excerpt.rows)
        warnings: list[str] = []
        analyse_into_segment("fuzz", [excerpt_document(path, excerpt)], warnings)
        assert not warnings


def patch(data: bytes) -> None:
    """Each diff is also applied to what its own hunks show."""
    try:
        diffs = read_patch(data).diffs
    except InputError:
        return
    for diff in diffs:
        shown = [TextLine(row[1:]) for hunk in diff.hunks for row in hunk.rows if row[0] != "+"]
        sides = both_sides(shown, [diff], (0, 1), lambda: None)
        assert shown in (sides.old, sides.new) and len(sides.fit.failed) <= len(diff.hunks)
        old, new = sides.old or [], sides.new or []
        assert [line for line in old if line in new] == [line for line in new if line in old]


def output(data: bytes) -> None:
    """Reads the input as a compiler's output, and its first line as the format of its last."""
    try:
        lines = log_lines(data)
    except InputError:
        return
    clues = read_clues(lines)
    assert [number for number, _ in clues] == sorted({number for number, _ in clues if lines[number - 1]})
    for _, clue in clues:
        assert not isinstance(clue, Frame) or "" not in function_name(clue.symbol).scopes
    parts = parse_format(lines[0])
    if (count := explained(parts, lines[-1])) is not None:
        assert count <= len(lines[-1]) and any(needle in lines[-1] for needle in needles(parts))


def analyser(language: str, data: bytes) -> None:
    """Reads the input as a file and as a listing's rows, without the fallback to plain words that hides a crash."""
    document = load_document("input", data)
    if isinstance(document, Document) and isinstance(text := document.content, bytes):
        files = [text[: len(text) // 2].decode(errors="ignore").encode(), text, b""]
        for file, analysis in zip(files, analyser_of(language).analyse_files(files), strict=True):
            check_analysis(file, analysis)
            assert _facts(analysis) == _facts(analyser_of(language).analyse_files([file])[0]), "files affect each other"
        check_analysis(text, analyser_of(language).analyse_listing(text.split(b"\n")))


def resolver(data: bytes) -> None:
    """The first half is a header, and the two halves include each other."""
    document = load_document("input", data)
    if isinstance(document, Document) and isinstance(text := document.content, bytes):
        header = text[: len(text) // 2].decode(errors="ignore").encode()
        files = {"a.h": b'#include "a.cpp"\n' + header, "a.cpp": b'#include "a.h"\n' + text[len(header) :]}
        includes = {f'"{path}"': path for path in files}
        used = Resolver(files.__getitem__, lambda _: includes)
        for path, content in files.items():
            found = used.resolve(path)
            assert found.starts == sorted(found.starts)
            rows = zip(found.numbers, found.starts, found.ends, found.roles, found.marks, strict=True)
            for number, start, end, role, _ in rows:
                assert 0 <= number < len(found.symbols) and 0 <= start < end <= len(content) and 0 <= role < len(ROLES)
        assert found == Resolver(files.__getitem__, lambda _: includes).resolve(path), "files affect each other"


def check_analysis(text: bytes, analysis: Analysis) -> None:
    names, starts, ends, roles = analysis.references
    spans = list(zip(starts.tolist(), ends.tolist(), strict=True))
    assert len(set(zip(names, spans, strict=True))) == len(spans), "a reference is given twice"
    for name, (start, end) in zip(names, spans, strict=True):
        # In MLIR, `return` is `func.return` too.
        assert text[start:end] in (name, name.partition(b".")[2]), "a name is not what stands at its place"
    for references in (analysis.references, analysis.qualified, analysis.opcodes, analysis.registered):
        _check_references(text, references)
    for function in analysis.functions:
        assert function.name
        assert 0 <= function.start <= function.name_start <= function.name_end <= function.end <= len(text)
        assert all(0 <= start < end <= len(text) for start, end in function.also)
    assert all(0 <= start <= end <= len(text) for start, end, _ in (*analysis.builders, *analysis.arms))
    if analysis.statements is not None:
        cuts, heads = (column.tolist() for column in analysis.statements)
        assert cuts == sorted(cuts) and len(heads) == len(cuts) and all(0 <= cut <= len(text) for cut in cuts)
        assert all(0 <= head <= piece for piece, head in enumerate(heads))
    if analysis.bindings is not None:
        definitions = {(n, s) for n, s, role in zip(names, starts.tolist(), roles.tolist(), strict=True) if role == DEF}
        bound = {(name, at) for name, at in zip(names, analysis.bindings.tolist(), strict=True) if at >= 0}
        assert bound <= definitions, "a use is bound to something that does not define it"


def _facts(analysis: Analysis) -> object:
    columns = [*analysis.references[1:], *(analysis.statements or ()), analysis.bindings]
    return analysis.references.names, analysis.functions, [c if c is None else c.tolist() for c in columns]


def _check_references(text: bytes, references: References) -> None:
    names, starts, ends, roles = references
    for name, start, end, role in zip(names, starts.tolist(), ends.tolist(), roles.tolist(), strict=True):
        assert name.decode() and b"\n" not in name and b"\0" not in name
        assert 0 <= start < end <= len(text) and b"\n" not in text[start:end]
        assert 0 <= role < len(ROLES)


TARGETS: dict[str, Callable[[bytes], None]] = {
    "query": query,
    "opengrok": opengrok,
    "listing": listing,
    "patch": patch,
    "output": output,
    "resolver": resolver,
    **{language: partial(analyser, language) for language in LANGUAGES},
}
# These are fuzzed both interpreted and compiled.
COMPILED_TARGETS = ("cpp", "resolver")
