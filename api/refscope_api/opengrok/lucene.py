"""Reads the fields of an OpenGrok search, each in the syntax of Lucene's classic parser, into one `FileQuery`.

luqum parses a dialect of that syntax, so a field is first respelt in it. luqum's tree also gives AND and OR a
precedence, which Lucene's parser does not: that reads a flat row of clauses, in which an operator changes only the
clause on each side of it. So `a AND b OR c` requires `a` alone. The tree is flattened back into that row.
"""

import io
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import redirect_stderr
from typing import Literal, NamedTuple

from luqum import tree
from luqum.exceptions import IllegalCharacterError

from refscope.errors import InputError
from refscope.features.file_search.query import (
    Boosted,
    Clauses,
    EveryFile,
    Field,
    FileQuery,
    Phrase,
    Regex,
    Wildcard,
)
from refscope.features.file_search.tokens import TOKENIZERS, literals_of, token_test
from refscope.index.globs import Glob, Wild, join_globs
from refscope.settings import Settings
from refscope_api.opengrok.file_types import files_of_type
from refscope_api.opengrok.refusals import no_history, unsupported
from refscope_api.opengrok.regexes import to_re2

# From Python 3.13, luqum's tables are rebuilt on import, with remarks on its grammar that would spoil the JSON log.
with redirect_stderr(io.StringIO()):
    from luqum import parser

FIELDS: dict[str, Field] = {"full": "text", "defs": "definitions", "refs": "references", "path": "path"}

_FIELD_NAMES = (*FIELDS, "type", "hist")
_DEEPEST = 20
_OPERATORS = {"&&": "AND", "||": "OR", "!": "NOT"}
_JOINED_NAME = re.compile(r"[A-Za-z_]\w*(?:\.\w+|::[A-Za-z_]\w*)+", re.ASCII)
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\(.)|(.)", re.DOTALL)
_LEXEME = r"""
      (?P<kept> "(?:\\.|[^\\"])*" | {regex} | [~^][\d.]* | \*:\*(?![^\s)^]) )
    | (?P<field> {field} ) :(?!:)
    | (?P<bare> [-+!] ) (?=\s)
    | (?P<word> (?![-+]) (?: \\. | {colons} | {slash} | [^\s!():^\[\]"{{}}~\\/] )+ )
    | !"""
# luqum's own thread-safe wrapper still shares the parser's object between threads.
_PARSER_LOCK = threading.Lock()

_Occur = Literal["must", "should", "must_not"]


class Translation(NamedTuple):
    query: FileQuery
    warnings: list[str]


def translate(fields: Iterable[tuple[str, str]], settings: Settings) -> Translation:
    """Takes each field's name and text. A file must meet them all."""
    given = [(name, text.strip()) for name, text in fields if text.strip()]
    if not given:
        raise InputError("there is nothing to search for: give full, a definition, a symbol, path or type")
    if sum(len(text) for _, text in given) > settings.max_query_length:
        raise InputError(f"the query is over {settings.max_query_length:,} characters (REFSCOPE_MAX_QUERY_LENGTH)")
    translator = _Translator(settings.max_query_terms)
    must, should, must_not = list[FileQuery](), list[FileQuery](), list[FileQuery]()
    for name, text in given:
        query = translator.field(name, text)
        # One field's exclusions apply to what the others find, unless it is a choice among alternatives.
        if isinstance(query, Clauses) and (query.must or not query.should):
            must += query.must
            should += query.should
            must_not += query.must_not
        else:
            must.append(query)
    whole, warnings = Clauses(tuple(must), tuple(should), tuple(must_not)), list(dict.fromkeys(translator.warnings))
    if _has_only_exclusions(whole):
        warnings.append("exclusions alone match no file; add a term to exclude from, or *:*")
    return Translation(whole, warnings)


def _has_only_exclusions(query: FileQuery) -> bool:
    """Whether any group in it does."""
    if isinstance(query, Boosted):
        return _has_only_exclusions(query.query)
    if not isinstance(query, Clauses):
        return False
    wanted = query.must + query.should
    return not wanted or any(map(_has_only_exclusions, wanted + query.must_not))


