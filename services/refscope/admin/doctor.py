"""`refscope doctor`: tries what refscope depends on, and says what to do about each thing that is wrong."""

import difflib
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from urllib.parse import urlsplit

import msgspec

from refscope import compiled
from refscope.admin.check import Check, Status
from refscope.admin.document_checks import check_documents
from refscope.errors import DAMAGE, NotFoundError, RefscopeError, UnavailableError
from refscope.features.sources import list_sources
from refscope.index.catalog import Published, read_catalog
from refscope.index.reader import IndexReader, Snapshot
from refscope.ingest.damage import Survey
from refscope.ingest.records import list_jobs
from refscope.ingest.service import IngestService
from refscope.ingest.workers import live_workers
from refscope.settings import Settings
from refscope.store.folder import network_file_system
from refscope.store.opening import is_search_server, open_store, store_folder
from refscope.store.protocol import Store

_MIB = 1 << 20
_LOW_DISK_BYTES = 2048 * _MIB
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

OpenIngest = Callable[[Store, Settings], IngestService]


def diagnose(
    settings: Settings, open_ingest: OpenIngest, environment: Mapping[str, str] = os.environ, *, quick: bool = False
) -> list[Check]:
    """A failure is a check, not an exception. `open_ingest` is passed in because the core knows nothing of Celery.

    Unless `quick`, it reads everything that is stored.
    """
    checks = [*_check_variables(environment), *_check_access(settings), _check_git(), _check_front_end()]
    try:
        store = open_store(settings)
    except RefscopeError as error:
        return [*checks, Check("store", "failed", str(error))]
    with closing(store):
        probes: dict[str, Iterable[Check]] = {
            "store": _check_store(store),
            "disk": _check_disk(settings),
            "writes": _check_writes(store),
            "structure": () if quick else _check_structure(store),
            "sources": _check_sources(IndexReader(store, settings).with_small_cache(), quick),
            "documents": check_documents(IndexReader(store, settings).with_small_cache()),
            "broker": _check_broker(store, settings, open_ingest),
        }
        for name, probe in probes.items():
            try:
                checks.extend(probe)
            except RefscopeError as error:
                checks.append(Check(name, "failed", str(error)))
            except (msgspec.DecodeError, UnicodeError) as error:
                advice = "import a backup, or ingest again, into a new store"
                checks.append(Check(name, "failed", f"one of the store's records is damaged ({error})", advice))
    return checks


def _check_variables(environment: Mapping[str, str]) -> Iterator[Check]:
    """A misspelt variable is ignored, which for a token leaves the server open."""
    known = [f"REFSCOPE_{field.upper()}" for field in Settings.__struct_fields__] + [compiled.VARIABLE]
    for variable in sorted(environment):
        if variable.startswith("REFSCOPE_") and variable not in known:
            near = difflib.get_close_matches(variable, known, 1, cutoff=0.8)
            yield Check(
                "settings", "warning", f"{variable} is not a setting", f"did you mean {near[0]}?" if near else ""
            )


def _check_access(settings: Settings) -> Iterator[Check]:
    writes = "need REFSCOPE_TOKEN" if settings.token else "are allowed on loopback only"
    reads = "need a token" if settings.read_token else "are open"
    yield Check("access", "ok", f"writes through the API {writes}; reads {reads}")
    for variable, url, key in (("STORE", settings.store, settings.store_api_key), ("BROKER", settings.broker, "")):
        if _sends_secret_in_clear(url, key):
            detail = f"the credentials for REFSCOPE_{variable} cross the network unencrypted"
            yield Check("access", "warning", detail, "use https:// or rediss://")
    for root in settings.ingest_roots:
        if not os.path.isdir(root):
            yield Check("access", "warning", f"{root} is not a folder here", "correct REFSCOPE_INGEST_ROOTS")


def _sends_secret_in_clear(url: str, key: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "redis") and bool(parts.password or key) and parts.hostname not in _LOOPBACK_NAMES


def _check_git() -> Check:
    if git := shutil.which("git"):
        return Check("git", "ok", git)
    return Check("git", "warning", "git is not on PATH", "install it to ingest a repository at a ref")


def _check_front_end() -> Check:
    if not (reason := compiled.why_interpreted()):
        return Check("front end", "ok", "the C++ front end is compiled")
    advice = "with a C compiler and Python's headers, install refscope again, or in a checkout run `make compile`"
    detail = f"the C++ front end is interpreted, and so slower, because {reason}"
    return Check("front end", "warning", detail, "unset it" if compiled.is_turned_off() else advice)


