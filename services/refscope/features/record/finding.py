"""Finds the records that a name may mean, without evaluating any."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refscope.features.record.files import TableGenFiles
from refscope.features.source_view import literal_term
from refscope.index.globs import Glob
from refscope.languages.tablegen.on_demand import written_defs
from refscope.languages.tablegen.outline import FileOutline
from refscope.links.entities.dag_nodes import AsDagNode
from refscope.links.tablegen.lookup import generated
from refscope.model import Hit, Match, Site
from refscope.query.syntax import Query, Term

_AFTER_DEF = re.compile(r"(?:\bdef|^|\*/)\s*\Z")


class Candidate(NamedTuple):
    """`chain` is outermost first."""

    name: str
    chain: tuple[Site, ...]


class Found(NamedTuple):
    """`others` are the lines that define something else of the name, such as a class."""

    candidates: list[Candidate]
    others: list[Hit]


def find(files: TableGenFiles, name: Glob, ignore_case: bool = False) -> Found:
    """What `def:` finds in TableGen files, and for a DAG node's opcode its `SDNode` records."""
    nodes = AsDagNode(files.source.snapshot, name, ignore_case).nodes()
    names = (name, *(Glob.of(node.record) for node in nodes))
    query = Query((Term("def", names), literal_term("lang", ["tablegen"])), ignore_case)
    candidates, others = dict[Candidate, None](), []
    for hit in files.source.hits(query):
        # A generated record is a hit at each link. Where the records are, a listing has only excerpts.
        made = [each for match in hit.matches for each in _made_at(files, hit, match)] if not hit.partial else []
        candidates |= dict.fromkeys(made)
        others += [] if made else [hit]
    # A record may lie wholly in an `.inc` file, which is no TableGen to a query.
    for record in generated(files.source.snapshot, name, ignore_case):
        candidates.setdefault(Candidate(record.name, tuple(Site(link.path, link.line) for link in record.chain)))
    return Found(list(candidates), others)


def _made_at(files: TableGenFiles, hit: Hit, match: Match) -> Iterator[Candidate]:
    if match.chain and match.symbol:
        yield Candidate(match.symbol, match.chain)
        return
    # The name of a pass or an option is a string inside its record.
    is_registered = hit.text[: match.start].endswith('"')
    if not is_registered and not _AFTER_DEF.search(hit.text, 0, match.start):
        return
    name = hit.function if is_registered else match.symbol
    lines = [line for line in _lines_defining(files.outline(hit.path), name) if line <= hit.line]
    if name and lines and (is_registered or max(lines) == hit.line):
        yield Candidate(name, (Site(hit.path, max(lines)),))


def _lines_defining(outline: FileOutline, name: str | None) -> list[int]:
    definitions = (each for statement in outline.statements for each in written_defs(statement) if each.name == name)
    return [outline.source.locate(definition.name_text[0])[0] for definition in definitions]