class _Translator:
    def __init__(self, most_terms: int) -> None:
        self._most_terms, self._terms = most_terms, 0
        self.warnings: list[str] = []

    def field(self, name: str, text: str) -> FileQuery:
        query = self._row(_parse(name, text), _known(name), 0)
        if query is None:
            raise InputError(f"{name} has nothing to search for: most punctuation counts as a space")
        return query

    def _row(self, node: tree.Item, field: str, depth: int) -> FileQuery | None:
        """None if it has no token."""
        if depth > _DEEPEST:
            raise InputError(f"the query's parentheses are more than {_DEEPEST} deep")
        occurs: list[_Occur] = []
        queries: list[FileQuery] = []
        has_sign = False
        for operator, clause in _flattened(node):
            if operator and occurs and occurs[-1] != "must_not":
                occurs[-1] = "must" if operator == "AND" else "should"
            sign, query = self._clause(clause, field, depth)
            if query is not None:
                has_sign, is_excluded = has_sign or sign is not None, isinstance(sign, tree.Not | tree.Prohibit)
                occurs.append("must_not" if is_excluded else "should" if operator == "OR" else "must")
                queries.append(query)
        if len(queries) <= 1 and not has_sign:
            return next(iter(queries), None)
        must, should, must_not = (
            tuple(query for query, occur in zip(queries, occurs, strict=True) if occur == wanted)
            for wanted in ("must", "should", "must_not")
        )
        return Clauses(must, should, must_not)

    def _clause(self, node: tree.Item, field: str, depth: int) -> tuple[tree.UnaryOperator | None, FileQuery | None]:
        """A clause is at most one sign, one field's name and one boost, around a term or a group."""
        sign = name = boost = None
        while True:
            if isinstance(node, tree.UnaryOperator) and sign is None and name is None:
                sign = node
            elif isinstance(node, tree.SearchField) and name is None:
                name = node.name
            elif isinstance(node, tree.Boost) and boost is None and not node.implicit_force:
                boost = float(node.force)
            else:
                break
            (node,) = node.children
        if name == "*" and node == tree.Word("*"):
            query: FileQuery | None = EveryFile()
        elif isinstance(node, tree.BaseGroup):
            query = self._row(node.expr, _known(name or field), depth + 1)
        else:
            query = self._term(node, _known(name or field))
        if query is not None and boost is not None:
            query = Boosted(query, boost)
        return sign, query

    def _term(self, node: tree.Item, name: str) -> FileQuery | None:
        _refuse_unless_plain(node)
        is_phrase, is_regex = isinstance(node, tree.Phrase), isinstance(node, tree.Regex)
        text = node.value[1:-1] if is_phrase or is_regex else node.value
        glob = _unescaped(text, has_wildcards=not is_phrase)
        if name == "type":
            self._count(1)
            return files_of_type(node.value if is_regex else str(glob))
        field = FIELDS[name]
        if is_regex:
            return self._regex(field, text)
        if glob.literal is None:
            return self._wildcard(field, glob)
        return self._literal(field, glob.literal, is_phrase)

    def _literal(self, field: Field, text: str, is_phrase: bool) -> FileQuery | None:
        """Without quotes, a word of several tokens asks for each of them anywhere in a file."""
        tokens = TOKENIZERS[field].split(text)
        distinct = dict.fromkeys(tokens)
        self._count(1 if is_phrase else len(distinct))
        if tokens:
            self._warn_of_extension(field, tokens[0])
        if len(tokens) <= 1:
            return Phrase(field, tokens) if tokens else None
        each = Clauses(tuple(Phrase(field, (token,)) for token in distinct))
        if field == "definitions" and _JOINED_NAME.fullmatch(text):
            return Phrase(field, (text,)) if is_phrase else Clauses(should=(Phrase(field, (text,)), each))
        if is_phrase and field == "definitions":
            raise unsupported("a phrase of several names in defs", "leave out the quotes, or search full")
        if not is_phrase and field == "text":
            self.warnings.append(
                f"{text} is several tokens, which may lie anywhere in a file; quotes keep them in a row"
            )
        return Phrase(field, tokens) if is_phrase else each

    def _wildcard(self, field: Field, glob: Glob) -> Wildcard:
        self._count(1)
        tokenizer = TOKENIZERS[field]
        pieces = [tokenizer.fold(piece) if isinstance(piece, str) else piece for piece in glob.pieces]
        samples = ("".join(piece if isinstance(piece, str) else filler for piece in pieces) for filler in "a1")
        if field != "definitions" and not any(map(tokenizer.token.fullmatch, samples)):
            self.warnings.append(f"a wildcard matches within one token, and {glob} spans several")
            self._warn_of_extension(field, str(glob).rpartition("*")[2])
        return Wildcard(field, Glob(tuple(pieces)))

    def _regex(self, field: Field, text: str) -> Regex:
        self._count(1)
        regex, tokenizer = Regex(field, to_re2(text)), TOKENIZERS[field]
        token_test(regex)  # RE2 has the last word on what is valid
        for literal in literals_of(regex) if field != "definitions" else ():
            samples = (tokenizer.fold(f"{before}{literal}{after}") for before in ("", "a", "1") for after in ("", "1"))
            if not any(map(tokenizer.token.fullmatch, samples)):
                self.warnings.append(f"a regex matches within one token, and /{text}/ spans several")
            self._warn_of_extension(field, literal)
        return regex

    def _warn_of_extension(self, field: Field, text: str) -> None:
        if field == "path" and re.fullmatch(r"\.\w+", text):
            self.warnings.append(f'in a path, {text} is a name that starts with a dot; the extension is ". {text[1:]}"')

    def _count(self, terms: int) -> None:
        self._terms += terms
        if self._terms > self._most_terms:
            raise InputError(f"the query has more than {self._most_terms} terms (REFSCOPE_MAX_QUERY_TERMS)")


