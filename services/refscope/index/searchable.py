"""What a query may read of one snapshot, or of several as a union. A manifest is not among it: a union has none."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from propcache import cached_property

from refscope.index import tables, views
from refscope.index.arrays import Bools
from refscope.index.manifest import SegmentInfo
from refscope.index.resolution import Facts, Resolution
from refscope.index.resolution_tables import FileLayers
from refscope.index.segment import Segment

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class Searchable(ABC):
    """Segments are known by their indexes. `id` names the content, and is empty until that is published."""

    def __init__(self, reader: "IndexReader", content_id: str, infos: list[SegmentInfo]) -> None:
        self.reader, self.id, self._infos = reader, content_id, infos

    @cached_property
    def segments(self) -> list[Segment]:
        return [self.reader.segment(info) for info in self._infos]

    @cached_property
    def resolution(self) -> Resolution:
        return Resolution(self)

    def layouts(self, indexes: Iterable[int]) -> dict[int, views.Layout]:
        """In one request."""
        keys = {index: self.segments[index].key(tables.LAYOUT) for index in indexes}
        return dict(zip(keys, self.reader.cache.get_many(list(keys.values()), views.Layout), strict=True))

    @abstractmethod
    def live_files(self, index: int) -> Bools | None:
        """Which files of a segment belong here; None if all do."""

    @abstractmethod
    def resolution_tables(self) -> dict[int, FileLayers]:
        """For the segments that have one."""

    @abstractmethod
    def places(self, path: str) -> list[tuple[int, int]]:
        """For each file with this path, the index of its segment and its number there."""

    @abstractmethod
    def derived_owners(self, prefix: str, choose: Callable[[list[str]], list[str]]) -> list[str]:
        """Among the owners of the derived facts whose names start so, those that `choose` keeps."""

    @abstractmethod
    def require_same(self, facts: Iterable[Facts]) -> None:
        """Told of facts that will be applied to other files than their own, on which several sources may differ."""
