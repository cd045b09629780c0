"""What every query term says of itself: its spelling, its help, how it reads values, and what it asks of a hit."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from refscope.errors import QueryError
from refscope.index.globs import Glob
from refscope.matching.conditions import Condition
from refscope.query import completions
from refscope.query.completions import Completion
from refscope.query.mending import MendableError, as_text, closing_up
from refscope.query.quoting import quote_text
from refscope.query.syntax import Query, Term, Token, Value
from refscope.query.values import read_symbol
from refscope.query.vocabulary import Vocabulary


class TermType(ABC):
    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    # This completes "a hit is a line that". The manual adds the details, which are in Markdown.
    description: ClassVar[str]
    details: ClassVar[str] = ""
    example: ClassVar[str]
    # Whether it is something to find, and not only a filter; and whether that is a symbol.
    finds: ClassVar[bool] = False
    finds_symbols: ClassVar[bool] = False
    # For a term that applies to the query's symbols: what it tests of them, in the plural.
    qualifies: ClassVar[str] = ""
    # Whether its values are names as the code writes them, so that an empty result may be due to their spelling.
    takes_written_names: ClassVar[bool] = False
    # Whether it is of no use where C++ names have not been resolved.
    needs_symbols: ClassVar[bool] = False
    # What it lacks there, if it only `uses_symbols`. This follows its name in a warning.
    without_symbols: ClassVar[str] = "can match only qualifiers as they are written"
    # Whether completion offers its name.
    is_offered: ClassVar[bool] = True

    @abstractmethod
    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        """The term's evaluation. The matcher applies its negation."""

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        """What one alternative stands for. One that can match nothing raises QueryError."""
        return [value.glob]

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return []

    def shorthand(self, values: tuple[Glob, ...]) -> str | None:
        """How the term is written without its name, if these values allow that."""
        return None

    def uses_symbols(self, term: Term) -> bool:
        """Whether it finds more where C++ names have been resolved."""
        return False

    def warnings(self, term: Term) -> list[str]:
        return []

    def add_to(self, query: Query, term: Term, token: Token, earlier: Sequence[Term]) -> Query:
        return Query((*query.terms, term), query.ignore_case)

    def read(self, token: Token) -> tuple[Glob, ...]:
        globs: list[Glob] = []
        for value in token.values:
            if not value.glob.pieces:
                raise self.missing_value(token, value)
            if "\n" in str(value.glob):
                raise QueryError("A value cannot span lines", value.start, "A hit is one line: search for one of them.")
            globs += self.read_value(token, value)
        return tuple(dict.fromkeys(globs))

    def missing_value(self, token: Token, value: Value) -> QueryError:
        joined, literal = closing_up(value.start), as_text(token.start, token.end, quote_text(token.written))
        if len(token.values) > 1:
            hint = 'Write a|b with no spaces, or "|" to find the sign.'
            return MendableError(
                "An alternative is empty", value.start, hint, joined, *[literal] * (token.name is None)
            )
        if token.name is not None:
            hint = f"No space may follow it: {self.example}"
            return MendableError(f"{token.name}: needs a value", value.start, hint, *[joined] * (not value.quoted))
        if value.quoted:
            return QueryError("There is no text between these quotes", value.start, f"For example: {self.example}")
        hint = 'Write -term to negate, or "-" to find the sign.'
        return MendableError("Nothing follows this minus", token.start, hint, joined, literal)


class SymbolValued(TermType):
    """A term whose values are symbols as they are written."""

    takes_written_names = True

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return [read_symbol(token, value)]

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.ranked(completions.symbols(vocabulary, typed, limit), "symbol", typed)


def with_qualifier(term: Term) -> list[Glob]:
    return [value for value in term.values if value.split_qualifier()[0] is not None]


def warn_of_numbers(term: Term) -> list[str]:
    is_number = any(value.prefix[:1].isdigit() for value in term.values)
    return ["a number in code is not a symbol; put it in double quotes to search for it as text"] * is_number