def _check_store(store: Store) -> Iterator[Check]:
    facts = store.describe()
    kind = f"{facts['kind']} {facts.get('version', '')}".strip() if facts["kind"] != "embedded" else "embedded"
    yield Check("store", "ok", f"{kind} at {facts['location']}, format {facts['format']}, {_size(int(facts['bytes']))}")
    if facts.get("health") == "yellow":
        yield Check("replicas", "warning", "a replica has no node", "start the missing node, or ask for fewer replicas")


def _check_disk(settings: Settings) -> Iterator[Check]:
    if is_search_server(settings):
        return
    folder = store_folder(settings).resolve()
    free = shutil.disk_usage(folder).free
    if free < _LOW_DISK_BYTES:
        yield Check("disk", "warning", f"only {_size(free)} free", "free some space, or move REFSCOPE_STORE")
    else:
        yield Check("disk", "ok", f"{_size(free)} free")
    if kind := network_file_system(folder):
        detail = f"the store is on a network file system ({kind}), where it is slower and relies on the server's locks"
        advice = "use it from one machine only, or set REFSCOPE_STORE to a local folder or a search server"
        yield Check("disk", "warning", detail, advice)


def _check_writes(store: Store) -> Iterator[Check]:
    key = f"doctor/{os.urandom(8).hex()}"
    started = time.monotonic()
    store.put_record(key, b"", None)
    milliseconds = (time.monotonic() - started) * 1000
    store.delete_record(key)
    yield Check("writes", "ok", f"a small write took {milliseconds:.0f} ms")


def _check_structure(store: Store) -> Iterator[Check]:
    store.verify()
    list_jobs(store)
    yield Check("structure", "ok", "the store's own tables are sound, as is each job's record")


def _check_sources(reader: IndexReader, quick: bool) -> Iterator[Check]:
    sources = list_sources(reader)
    if not sources:
        yield Check("sources", "warning", "nothing is ingested yet", "run `refscope ingest FOLDER`")
    survey = Survey(reader)
    for source in sources:
        name = f"source {source.name}"
        try:
            damage = _known_damage(reader, source.name) if quick else _find_damage(reader, survey, source.name)
        except NotFoundError:
            continue
        if damage:
            advice = f"ingest its tree again with `--source {source.name}`, or `refscope import --replace` a backup"
            yield Check(name, "failed", damage, advice)
        elif source.stale:
            yield Check(name, "warning", "an older analyser indexed it", f"run `refscope reindex {source.name}`")
        else:
            yield Check(name, "ok", f"{source.files:,} files, updated {source.updated}")
    if sources and not quick:
        # A read-only store cannot be mended either.
        with suppress(UnavailableError):
            survey.record(is_complete=True)
        status: Status = "failed" if survey.damaged else "ok"
        yield Check("content", status, f"read {_size(survey.bytes_read)}; damaged parts: {len(survey.damaged)}")


def _find_damage(reader: IndexReader, survey: Survey, source: str) -> str | None:
    published = read_catalog(reader.store).sources.get(source)
    while published and (owners := survey.of_source(published)):
        before, published = published, read_catalog(reader.store).sources.get(source)
        if published == before:
            return f"damaged: {_touched(reader, before, owners)} ({survey.damaged[min(owners)].partition('; ')[0]})"
        # It was replaced meanwhile, so its content may merely have been collected.
        survey.forget(owners)
    return None


def _touched(reader: IndexReader, published: Published, owners: set[str]) -> str:
    try:
        paths = [file.path for file in reader.snapshot(published.snapshot).files() if file.segment.id in owners]
    except DAMAGE:
        return "its list of files"
    return f"up to {len(paths):,} of its files, from {paths[0]} to {paths[-1]}" if paths else "part of its index"


def _known_damage(reader: IndexReader, source: str) -> str | None:
    """Reads only the source's list of files."""

    def needed_owners(snapshot: Snapshot) -> set[str]:
        snapshot.files()
        return {snapshot.id, *snapshot.manifest.owners()}

    try:
        owners = reader.on_source(source, needed_owners)
    except DAMAGE:
        return "damaged: its list of files"
    return None if owners.isdisjoint(read_catalog(reader.store).damaged) else "damaged, as an earlier check found"


def _check_broker(store: Store, settings: Settings, open_ingest: OpenIngest) -> Iterator[Check]:
    if not settings.broker:
        yield Check("broker", "ok", "none is set, so local processes ingest")
        return
    open_ingest(store, settings).check_broker()
    yield Check("broker", "ok", "Redis answers")
    if workers := live_workers(store):
        yield Check("workers", "ok", f"{len(workers)} alive, with {sum(w.processes for w in workers)} processes in all")
    else:
        yield Check("workers", "failed", "none is alive, so jobs will wait", "start one with `refscope worker`")


def _size(size: int) -> str:
    return f"{size / _MIB:,.0f} MiB" if size < 10_240 * _MIB else f"{size / 1024 / _MIB:,.0f} GiB"
