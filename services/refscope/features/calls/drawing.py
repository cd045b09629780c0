"""Draws a call graph as an indented tree, or for Graphviz."""

from collections import defaultdict
from collections.abc import Iterator

from refscope.features.calls.types import CallGraph, CallSite, Definition


def tree_lines(graph: CallGraph) -> Iterator[str]:
    has_many_sources = len({root.source for root in graph.roots} | {site.source for site in graph.sites}) > 1

    def place(item: Definition | CallSite) -> str:
        return f"{item.source}/" * has_many_sources + f"{item.path}:{item.line}"

    children = defaultdict(list)
    for site in graph.sites:
        children[site.parent].append(site)
    # Overloads share a heading.
    headings: dict[str | None, list[Definition]] = defaultdict(list)
    for root in graph.roots:
        headings[_identity(root)].append(root)
    tops = defaultdict(list)
    for site in children[None]:
        origin = site.caller if graph.direction == "callees" else next(iter(site.calls[0].targets), None)
        tops[_identity(origin) if origin else None].append(site)
    for key in [*headings, *[None] * (None in tops or not headings)]:
        roots = headings.get(key, [])
        others = "".join(f", {root.line}" for root in roots[1:])
        yield f"{roots[0].qualified_name}  {place(roots[0])}{others}" if roots else graph.name
        pending = [(site, "", site is tops[key][-1]) for site in reversed(tops[key])]
        while pending:
            site, indent, is_last = pending.pop()
            name = _caller(site) if graph.direction == "callers" else ", ".join(site.callees)
            yield f"{indent}{'└─' if is_last else '├─'} {name}  {place(site)}{_remarks(site)}"
            below, indent = children[site.id], indent + ("   " if is_last else "│  ")
            pending += [(child, indent, child is below[-1]) for child in reversed(below)]


def _identity(function: Definition) -> str:
    return f"{function.source}/{function.path}:{function.qualified_name}"


def _caller(site: CallSite) -> str:
    return site.qualified_function or site.function or f"(file scope of {site.path.rpartition('/')[2]})"


def _remarks(site: CallSite) -> str:
    flags = {"name only": site.name_only, "cycle": site.cycle, "expanded elsewhere": site.repeated, "…": site.more}
    return "".join(f"  [{remark}]" for remark, holds in flags.items() if holds)


def dot_lines(graph: CallGraph) -> Iterator[str]:
    """Arrows run from caller to callee. One that rests on the name alone is dashed."""
    labels: dict[str, str] = {}
    edges: dict[tuple[str, str], bool] = {}
    for site in graph.sites:
        for caller, callee, name_only in _edges(graph, site, labels):
            edges[caller, callee] = edges.get((caller, callee), True) and name_only
    roots = {_node(root, labels) for root in graph.roots}
    yield f"digraph {_quoted(f'{graph.direction} of {graph.name}')} {{"
    yield "  rankdir=LR;"
    yield "  node [shape=box];"
    if graph.truncated:
        yield '  label="cut short: there are more calls than are shown";'
    for node, label in labels.items():
        yield f"  {_quoted(node)} [label={_quoted(label)}{', style=bold' * (node in roots)}];"
    for (caller, callee), name_only in edges.items():
        yield f"  {_quoted(caller)} -> {_quoted(callee)}{' [style=dashed]' * name_only};"
    yield "}"


def _edges(graph: CallGraph, site: CallSite, labels: dict[str, str]) -> Iterator[tuple[str, str, bool]]:
    if site.caller:
        caller = _node(site.caller, labels)
    else:
        caller = f"{site.source}/{site.path}:{_caller(site)}"
        labels[caller] = _caller(site)
    for call in site.calls:
        if not call.targets:
            labels[call.name] = call.name
        for callee in [_node(target, labels) for target in call.targets] or [call.name]:
            yield caller, callee, call.name_only


def _node(function: Definition, labels: dict[str, str]) -> str:
    # Overloads are one node.
    node = _identity(function)
    labels[node] = function.qualified_name
    return node


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ") + '"'
