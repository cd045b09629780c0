"""A search's parameters, and its hits in OpenGrok's forms."""

import html
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from refscope.errors import InputError, LimitError
from refscope.features.file_search.query import Clauses, as_references, token_queries
from refscope.features.file_search.search import FilePage, FileSearch, TooManyLinesError, search_files
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope.model import Hit, Match
from refscope_api.opengrok.file_types import WITHOUT_DEFINITIONS
from refscope_api.opengrok.lucene import translate

Sort = Literal["relevancy", "fullpath", "lastmodtime"]

NO_FILE_TIMES = "sorting by time (lastmodtime) is not supported: refscope keeps no file's time"

_CTAGS_KINDS = {"method": "function", "field": "member"}


class Fields(Struct, kw_only=True, rename={"def_": "def"}):
    """The web's names and the REST API's both hold everywhere, since clients mix them up."""

    full: Annotated[tuple[str, ...], Meta(description="A query on the text's tokens, in any case.")] = ()
    def_: Annotated[tuple[str, ...], Meta(description="A query on the names that a file defines.")] = ()
    defs: Annotated[tuple[str, ...], Meta(description="The same as `def`.")] = ()
    symbol: Annotated[tuple[str, ...], Meta(description="A query on the names that a file's code uses.")] = ()
    refs: Annotated[tuple[str, ...], Meta(description="The same as `symbol`.")] = ()
    path: Annotated[tuple[str, ...], Meta(description="A query on the tokens of `/PROJECT/PATH`.")] = ()
    hist: Annotated[tuple[str, ...], Meta(description="Refused, as refscope keeps no history.")] = ()
    type: Annotated[tuple[str, ...], Meta(description="The name of one of OpenGrok's analysers, such as `cxx`.")] = ()
    projects: Annotated[tuple[str, ...], Meta(description="Sources, repeated or with commas; all by default.")] = ()
    project: Annotated[tuple[str, ...], Meta(description="The same as `projects`.")] = ()

    def texts(self) -> dict[str, tuple[str, ...]]:
        """By the web's names."""
        names = {"defs": self.defs + self.def_, "refs": self.refs + self.symbol}
        return {"full": self.full, **names, "path": self.path, "hist": self.hist, "type": self.type}

    def pairs(self) -> list[tuple[str, str]]:
        return [(name, text) for name, texts in self.texts().items() for text in texts if text.strip()]

    def named_sources(self) -> list[str]:
        return [name.strip() for each in self.projects + self.project for name in each.split(",") if name.strip()]

    def sources(self, reader: IndexReader) -> list[str]:
        """An unknown one is a 400, since clients take a 404 to mean that the server has no REST API."""
        known, named = [source.name for source in list_sources(reader)], self.named_sources()
        for name in named:
            if name not in known:
                raise InputError(f"there is no project {name!r}; there are: {', '.join(known) or 'none'}")
        return list(dict.fromkeys(named)) or known


def find_files(
    reader: IndexReader,
    fields: Fields,
    sort: Sort,
    start: int,
    limit: int,
    most_lines: int | None,
    fewer_lines: str,
    path: str | None = None,
) -> FilePage:
    """`fewer_lines` says how this route asks for less. It is short, as clients print only the start of an error."""
    query, warnings = translate(fields.pairs(), reader.settings)
    order: Literal["relevance", "path"] = "relevance" if sort == "relevancy" else "path"
    asked = FileSearch(query, fields.sources(reader), order, start, limit, most_lines, path)
    try:
        page, unknown = search_files(reader, asked), _unknown_definitions(reader, asked)
    except LimitError as error:
        # The usual remedies are in refscope's own syntax.
        remedy = fewer_lines if isinstance(error, TooManyLinesError) else "add a path, a project or a rarer word"
        raise LimitError(error.cause, remedy) from None
    if unknown and not page.total:
        # Clients show no warning, so they would say that there is no definition.
        raise InputError(unknown)
    return structs.replace(page, warnings=[*warnings, *filter(None, [unknown]), *page.warnings])


def _unknown_definitions(reader: IndexReader, asked: FileSearch) -> str | None:
    """Says so if the query could be met by a definition in a language whose definitions refscope does not know."""
    if all(each.field != "definitions" for each in token_queries(asked.query, excluded_too=False)):
        return None
    uses = as_references(asked.query)
    assert isinstance(uses, Clauses)
    query = structs.replace(uses, must=(*uses.must, WITHOUT_DEFINITIONS))
    page = search_files(reader, structs.replace(asked, query=query, start=0, limit=1, most_lines=0))
    if not page.files:
        return None
    files = f"/{page.files[0].source}/{page.files[0].path}" + f" and {page.total - 1:,} more" * (page.total > 1)
    return f"search for it as a symbol: definitions are not supported in the language of {files}, where it is written"


def marked(hit: Hit) -> str:
    """The line as HTML, with its matches in bold."""
    spans: list[list[int]] = []
    for start, end in sorted((match.start, match.end) for match in hit.matches):
        if spans and start < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    parts, done = [], 0
    for start, end in spans:
        parts += [_escaped(hit.text[done:start]), "<b>", _escaped(hit.text[start:end]), "</b>"]
        done = end
    return "".join([*parts, _escaped(hit.text[done:])])


def _escaped(text: str) -> str:
    # Some clients print entities as they come, and no line is put in an attribute, so quotes stay.
    return html.escape(text, quote=False)


def tag_of(hit: Hit) -> str | None:
    """What the line defines, as in `function in llvm::MachineInstr`."""
    for match in hit.matches:
        if match.role == "def":
            return " in ".join(filter(None, (kind_of(match), scope_of(match))))
    return None


def kind_of(match: Match) -> str:
    kind = match.kind or "definition"
    return _CTAGS_KINDS.get(kind, kind)


def scope_of(match: Match) -> str | None:
    return (match.qualified_symbol or "").rpartition("::")[0] or None
