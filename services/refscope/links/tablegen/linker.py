"""Finds which units of a source are new, expands those, and stores their facts."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import NamedTuple

import msgspec
import numpy as np

from refscope.garbage import collector_paused
from refscope.index.codec import compress, pack, unpack
from refscope.index.manifest import StoredFile
from refscope.index.numbering import Numbering
from refscope.index.presence import build_presence
from refscope.index.reader import IndexReader
from refscope.index.terms import build_terms
from refscope.languages.tablegen.includes import IncludeGraph
from refscope.languages.tablegen.masking import PreprocessorDirective, read_directives
from refscope.languages.tablegen.values import Diagnostic
from refscope.links.linker import Linked, LinkRequest, ParallelMap
from refscope.links.tablegen.expansion import expand, parse_library
from refscope.links.tablegen.facts import (
    ENTITIES,
    FILTER,
    HEADERS,
    NAMES,
    PATHS,
    PLAN,
    ROOTS,
    SELECTED,
    UNEVALUATED,
    Place,
    derived_name,
    filter_term,
    owners_of,
)
from refscope.links.tablegen.headers import header_blobs
from refscope.links.tablegen.messages import MESSAGES, message_blobs
from refscope.links.tablegen.units import Unit, find_roots, fingerprint, plan_units
from refscope.store.protocol import Blob, Store

_READING_THREADS = 4
_MOST_WARNINGS = 20
_PARTS = (NAMES, ENTITIES, HEADERS, SELECTED, UNEVALUATED, MESSAGES)


class _Plan(msgspec.Struct):
    """What the next link can reuse: each file's directives by digest, and each unit's warnings by key."""

    directives: dict[bytes, list[PreprocessorDirective]]
    units: dict[str, list[str]]
    warnings: list[str]


class _Task(NamedTuple):
    unit: Unit
    texts: dict[str, bytes]


class _Outcome(NamedTuple):
    """The blobs' keys lack their owner. `parts` names the indexes among them."""

    blobs: list[Blob]
    parts: list[str]
    warnings: list[str]


def link_tablegen(request: LinkRequest) -> Linked:
    known = {} if request.afresh else request.known
    return _TableGenLinker(request.reader, request.files, known).link(request.new_owner, request.map)


class _TableGenLinker:
    def __init__(self, reader: IndexReader, files: Sequence[StoredFile], known: Mapping[str, str]) -> None:
        self._reader, self._store, self._known = reader, reader.store, known
        self._files = includable(files)
        self._digests = {path: file.digest for path, file in self._files.items()}
        self._texts: dict[str, bytes] = {}

    def link(self, new_owner: Callable[[], str], map_units: ParallelMap) -> Linked:
        if not self._files:
            return Linked({}, [])
        content = fingerprint(sorted(self._digests.items()))
        name, roots_name = derived_name(PLAN, content), derived_name(ROOTS, content)
        if owner := self._known.get(name):
            (plan,) = _plans(self._store, [owner])
            return Linked({name: owner, roots_name: owner} | self._reused(plan.units), plan.warnings)

        earlier = _plans(self._store, owners_of(self._known, PLAN))
        directives = self._directives(earlier)
        graph = IncludeGraph(directives)
        roots = find_roots(graph, [path for path, file in self._files.items() if file.language == "tablegen"])
        sizes = {path: file.size for path, file in self._files.items()}
        units = {unit.key(self._digests): unit for unit in plan_units(roots, sizes)}
        done = {key: warnings for plan in earlier for key, warnings in plan.units.items() if key in units}
        derived = self._reused(done)

        pending = [key for key in units if key not in done]
        # The largest go first, so that a pool's processes finish together.
        pending.sort(key=lambda key: -sum(sizes[path] for path in units[key].paths()))
        for key, outcome in zip(pending, self._outcomes([units[key] for key in pending], map_units), strict=True):
            done[key] = outcome.warnings
            if outcome.parts:
                owner = new_owner()
                self._store.put_blobs(blob._replace(key=f"{owner}/{blob.key}") for blob in outcome.blobs)
                derived |= {derived_name(part, key): owner for part in outcome.parts}
        parse_library.cache_clear()

        warnings = _summary(graph.missing, {warning for warnings in done.values() for warning in warnings})
        plan = _Plan({self._digests[path]: found for path, found in directives.items()}, done, warnings)
        derived[name] = derived[roots_name] = owner = new_owner()
        self._store.put_blobs([Blob(f"{owner}/{PLAN}", pack(plan)), Blob(f"{owner}/{ROOTS}", pack([*units.values()]))])
        return Linked(derived, warnings)

    def _reused(self, keys: Iterable[str]) -> dict[str, str]:
        names = (derived_name(part, key) for key in keys for part in _PARTS)
        return {name: self._known[name] for name in names if name in self._known}

    def _directives(self, earlier: list[_Plan]) -> dict[str, list[PreprocessorDirective]]:
        found = {digest: directives for plan in earlier for digest, directives in plan.directives.items()}
        new = [path for path, digest in self._digests.items() if digest not in found]
        self._read(new)
        for path in new:
            found[self._digests[path]] = read_directives(self._texts[path])
        return {path: found[digest] for path, digest in self._digests.items()}

    def _outcomes(self, units: list[Unit], map_units: ParallelMap) -> Iterable[_Outcome]:
        self._read({path for unit in units for path in unit.paths()})
        tasks = [_Task(unit, {path: self._texts[path] for path in unit.paths()}) for unit in units]
        return map_units(_run_task, tasks) if tasks else []

    def _read(self, paths: Iterable[str]) -> None:
        files = [self._files[path] for path in sorted(paths) if path not in self._texts]
        # Each file is a request of its own to a search server.
        with ThreadPoolExecutor(_READING_THREADS) as pool:
            for document in pool.map(self._reader.document, files):
                assert isinstance(document.content, bytes)
                self._texts[document.path] = document.content