def _known(name: str) -> str:
    if name == "hist":
        raise no_history("searching history (hist)")
    if name not in _FIELD_NAMES:
        raise unsupported(f"the field {name!r}", r"use full, defs, refs, path or type, or \: for a colon")
    return name


def _refuse_unless_plain(node: tree.Item) -> None:
    if isinstance(node, tree.Fuzzy):
        raise unsupported("a fuzzy term (word~)", "use * and ?, or a /regex/")
    if isinstance(node, tree.Proximity):
        raise unsupported('a proximity search ("a b"~10)', "ask for the phrase, or for both words")
    if isinstance(node, tree.Range):
        raise unsupported("a range ([a TO b])", "use * and ?, or a /regex/")
    if not isinstance(node, tree.Term):
        raise InputError("a term takes one sign, one field and one boost with a number, in that order")


def _flattened(root: tree.Item) -> Iterator[tuple[str, tree.Item]]:
    """Each clause, after the operator that stands before it, which may be empty."""
    waiting = [("", root)]
    while waiting:
        operator, node = waiting.pop()
        if isinstance(node, tree.BaseOperation):
            first, *others = node.operands
            waiting += [*((node.op, each) for each in reversed(others)), (operator, first)]
        else:
            yield operator, node


def _unescaped(text: str, has_wildcards: bool) -> Glob:
    pieces: list[str | Wild] = []
    for code, escaped, plain in _ESCAPE.findall(text):
        is_wild = has_wildcards and plain in ("*", "?")
        pieces.append(Wild(plain) if is_wild else chr(int(code, 16)) if code else escaped or plain)
    # Java writes a character past U+FFFF as two escapes.
    glob = join_globs(*pieces)
    return Glob(tuple(_paired(piece) if isinstance(piece, str) else piece for piece in glob.pieces))


def _paired(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _parse(name: str, text: str) -> tree.Item:
    try:
        with _PARSER_LOCK:
            return parser.parse(_respelt(name, text))
    except IllegalCharacterError:
        fault = "a quote or a /regex/ is not closed, or a backslash escapes nothing"
    except (ValueError, ArithmeticError):
        fault = "an operator, a bracket or a number is missing or out of place"
    raise InputError(f"{name} is not a valid query: {fault}. Put text with punctuation in double quotes")


def _respelt(name: str, text: str) -> str:
    """In luqum's dialect, which lacks `&&`, `||` and `!`, and ends a word at other characters than Lucene does."""
    has_plain_slashes = name == "path" and not (text.startswith("/") and text.endswith("/"))
    lexeme = _LEXEME.format(
        # Outside `full`, a colon is a plain character unless it follows a field's name.
        field=r"\w+" if name == "full" else "|".join(_FIELD_NAMES),
        colons="::" if name == "full" else ":",
        slash="/" if has_plain_slashes else r"(?<=[\w.])/(?![^/]*/)",
        regex="(?!)" if has_plain_slashes else r"/(?:\\.|[^\\/])*/",
    )

    def respell(found: re.Match[str]) -> str:
        if found["kept"] or found["field"]:
            return f" {found[0]} "
        if found[0] in _OPERATORS and not found["bare"]:
            return f" {_OPERATORS[found[0]]} "
        escaped = re.sub(r"\\.|[-+'<>:/]", lambda each: each[0].rjust(2, "\\"), found[0], flags=re.DOTALL)
        return f" {escaped} "

    return re.sub(lexeme, respell, text, flags=re.VERBOSE | re.DOTALL)
