"""The REST routes that search and complete."""

import re
import uuid
from collections import Counter, defaultdict
from time import monotonic
from typing import Annotated, Literal

from flask import Response
from msgspec import Meta, Struct

from refscope.errors import InputError
from refscope.features.file_search.search import FileHits
from refscope.features.file_search.suggestions import complete_token
from refscope.index.reader import IndexReader
from refscope_api.backend import Backend
from refscope_api.ignored import add_warning_headers
from refscope_api.opengrok.lucene import FIELDS
from refscope_api.opengrok.refusals import no_history
from refscope_api.opengrok.searching import NO_FILE_TIMES, Fields, Sort, find_files, marked, tag_of
from refscope_api.opengrok.serving import PREFIX, Count, answer
from refscope_api.operations import API, Routes, json_response

routes = Routes("OpenGrok")

_FEWER_LINES = "lower maxresults, or set maxhitsperfile"
_MOST_SUGGESTIONS = 10
# The word that ends a text, with the field's name if one stands before it.
_LAST_WORD = re.compile(rf"(?:(?<!\w)({'|'.join(FIELDS)}):\"?)?(?<!\w)(\w*+)\Z")


class SearchParameters(Fields, kw_only=True):
    maxresults: Annotated[Count, Meta(description="The most files in the answer.")] = 1000
    start: Annotated[Count, Meta(description="How many files to skip.")] = 0
    maxhitsperfile: Annotated[Count, Meta(description="The most lines of each file, or 0 for all.")] = 0
    sort: Annotated[Sort, Meta(description="`lastmodtime` is refused.")] = "relevancy"


class OpenGrokHit(Struct, rename="camel", omit_defaults=True):
    """`line` is HTML. A file that matches by its path alone has one hit, with an empty `lineNumber`.

    `path` repeats the file's key if its top folder has its project's name, which clients would otherwise drop.
    """

    line: str
    line_number: str
    tag: str | None
    path: str | None = None


class OpenGrokResults(Struct, rename="camel"):
    """`resultCount` and both documents count files. `endDocument` is inclusive."""

    time: int
    result_count: int
    start_document: int
    end_document: int
    results: dict[str, list[OpenGrokHit]]
    warnings: list[str]


def rest_hits(file: FileHits) -> list[OpenGrokHit]:
    path = f"/{file.source}/{file.path}" if file.path.startswith(f"{file.source}/") else None
    hits = [OpenGrokHit(marked(hit), str(hit.line), tag_of(hit), path) for hit in file.hits]
    return hits or [OpenGrokHit("...", "", None, path)]


@routes.add("GET", f"{PREFIX}{API}/search", access="login", answer=OpenGrokResults)
def opengrok_search(backend: Backend, asked: SearchParameters) -> Response:
    """The files that meet a query in OpenGrok's syntax, with their matching lines."""
    if asked.sort == "lastmodtime":
        raise InputError(NO_FILE_TIMES)

    def work(reader: IndexReader) -> Response:
        most_lines = asked.maxhitsperfile or None
        page = find_files(reader, asked, asked.sort, asked.start, asked.maxresults, most_lines, _FEWER_LINES)
        results = {f"/{file.source}/{file.path}": rest_hits(file) for file in page.files}
        last = asked.start + len(results) - 1
        response = json_response(OpenGrokResults(page.took_ms, page.total, asked.start, last, results, page.warnings))
        add_warning_headers(response, page.warnings)
        return response

    return answer(backend, work, _FEWER_LINES)


class SuggestParameters(Fields, kw_only=True):
    field: Annotated[Literal["full", "defs", "refs", "path", "hist"], Meta(description="The field being typed in.")]
    caret: Annotated[Count | None, Meta(description="The caret's place in its text; the end by default.")] = None


class OpenGrokSuggestion(Struct):
    phrase: str
    projects: list[str]
    score: int


class OpenGrokSuggestions(Struct, rename="camel"):
    """`queryText` is the field's text with `identifier` where a suggestion's `phrase` goes."""

    time: int
    suggestions: list[OpenGrokSuggestion]
    identifier: str
    query_text: str
    partial_result: bool = False


@routes.add("GET", f"{PREFIX}{API}/suggest", access="login", answer=OpenGrokSuggestions)
def opengrok_suggest(backend: Backend, asked: SuggestParameters) -> Response:
    """Completions of the word before the caret, the most used first."""
    if asked.field == "hist":
        raise no_history("completing history (hist)")
    text, identifier = " ".join(asked.texts()[asked.field]), uuid.uuid4().hex
    word = _LAST_WORD.search(text[: asked.caret])
    assert word
    query_text = text[: word.start(2)] + identifier + text[word.end() :]

    def work(reader: IndexReader) -> Response:
        started, scores, sources = monotonic(), Counter[str](), defaultdict[str, list[str]](list)
        for source in asked.sources(reader) if word[2] else ():
            found = complete_token(reader, source, FIELDS[word[1] or asked.field], word[2], _MOST_SUGGESTIONS)
            scores += found
            for token in found:
                sources[token].append(source)
        best = [OpenGrokSuggestion(each, sources[each], score) for each, score in scores.most_common(_MOST_SUGGESTIONS)]
        return json_response(OpenGrokSuggestions(round((monotonic() - started) * 1000), best, identifier, query_text))

    return answer(backend, work)


class OpenGrokSuggester(Struct, rename="camel"):
    enabled: bool = True
    max_results: int = _MOST_SUGGESTIONS
    min_chars: int = 1
    allowed_projects: None = None
    max_projects: int = 2**15 - 1
    allowed_fields: tuple[str, ...] = tuple(FIELDS)
    allow_complex_queries: bool = False
    allow_most_popular: bool = False
    show_scores: bool = False
    show_projects: bool = True
    show_time: bool = False


@routes.add("GET", f"{PREFIX}{API}/suggest/config", access="open")
def opengrok_suggest_config(backend: Backend) -> OpenGrokSuggester:
    """What can be completed."""
    return OpenGrokSuggester()
