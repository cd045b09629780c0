"""What a name may turn out to be. Each kind is a subclass, which answers the questions that make sense for it."""

from abc import ABC, abstractmethod

from refscope.features.navigation.marks import Mark
from refscope.features.source_view import SourceView


class Subject(ABC):
    """`name` is as it is shown, and `span` has its columns. What an answer leaves out goes to `source.warnings`."""

    # How many definitions of the name were passed over for nearer ones.
    others = 0

    def __init__(self, source: SourceView, name: str, span: tuple[int, int]) -> None:
        self.source, self.name, self.span = source, name, span

    @abstractmethod
    def definitions(self) -> list[Mark]:
        """The likeliest first."""

    def declarations(self) -> list[Mark]:
        return self.definitions()

    @abstractmethod
    def references(self) -> list[Mark]:
        """In order, with the declarations and definitions."""
