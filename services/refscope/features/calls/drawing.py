"""Draws a call graph as an indented tree, or for Graphviz."""

from collections import defaultdict
from collections.abc import Iterator

from refscope.features.calls.types import Call, CallGraph, CallSite, Definition, Direction

# How a call reaches a target, surest first, and how Graphviz shows each.
_CERTAIN, _VIRTUAL, _NAME_ONLY = range(3)
_EDGE_STYLES = ("", " [style=dotted, arrowhead=empty]", " [style=dashed]")


def tree_lines(graph: CallGraph) -> Iterator[str]:
    has_many_sources = len({root.source for root in graph.roots} | {site.source for site in graph.sites}) > 1
    tree = _Tree(graph.sites, graph.direction, has_many_sources)
    # Overloads share a heading.
    headings: dict[str | None, list[Definition]] = defaultdict(list)
    for root in graph.roots:
        headings[_identity(root)].append(root)
    tops = defaultdict(list)
    for site in tree.children[None]:
        origins = [site.caller] if graph.direction == "callees" else [t for call in site.calls for t in call.targets]
        for key in dict.fromkeys(_identity(origin) for origin in origins if origin) or [None]:
            tops[key].append(site)
    for key in [*headings, *[None] * (None in tops or not headings)]:
        roots = headings.get(key, [])
        others = "".join(f", {root.line}" for root in roots[1:])
        yield f"{roots[0].qualified_name}  {tree.place(roots[0])}{others}" if roots else graph.name
        yield from tree.branches(tops[key], key)


def caller_lines(sites: list[CallSite]) -> Iterator[str]:
    """The tree of one function's callers, with no heading."""
    tree = _Tree(sites, "callers", has_many_sources=False)
    return tree.branches(tree.children[None], None)


class _Tree:
    def __init__(self, sites: list[CallSite], direction: Direction, has_many_sources: bool) -> None:
        self._direction, self._has_many_sources = direction, has_many_sources
        self._expanded: set[int] = set()
        self.children: defaultdict[int | None, list[CallSite]] = defaultdict(list)
        for site in sites:
            self.children[site.parent].append(site)

    def place(self, item: Definition | CallSite) -> str:
        return f"{item.source}/" * self._has_many_sources + f"{item.path}:{item.line}"

    def branches(self, tops: list[CallSite], key: str | None) -> Iterator[str]:
        pending = [(site, "", site is tops[-1]) for site in reversed(tops)]
        while pending:
            site, indent, is_last = pending.pop()
            name = _caller(site) if self._direction == "callers" else ", ".join(site.callees)
            below = [] if site.id in self._expanded else self.children[site.id]
            heading = key if self._direction == "callers" and site.parent is None else None
            remarks = _remarks(site, heading, is_expanded_elsewhere=len(below) < len(self.children[site.id]))
            yield f"{indent}{'└─' if is_last else '├─'} {name}  {self.place(site)}{remarks}"
            self._expanded.add(site.id)
            indent += "   " if is_last else "│  "
            pending += [(child, indent, child is below[-1]) for child in reversed(below)]


def _identity(function: Definition) -> str:
    return f"{function.source}/{function.path}:{function.qualified_name}"


def _caller(site: CallSite) -> str:
    return site.qualified_function or site.function or f"(file scope of {site.path.rpartition('/')[2]})"


def _certainty(call: Call, target: Definition | None) -> int:
    if call.virtual and (target.qualified_symbol != call.qualified_symbol if target else call.name_only):
        return _VIRTUAL
    return _NAME_ONLY if call.name_only else _CERTAIN


def _remarks(site: CallSite, heading: str | None, is_expanded_elsewhere: bool) -> str:
    """Under a heading, they say how the line reaches that function."""
    ways = {
        _certainty(call, target)
        for call in site.calls
        for target in call.targets or [None]
        if heading is None or (target and _identity(target) == heading)
    }
    flags = {
        "name only": _NAME_ONLY in ways,
        "virtual": _VIRTUAL in ways or (heading is None and site.virtual),
        "cycle": site.cycle,
        "expanded elsewhere": site.repeated or is_expanded_elsewhere,
        "…": site.more,
    }
    return "".join(f"  [{remark}]" for remark, holds in flags.items() if holds)


def dot_lines(graph: CallGraph) -> Iterator[str]:
    """Arrows run from caller to callee. One that rests on the name alone is dashed, and one to an override dotted."""
    labels: dict[str, str] = {}
    edges: dict[tuple[str, str], int] = {}
    for site in graph.sites:
        for caller, callee, certainty in _edges(site, labels):
            edges[caller, callee] = min(edges.get((caller, callee), certainty), certainty)
    roots = {_node(root, labels) for root in graph.roots}
    yield f"digraph {_quoted(f'{graph.direction} of {graph.name}')} {{"
    yield "  rankdir=LR;"
    yield "  node [shape=box];"
    if graph.truncated:
        yield '  label="cut short: there are more calls than are shown";'
    for node, label in labels.items():
        yield f"  {_quoted(node)} [label={_quoted(label)}{', style=bold' * (node in roots)}];"
    for (caller, callee), certainty in edges.items():
        yield f"  {_quoted(caller)} -> {_quoted(callee)}{_EDGE_STYLES[certainty]};"
    yield "}"


def _edges(site: CallSite, labels: dict[str, str]) -> Iterator[tuple[str, str, int]]:
    if site.caller:
        caller = _node(site.caller, labels)
    else:
        caller = f"{site.source}/{site.path}:{_caller(site)}"
        labels[caller] = _caller(site)
    for call in site.calls:
        if not call.targets:
            labels[call.name] = call.name
            yield caller, call.name, _certainty(call, None)
        for target in call.targets:
            yield caller, _node(target, labels), _certainty(call, target)


def _node(function: Definition, labels: dict[str, str]) -> str:
    # Overloads are one node.
    node = _identity(function)
    labels[node] = function.qualified_name
    return node


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ") + '"'
