"""All that a user can get out of a store, in a form that a later release must reproduce."""

from hashlib import sha256

from refscope.features.search import find
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope.ingest.following import follows
from refscope.ingest.records import list_jobs

# Between them they read every kind of blob.
QUERIES = (
    "all addUse in legalize* functions",
    "in:Toy*::*",
    "TargetOpcode::G_* role:case",
    "builds:*",
    "* under:G_FDIV",
    "addUse with:buildInstr has:return",
    "def:*r* lang:tablegen",
    "def:toy-*",
    "entity:int_toy_*",
    "* role:use lang:mir",
    '"toy back" path:README',
    "full:COPY",
    "addUse source:listings",
)
# From format 2 on.
SYMBOL_QUERIES = (
    "symbol:InstrBuilder::addUse",
    "symbol:TargetOpcode::G_*",
    "* kind:local path:Fork",
    "* resolved:no path:Fork",
    "derives:Base",
    "overrides:Base::run",
    "symbol:*::getWidth",
)


def _brief(hit):
    matches = [[m.symbol, m.start, m.end, m.role, m.definition, [s.line for s in m.chain or ()]] for m in hit.matches]
    return [hit.source, hit.path, hit.line, hit.qualified_function, [*hit.builds, *hit.under], matches]


def texts(store):
    reader, found = IndexReader(store), {}
    for source in list_sources(reader):
        snapshot = reader.source(source.name)
        for file in snapshot.files():
            content = reader.document(file).content
            rows = None if not file.partial else [[row.line, row.text, row.function] for row in content.rows]
            found[f"{source.name}/{file.path}"] = rows or sha256(content).hexdigest()
    return found


def symbols(store):
    reader = IndexReader(store)
    return {
        query: [
            [hit.source, hit.path, hit.line, [[m.start, m.role, m.qualified_symbol, m.kind] for m in hit.matches]]
            for hit in find(reader, query)
        ]
        for query in SYMBOL_QUERIES
    }


def contents(store):
    reader = IndexReader(store)
    return {
        "texts": texts(store),
        # The first round looks terms up without the presence filters, and the second with them.
        "hits": [{query: [_brief(hit) for hit in find(reader, query)] for query in QUERIES} for _ in range(2)],
        "jobs": sorted([job.source, job.state, job.counts.total] for job in list_jobs(store)),
        "follows": [[each.source, each.rev] for each in follows(store)],
    }
