"""Declares `files` and `counts`: answers with no hits in them, which paging makes complete however long they take.

`find` asks for them as a client of a server too, so this module must not load NumPy.
"""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from refscope.features.counting.types import CountsPage, FilesPage
from refscope.features.feature import Feature, QueryParameters
from refscope.model import FACETS

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader

MAX_FILES = 10_000

_Cursor = Annotated[str | None, Meta(description="The `next_cursor` of the page before.")]


class FilesParameters(QueryParameters):
    limit: Annotated[int, Meta(ge=1, le=MAX_FILES, description="The most files in the page.")] = 1000
    cursor: _Cursor = None


def _files(reader: "IndexReader", params: FilesParameters) -> FilesPage:
    from refscope.features.counting.pages import files_page

    return files_page(reader, params.q, params.limit, params.cursor)


FILES = Feature(
    name="files",
    summary="One page of the files that have hits, with their lines.\n\n"
    "Following `next_cursor` until it is null reaches every file once, in the order of their hits.",
    tag="Searching",
    parameters=FilesParameters,
    answer=FilesPage,
    run=_files,
)


class CountsParameters(QueryParameters):
    by: Annotated[str, Meta(description="What to count by.", extra_json_schema={"enum": list(FACETS)})]
    cursor: _Cursor = None


def _counts(reader: "IndexReader", params: CountsParameters) -> CountsPage:
    from refscope.features.counting.pages import counts_page

    return counts_page(reader, params.q, params.by, params.cursor)


COUNTS = Feature(
    name="counts",
    summary="Every value of a facet, for one stretch of a query's hits.\n\n"
    "A value may come again on a later page. Its sum over all the pages is exact.",
    tag="Searching",
    parameters=CountsParameters,
    answer=CountsPage,
    run=_counts,
    narrowing="narrow the query",
)