def _plans(store: Store, owners: list[str]) -> list[_Plan]:
    blobs = store.get_blobs([f"{owner}/{PLAN}" for owner in owners]) if owners else {}
    return [unpack(data, _Plan) for data in blobs.values()]


def stored_directives(store: Store, derived: Mapping[str, str]) -> dict[bytes, list[PreprocessorDirective]]:
    """Of a source's TableGen files, by digest."""
    return {
        digest: found for plan in _plans(store, owners_of(derived, PLAN)) for digest, found in plan.directives.items()
    }


def stored_warnings(store: Store, derived: Mapping[str, str]) -> list[str]:
    """Of a source's TableGen files, as its ingest gave them."""
    return [warning for plan in _plans(store, owners_of(derived, PLAN)) for warning in plan.warnings]


def includable(files: Sequence[StoredFile]) -> dict[str, StoredFile]:
    """The complete TableGen files, and the `.inc` files beside them."""
    found = {file.path: file for file in files if file.language == "tablegen" and not file.partial}
    folders = set(map(posixpath.dirname, found))
    beside = (file for file in files if file.path.endswith(".inc") and posixpath.dirname(file.path) in folders)
    return found | {file.path: file for file in beside if not file.partial}


@collector_paused()
def _run_task(task: _Task) -> _Outcome:
    expansion = expand(*task)
    rows = [(row, (place,)) for entity, place in expansion.entities for row in entity.rows()]
    paths = Numbering()
    parts = {
        NAMES: _index(NAMES, expansion.generated, paths),
        ENTITIES: _index(ENTITIES, rows, paths),
        HEADERS: header_blobs(expansion.headers),
        SELECTED: _index(SELECTED, expansion.selected, paths),
        UNEVALUATED: [Blob(UNEVALUATED, pack(sorted(expansion.unevaluated)))] if expansion.unevaluated else [],
        MESSAGES: message_blobs(expansion.messages),
    }
    blobs = [blob for part in parts.values() for blob in part]
    spellings = {term.partition("\t")[0] for term, _ in (*expansion.generated, *expansion.selected)}
    spellings.update(spelling for entity, _ in expansion.entities for spelling in entity.spellings())
    blobs.append(Blob(FILTER, compress(build_presence(list(map(filter_term, spellings))))))
    blobs.append(Blob(PATHS, pack([path.decode() for path in paths.terms()])))
    return _Outcome(
        blobs,
        [part for part, index in parts.items() if index],
        list(_warnings(expansion.problems)),
    )


def _index(key: str, entries: Iterable[tuple[str, tuple[Place, ...]]], paths: Numbering) -> list[Blob]:
    if not (ordered := sorted(entries)):
        return []
    terms = Numbering()
    chains = np.repeat(np.arange(len(ordered)), [len(chain) for _, chain in ordered])
    numbers = terms.number([term.encode() for term, _ in ordered])[chains]
    files, *positions = zip(*[place for _, chain in ordered for place in chain], strict=True)
    columns = np.array([chains, paths.number([path.encode() for path in files]), *positions])
    return build_terms(key, terms.terms(), numbers, list(columns))


def _warnings(problems: set[Diagnostic]) -> Iterator[str]:
    for path, group in groupby(sorted(problems), lambda problem: problem.path):
        first, *others = group
        more = f" (and at {len(others):,} more in this file)" if others else ""
        yield f"{path}:{first.line}: TableGen names from here may be missing: {first.reason}{more}"


def _summary(missing: Mapping[str, str], from_units: set[str]) -> list[str]:
    unresolved = [f'{path}: the TableGen include "{name}" is not in this source' for name, path in missing.items()]
    # Tests hold malformed files on purpose, so theirs are the first to be left out.
    warnings = sorted([*sorted(unresolved), *sorted(from_units)], key=lambda line: "/test/" in f"/{line}")
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"and {len(warnings) - _MOST_WARNINGS:,} more warnings about TableGen files"]
    return warnings
