"""The index of functions, with an alias for each source. The first document creates it.

Writes go through the alias `PREFIX.functions`, so that a late one cannot create an index with a guessed mapping. Reads
name the index, so that the loss of that alias is not taken for the loss of the documents.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec

from refscope.errors import FormatError, UnavailableError
from refscope.store.documents import FileSet, FunctionDocument
from refscope.store.elastic.client import Client, RefusedError, bulk_action
from refscope.store.elastic.document_mapping import MAPPING, SETTINGS, changes_in
from refscope.store.elastic.document_queries import Query, files_query, ranking_query
from refscope.store.elastic.indices import Indices, index_behind
from refscope.store.elastic.owners import count_by_owner, drop_by_owner
from refscope.store.elastic.replies import ClusterHealth, SearchReply
from refscope.store.ranking import Question, Ranked

_REQUEST_BYTES = 4 << 20


class _Alias(msgspec.Struct):
    filter: Query | None = None


class _Index(msgspec.Struct):
    aliases: dict[str, _Alias] = {}
    mappings: dict[str, Any] = {}


class Documents:
    def __init__(self, client: Client, indices: Indices) -> None:
        self._client, self._indices = client, indices
        self._alias, self._index = indices.functions, index_behind(indices.functions)

    def put(self, documents: Iterable[tuple[int, FunctionDocument]]) -> int:
        self._prepare()
        actions, size, count = [], 0, 0
        for number, document in documents:
            # With an id, a request that is sent again adds nothing.
            actions.append(bulk_action("index", {"_id": f"{document.segment}/{number}"}, document))
            count += 1
            if (size := size + len(actions[-1])) > _REQUEST_BYTES:
                self._client.write(self._alias, actions)
                actions, size = [], 0
        if actions:
            self._client.write(self._alias, actions)
        return count

    def settle(self) -> None:
        # A refresh would wait a minute for a missing shard.
        self.require_shards()
        with _unless_absent():
            self._client.refresh(self._index)

    def require_shards(self) -> None:
        # A pattern, since the server would wait for an index that it was asked for by name.
        if self._client.read(f"/_cluster/health/{self._alias}-*?timeout=1s", ClusterHealth).status == "red":
            raise UnavailableError(
                f"some shards of the index {self._index} at {self._client.address.origin} are on no running node; "
                "start that node, or delete the index and run `refscope reindex` for each source. "
                "Until then, ingests need REFSCOPE_DOCUMENTS=off"
            )

    def counts(self) -> dict[str, int]:
        with _unless_absent():
            return count_by_owner(self._client, self._index, "segment")
        return {}

    def drop(self, segments: Collection[str]) -> None:
        with _unless_absent():
            if segments and not self._read("_mapping", self._alias).mappings:
                self._restore_alias()
            drop_by_owner(self._client, self._alias, "segment", segments)

    def alias_name(self, source: str) -> str:
        """An index's name must be in lower case, but an alias can spell every source's."""
        return f"{self._client.address.prefix}.source.{source}"

    def stale_aliases(self, wanted: Mapping[str, FileSet]) -> set[str]:
        # Asked through an alias, some servers list no other alias.
        start, aliases = self.alias_name(""), self._read("_alias", self._index).aliases
        present = {name.removeprefix(start): alias.filter for name, alias in aliases.items() if name.startswith(start)}
        right = {source for source, files in wanted.items() if present.get(source) == files_query(files)}
        return (present.keys() | wanted.keys()) - right

    def move_alias(self, source: str, files: FileSet | None) -> None:
        if files is None:
            with _unless_absent():
                self._change_alias("remove", self.alias_name(source))
        else:
            self._prepare()
            self._change_alias("add", self.alias_name(source), filter=files_query(files))

    def rank(self, question: Question, files: FileSet, limit: int) -> list[Ranked]:
        body = {"size": limit, "query": ranking_query(question, files), "_source": False}
        with _unless_absent():
            hits = self._client.search(self._index, body, SearchReply[None, None]).hits.hits
            places = (hit.id.partition("/") for hit in hits)
            return [Ranked(hit.score or 0, at[0], int(at[2])) for hit, at in zip(hits, places, strict=True)]
        return []

    def verify(self) -> None:
        self._check(self._read("_mapping", self._index).mappings or MAPPING)

    def _prepare(self) -> None:
        if not (mapping := self._read("_mapping", self._alias).mappings):
            if not self._indices.create(self._alias, MAPPING, SETTINGS):
                self._restore_alias()
            mapping = self._read("_mapping", self._index).mappings
        self._check(mapping)

    def _restore_alias(self) -> None:
        self._change_alias("add", self._alias)

    def _change_alias(self, action: str, alias: str, **options: Query) -> None:
        change = {action: {"index": self._index, "alias": alias, **options}}
        self._client.administer("POST", "/_aliases", {"actions": [change]})

    def _check(self, mapping: dict[str, Any]) -> None:
        if changes := changes_in(mapping):
            raise FormatError(
                f"the mapping of the index {self._index} at {self._client.address.origin} has been changed "
                f"({', '.join(changes)}); undo that, or delete the index and run `refscope reindex` for each source"
            )

    def _read(self, part: str, name: str) -> _Index:
        with _unless_absent():
            return self._client.read(f"/{name}/{part}", dict[str, _Index]).get(self._index, _Index())
        return _Index()


@contextmanager
def _unless_absent() -> Iterator[None]:
    """No index means no documents, which callers tell from the counts that they expect."""
    try:
        yield
    except RefusedError as error:
        if error.kind not in ("index_not_found_exception", "aliases_not_found_exception"):
            raise
