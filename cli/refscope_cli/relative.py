"""`find --relative`: stored paths as they are reached from the current folder."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from refscope.errors import InputError
from refscope.model import Hit, Match, Site
from refscope_cli.checkout import Checkout, find_checkout
from refscope_cli.client import IndexClient


class RelativePaths:
    """A source's checkout is looked for at its first row, so one with no hits needs none."""

    def __init__(self, client: IndexClient) -> None:
        self._client = client
        self.checkouts: dict[str, Checkout] = {}
        self.path = lru_cache(self._path)

    def _path(self, source: str, path: str) -> str:
        if source not in self.checkouts:
            try:
                self.checkouts[source] = find_checkout(self._client, source)
            except InputError as error:
                raise InputError(f"{error}; use --relative inside its checkout, or choose a --source") from None
        return self.checkouts[source].relative(path)

    def hits(self, hits: Iterable[Hit]) -> Iterator[Hit]:
        for hit in hits:
            matches = tuple(self._with_chain(hit.source, match) if match.chain else match for match in hit.matches)
            yield replace(hit, path=self.path(hit.source, hit.path), matches=matches)

    def _with_chain(self, source: str, match: Match) -> Match:
        return replace(match, chain=tuple(Site(self.path(source, site.path), site.line) for site in match.chain or ()))
