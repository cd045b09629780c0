"""`/json`, the search of OpenGrok's releases from before its REST API."""

from base64 import b64encode

from flask import Response
from msgspec import structs

from refscope.index.reader import IndexReader
from refscope_api.ignored import add_warning_headers
from refscope_api.opengrok.rest_search import rest_hits
from refscope_api.opengrok.searching import Fields, find_files
from refscope_api.opengrok.serving import Count
from refscope_api.operations import json_response


class OldSearch(Fields, kw_only=True):
    freetext: tuple[str, ...] = ()
    maxresults: Count = 1000
    start: Count = 0


def old_search(reader: IndexReader, asked: OldSearch) -> Response:
    """`maxresults` counts files, and `resultcount` the lines that are sent."""
    fields = structs.replace(asked, full=asked.freetext + asked.full)
    page = find_files(reader, fields, "relevancy", asked.start, asked.maxresults, None, "lower maxresults")
    rows = []
    for file in page.files:
        path = f"/{file.source}/{file.path}"
        directory, _, name = path.rpartition("/")
        place = {"directory": directory, "filename": name, "path": path}
        rows += [
            place | {"lineno": hit.line_number, "line": b64encode(hit.line.encode()).decode()}
            for hit in rest_hits(file)
        ]
    warnings = page.warnings
    if len(page.files) < page.total:
        warnings = [*warnings, f"these are {len(page.files):,} of {page.total:,} files; see start and maxresults"]
    echoed = {"freetext": fields.full, "def": asked.def_, "symbol": asked.symbol, "path": asked.path}
    reply = {name: " ".join(texts) for name, texts in echoed.items() if texts}
    response = json_response(
        {**reply, "duration": page.took_ms, "resultcount": len(rows), "results": rows, "warnings": warnings}
    )
    add_warning_headers(response, warnings)
    return response
