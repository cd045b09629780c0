"""The tools that run one feature and give its own text."""

from typing import Annotated

from msgspec import Meta

from refscope.errors import InputError, TooLargeError
from refscope.features.calls import CALLEES, CALLERS, CallParameters
from refscope.features.calls.types import MAX_DEPTH, CallGraph
from refscope.features.feature import MAX_UPLOAD_BYTES, Feature, LineNumber
from refscope.features.ranking import ABOUT, AboutParameters
from refscope.features.record import RECORD, RecordParameters
from refscope.features.trace import TRACE, TraceParameters
from refscope.model import Source
from refscope_cli.client import IndexClient
from refscope_cli.mcp.tool import Arguments, Report, Tool
from refscope_cli.places import source_names
from refscope_cli.terminal import counted

_MOST_SITES = 100_000

_Source = Annotated[str | None, Meta(description="Looks only in this source.")]
_Path = Annotated[str | None, Meta(description="Keeps to definitions whose path holds this, or matches this wildcard.")]


class CallArguments(Arguments):
    name: Annotated[str, Meta(description="The function's name, plain or qualified.")]
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH, description="How many calls away to go.")] = 1
    path: _Path = None
    line: Annotated[LineNumber | None, Meta(description="Keeps to the definition that is named on this line.")] = None
    source: _Source = None


def _call_tool(feature: Feature[CallParameters, CallGraph]) -> Tool[CallArguments]:
    def run(client: IndexClient, asked: CallArguments) -> Report:
        parameters = CallParameters(asked.name, asked.depth, asked.source, asked.path, asked.line, _MOST_SITES)
        graph = client.run(feature, parameters)
        sites = "at least " * graph.truncated + counted(len(graph.sites), "call site")
        rest = "to reach the rest, lower the depth and go on from each function, or search with call: or symbol:"
        summary = f"{graph.direction} of {graph.name}, to depth {graph.depth}: {sites}"
        return Report(summary, feature.renderings["tree"](graph), graph.warnings + [rest] * graph.truncated)

    marks = "[name only] is not certain, [virtual] goes through an override, and […] goes on below the depth."
    return Tool(feature.name, f"{feature.summary} It gives a tree of call sites, in which {marks}", CallArguments, run)


CALLERS_TOOL, CALLEES_TOOL = _call_tool(CALLERS), _call_tool(CALLEES)


class RecordArguments(Arguments):
    name: Annotated[str, Meta(min_length=1, max_length=1000, description="Such as SH1ADD or llvm.amdgcn.rcp.")]
    path: _Path = None
    source: _Source = None


def _record(client: IndexClient, asked: RecordArguments) -> Report:
    answer = client.run(RECORD, RecordParameters(asked.name, asked.source, asked.path))
    summary = f"{asked.name}: {counted(len(answer.records), 'record')}"
    summary += f", and {len(answer.others):,} more that path or source can choose" * bool(answer.others)
    others = (f"not evaluated: {each.name}  {each.path}:{each.line}  ({each.source})" for each in answer.others)
    return Report(summary, [*RECORD.renderings["text"](answer), *others], answer.warnings)


RECORD_TOOL = Tool("record", f"{RECORD.summary} The name may be a generated one.", RecordArguments, _record)


class TraceArguments(Arguments):
    text: Annotated[str, Meta(description="What was printed: the text itself, not the name of a file.")]
    source: _Source = None


def _trace(client: IndexClient, asked: TraceArguments) -> Report:
    if not asked.text.strip():
        raise InputError("the text is empty")
    if len(paste := asked.text.encode()) > MAX_UPLOAD_BYTES:
        raise TooLargeError(f"the text is larger than {MAX_UPLOAD_BYTES:,} bytes")
    traced = client.run(TRACE, TraceParameters(paste, asked.source))
    repeats = {line.line for line in traced.lines if line.same_as}
    leads = counted(sum(lead.pasted_line not in repeats for lead in traced.leads), "lead")
    summary = f"{leads} from {counted(len(traced.lines) - len(repeats), 'recognised line')}, best first under each"
    summary += f"; {counted(len(repeats), 'repeated line')} left out" * bool(repeats)
    return Report(summary, TRACE.renderings["text"](traced), traced.warnings)


TRACE_TOOL = Tool("trace", " ".join(TRACE.summary.split()), TraceArguments, _trace)


class AboutArguments(Arguments):
    words: Annotated[str, Meta(description="What the function does, in words or identifiers.")]
    path: _Path = None
    source: _Source = None
    limit: Annotated[int, Meta(ge=1, le=1000, description="The most functions.")] = 10


def _about(client: IndexClient, asked: AboutArguments) -> Report:
    ranking = client.run(ABOUT, AboutParameters((asked.words,), asked.source, asked.path, asked.limit))
    summary = f"{counted(len(ranking.functions), 'function')}, best first"
    summary += "; a higher limit may give more" * (len(ranking.functions) == asked.limit)
    return Report(summary, ABOUT.renderings["text"](ranking), ranking.warnings)


ABOUT_TOOL = Tool("about", f"{ABOUT.summary} Use it when you do not know the name.", AboutArguments, _about)


def _source_row(source: Source) -> str:
    languages = ", ".join(f"{name} {files:,}" for name, files in source.languages.items())
    revision = f", commit {source.revision}{' with changes' * source.modified}" * bool(source.revision)
    listed = f", {source.partial_files:,} of them known only from listings" * bool(source.partial_files)
    return f"{source.name}: {counted(source.files, 'file')} ({languages}){listed}, ingested {source.updated}{revision}"


def _sources(client: IndexClient, _: Arguments) -> Report:
    source_names(client, None)
    sources = client.sources()
    stale = [f"an older version analysed {each.name}; `refscope reindex` renews it" for each in sources if each.stale]
    return Report(counted(len(sources), "source"), map(_source_row, sources), stale)


SOURCES_TOOL = Tool("sources", "The indexed trees, with their sizes, commits and dates.", Arguments, _sources)
