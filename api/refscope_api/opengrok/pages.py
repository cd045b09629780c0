"""The results page. It is made on the server and has no script, because clients read hits out of its HTML."""

from urllib.parse import quote, urlencode

from flask import Response, render_template
from msgspec import structs

from refscope.errors import RefscopeError
from refscope.features.file_search.search import FilePage
from refscope.features.files import view_file
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope_api.assets import CONTENT_SECURITY_POLICY, static_version
from refscope_api.opengrok.file_types import TYPES
from refscope_api.opengrok.refusals import unsupported
from refscope_api.opengrok.searching import NO_FILE_TIMES, Fields, Sort, find_files, marked, tag_of
from refscope_api.opengrok.serving import PREFIX, Count, root_address, split_path

_FILES_A_PAGE, _LINES_A_FILE = 25, 10


class WebSearch(Fields, kw_only=True):
    q: tuple[str, ...] = ()  # what very old bookmarks have for `full`
    group: tuple[str, ...] = ()
    searchall: bool = False
    n: Count = _FILES_A_PAGE
    start: Count = 0
    sort: Sort = "relevancy"

    def __post_init__(self) -> None:
        self.full += self.q
        self.q, self.n = (), self.n or _FILES_A_PAGE
        if self.searchall:
            self.project = self.projects = ()

    def query_string(self, start: int = 0) -> str:
        sources = [("project", name) for name in self.named_sources()]
        return urlencode([*self.pairs(), *sources, ("sort", self.sort), ("n", self.n), ("start", start)])


def address(route: str, *parts: str) -> str:
    """Of one of these pages."""
    return root_address() + quote("/".join((PREFIX.lstrip("/"), route, *parts)))


def html_page(template: str, status: int = 200, **values: object) -> Response:
    root = root_address()
    text = render_template(f"opengrok/{template}.html", root=root, version=static_version(), address=address, **values)
    response = Response(text, status, mimetype="text/html")
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers["Referrer-Policy"] = "same-origin"
    return response


def search_page(reader: IndexReader, asked: WebSearch, opens_direct_match: bool = False) -> Response:
    if not asked.pairs():
        return _results(reader, asked)
    try:
        if asked.group and not (asked.searchall or asked.named_sources()):
            raise unsupported("a group of projects (group=)", "choose the projects")
        page = find_files(
            reader, asked, asked.sort, asked.start, asked.n, _LINES_A_FILE, "lower n, the number of files on a page"
        )
    except RefscopeError as error:
        # Beside the form, where the query can be mended.
        return _results(reader, asked, error=error)
    if opens_direct_match and page.total == len(page.files) == 1 and len((file := page.files[0]).hits) <= 1:
        line = "".join(f"#{hit.line}" for hit in file.hits)
        return Response(status=302, headers={"Location": address("xref", file.source, file.path) + line})
    if asked.sort == "lastmodtime":
        page = structs.replace(page, warnings=[f"{NO_FILE_TIMES}, so these are in order of path", *page.warnings])
    return _results(reader, asked, page)


def more_page(reader: IndexReader, asked: WebSearch, place: str) -> Response:
    """All of one file's matching lines."""
    source, path = split_path(place)
    view_file(reader, source, path, end=1, outline=False)  # an absent file is an error, not one with no match
    fields = structs.replace(asked, project=(source,), projects=(), searchall=False)
    page = find_files(reader, fields, "fullpath", 0, 1, None, "open the file instead", path)
    return _results(reader, asked, page, only=f"/{source}/{path}")


def _results(
    reader: IndexReader,
    asked: WebSearch,
    page: FilePage | None = None,
    error: RefscopeError | None = None,
    only: str | None = None,
) -> Response:
    return html_page(
        "search",
        error.status if error else 200,
        asked=asked,
        page=page,
        error=error,
        only=only,
        texts={name: _as_one(texts) for name, texts in asked.texts().items()},
        projects=[source.name for source in list_sources(reader)],
        types=TYPES,
        marked=marked,
        tag_of=tag_of,
    )


def _as_one(texts: tuple[str, ...]) -> str:
    """A repeated field as its box shows it."""
    return " ".join(f"({text})" if len(texts) > 1 and " " in text else text for text in texts)
