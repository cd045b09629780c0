"""Runs the resolver's checks over the fork's C++ files on one base."""

import gc
import logging
from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from refscope.cost import MustWaitError, need
from refscope.errors import RefscopeError
from refscope.features.breaks.include_graph import IncludeGraph, preludes
from refscope.features.breaks.tree import Tree
from refscope.garbage import collect_all
from refscope.index.symbols import FileSymbols
from refscope.languages.density import TOO_DENSE, is_too_dense
from refscope.links.cpp.fragments import is_fragment
from refscope.links.cpp.graph import choose_includers, reachable
from refscope.links.cpp.sema.findings import Declaration, Findings
from refscope.links.cpp.sema.resolver import Resolver

_TOKEN_BYTES = 200

_log = logging.getLogger(__name__)


class Checked(NamedTuple):
    path: str
    symbols: FileSymbols
    findings: Findings


class CppSide:
    """`declared` gathers what the headers declare, by qualified name. `warnings` name files that were left out."""

    def __init__(self, tree: Tree, graph: IncludeGraph, own: list[str]) -> None:
        self.tree, self.graph = tree, graph
        graph.explore(own)
        self._includers, self._preludes = choose_includers(graph.includes), preludes(graph.includes, own)
        self.declared: dict[str, list[Declaration]] = {}
        self.warnings: list[str] = []

    def in_sight(self, path: str) -> set[str]:
        path = self._includers.get(path, path)
        return reachable(self.graph.includes, [path, *self._prelude(path)])

    def _prelude(self, path: str) -> list[str]:
        return [each for each in self._preludes.get(path, ()) if not is_fragment(each)]

    def check(self, asked: Mapping[str, set[int]]) -> Iterator[Checked]:
        """`asked` has the files, each with the offsets at which checks that pass are wanted too."""
        pending = deque(asked.items())
        while pending:
            try:
                yield from self._with_one_resolver(pending)
            finally:
                collect_all()

    def _with_one_resolver(self, pending: deque[tuple[str, set[int]]]) -> Iterator[Checked]:
        """As in an ingest, the parsed headers are frozen, so that the collector looks only at what each walk made."""
        resolver = Resolver(self._parsable_text, lambda path: self.graph.includes.get(path, {}))
        while pending and not resolver.is_full:
            if checked := self._check(resolver, *pending.popleft()):
                yield checked
            need(resolver.tokens_kept * _TOKEN_BYTES)
            gc.collect(0)
        self._keep_declared(resolver)
        resolver.close()

    def _parsable_text(self, path: str) -> bytes:
        need()
        return b"" if is_too_dense(text := self.tree.text(path).content) else text

    def _check(self, resolver: Resolver, path: str, asked: set[int]) -> Checked | None:
        if is_too_dense(self.tree.text(path).content):
            self.warnings.append(f"{path} is not checked: {TOO_DENSE}")
            return None
        includer, findings = self._includers.get(path), Findings(asked)
        try:
            symbols = resolver.check(path, includer, self._prelude(includer or path), findings, gc.freeze)
        except (RefscopeError, MustWaitError):
            raise
        except Exception as error:
            _log.info("the resolver failed", extra={"path": path}, exc_info=True)
            self.warnings.append(f"{path} is not checked: the resolver raised {type(error).__name__}: {error}"[:400])
            return None
        if symbols.is_cut:
            self.warnings.append(f"{path} is too intricate to check in full")
        return Checked(path, symbols, findings)

    def _keep_declared(self, resolver: Resolver) -> None:
        for declaration in resolver.declared():
            namesakes = self.declared.setdefault(declaration.qualified_name, [])
            if declaration not in namesakes:
                namesakes.append(declaration)
