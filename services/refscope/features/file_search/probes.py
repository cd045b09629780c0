"""Finds one phrase, wildcard or expression in the content of a union's files, whose segments it knows by index."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from propcache import cached_property

from refscope.cost import keep
from refscope.features.file_search.query import Phrase, Regex, TokenQuery, Wildcard
from refscope.features.file_search.texts import chunks_of, file_texts, files_of
from refscope.features.file_search.tokens import TOKENIZERS, Scanner, literals_of, token_test
from refscope.index import tables
from refscope.index.arrays import Bools
from refscope.index.codec import Int64s
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.matching.conditions import Finder, HasSymbol, Target
from refscope.matching.finders import Lookup, look_up
from refscope.matching.literals import Need
from refscope.matching.narrowing import Narrower
from refscope.matching.occurrences import Occurrences, joined, spelling
from refscope.query.syntax import Term
from refscope.query.terms import TERMS_BY_NAME

_SPAN_BYTES = 150
_SPANS_A_DECLARATION = 4096


class Probe(Protocol):
    def possible(self, index: int, files: Bools) -> Bools:
        """Those of these files that may have a match, found without reading any text."""

    def counts(self, index: int, files: Bools) -> Int64s:
        """For each of these files 0 if it has no match, or else roughly how many it has. 0 for the others."""

    def matches(self, index: int, files: Bools, most_lines: int | None) -> Occurrences:
        """In these files. It may leave out those past the first `most_lines` lines with a match in each."""


def probe_for(query: TokenQuery, target: Target, narrower: Narrower) -> Probe:
    if query.field == "text":
        return _TextProbe(query, target, narrower)
    if isinstance(query, Phrase) and len(query.tokens) > 1:
        first = _SymbolProbe(Phrase(query.field, query.tokens[:1]), target)
        return _SymbolPhraseProbe(first, _TextProbe(query, target, narrower), target)
    return _SymbolProbe(query, target)


class _SymbolProbe:
    def __init__(self, query: TokenQuery, target: Target) -> None:
        self._segments = target.snapshot.segments
        if query.field == "references":
            self._finder = look_up(target, [Lookup(tables.SYMBOLS, _holding_pattern(query))])
        elif isinstance(query, Regex):
            self._finder = look_up(target, [Lookup(tables.SYMBOLS, _pattern(query, False), role="def")])
        else:
            (condition,) = TERMS_BY_NAME["def"].conditions(Term("def", (_glob(query),)), False)
            assert isinstance(condition, HasSymbol)
            self._finder = condition.finder(target)

    def possible(self, index: int, files: Bools) -> Bools:
        return files & bool(self._finder.possible_among([index]))

    def counts(self, index: int, files: Bools) -> Int64s:
        return _by_file(self._segments[index].layout.files_at(self._finder.find(index).positions), files)

    def matches(self, index: int, files: Bools, most_lines: int | None) -> Occurrences:
        found = self._finder.find(index)
        return found.take(files[self._segments[index].layout.files_at(found.positions)])


class _TextProbe:
    def __init__(self, query: TokenQuery, target: Target, narrower: Narrower) -> None:
        self._query, self._target, self._narrower = query, target, narrower
        self._scanner = Scanner(query, target.budget.check_time)
        self._is_one_token = not isinstance(query, Phrase) or len(query.tokens) == 1

    def possible(self, index: int, files: Bools) -> Bools:
        layout = self._target.snapshot.segments[index].layout
        for need in self._scanner.needs:
            files = files & files_of(layout, self._chunks_with(index, need, files))
        return files

    def counts(self, index: int, files: Bools) -> Int64s:
        counts = np.zeros(len(files), np.int64)
        for text in file_texts(self._target.snapshot.segments[index], *self._to_read(index, files)):
            self._target.budget.check_time()
            counts[text.file] = self._scanner.rough_count(text.data.decode())
        return counts

    def matches(self, index: int, files: Bools, most_lines: int | None) -> Occurrences:
        texts = file_texts(self._target.snapshot.segments[index], *self._to_read(index, files))
        found = joined([text.occurrences(self._spans(text.data.decode(), most_lines)) for text in texts])
        if not (found.size and self._is_one_token):
            return found
        # A match that is a definition is given as one too, so that its hit can say what it defines.
        defined = self._definitions.find(index)
        return joined([found, defined.take(np.isin(defined.positions, found.positions))])

    @cached_property
    def _definitions(self) -> Finder:
        return look_up(self._target, [Lookup(tables.SYMBOLS, _pattern(self._query, True), role="def")])

    def _spans(self, text: str, most_lines: int | None) -> Iterator[tuple[int, int]]:
        lines = line_end = 0
        for number, (start, end) in enumerate(self._scanner.spans(text), 1):
            if number % _SPANS_A_DECLARATION == 0:
                keep(_SPANS_A_DECLARATION * _SPAN_BYTES)
            if start >= line_end:
                # Phrases may overlap, so a later one may still start on the last line that is shown.
                if lines == most_lines and self._is_one_token:
                    return
                lines, line_end = lines + 1, text.index("\n", start) + 1
            yield start, end

    def _to_read(self, index: int, files: Bools) -> tuple[Bools, Bools]:
        if self._is_one_token:
            return files, self._chunks_with(index, self._scanner.needs[0], files)
        # A phrase may run from one chunk into the next, so its files are read whole.
        files = self.possible(index, files)
        return files, chunks_of(self._target.snapshot.segments[index].layout, files)

    def _chunks_with(self, index: int, need: Need, files: Bools) -> Bools:
        return self._narrower.narrow(index, need, True, chunks_of(self._target.snapshot.segments[index].layout, files))


class _SymbolPhraseProbe:
    """Names that are neighbours in the text, where the first is in a symbol, and so in code. Only its line is shown."""

    def __init__(self, first: Probe, text: Probe, target: Target) -> None:
        self._first, self._text, self._segments = first, text, target.snapshot.segments

    def possible(self, index: int, files: Bools) -> Bools:
        return self._text.possible(index, self._first.possible(index, files))

    def counts(self, index: int, files: Bools) -> Int64s:
        return _by_file(self._segments[index].layout.files_at(self.matches(index, files, None).positions), files)

    def matches(self, index: int, files: Bools, most_lines: int | None) -> Occurrences:
        symbols = self._first.matches(index, files, None).sorted()
        if not symbols.size:
            return symbols
        starts, lengths = symbols.positions, symbols.details >> tables.ROLE_BITS
        of_names = np.array([len((spelling(name) or "").encode()) for name in symbols.names])
        ends = np.maximum.accumulate(starts + np.where(lengths, lengths, of_names[symbols.name_numbers]))
        found = self._text.matches(index, _by_file(self._segments[index].layout.files_at(starts), files) > 0, None)
        before = starts.searchsorted(found.positions, "right") - 1
        return found.take((before >= 0) & (found.positions < ends[before]))


def _by_file(numbers: Int64s, files: Bools) -> Int64s:
    return np.bincount(numbers, minlength=len(files)) * files


def _glob(query: Phrase | Wildcard) -> Glob:
    return query.glob if isinstance(query, Wildcard) else Glob.of(query.tokens[0])


def _pattern(query: TokenQuery, ignore_case: bool) -> Pattern:
    if not isinstance(query, Regex):
        return Pattern(_glob(query), ignore_case)
    # With no alternatives, a literal rules out most names before the expression is tried.
    literal, *others = literals_of(query)
    return Pattern(join_globs(Wild.ANY, "" if others else literal, Wild.ANY), ignore_case, token_test(query))


def _holding_pattern(query: TokenQuery) -> Pattern:
    """Matches the symbols that hold such a token. In IR and MIR, `llvm.memcpy.p0` is one symbol."""
    is_wanted, split = token_test(query), TOKENIZERS[query.field].split
    glob = join_globs(Wild.ANY, _pattern(query, False).glob, Wild.ANY)
    return Pattern(glob, accepts=lambda symbol: any(map(is_wanted, split(symbol))))
