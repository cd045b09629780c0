"""`path:P`, `lang:L` and `source:S`: which files a query looks at."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from refscope.errors import NotFoundError
from refscope.index import tables, views
from refscope.index.arrays import Bools
from refscope.index.catalog import Catalog
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.reader import unknown_source
from refscope.index.searchable import Searchable
from refscope.index.segment import Segment
from refscope.languages.registry import languages
from refscope.matching.conditions import Condition, InFiles, InSources
from refscope.model import LANGUAGES
from refscope.query import completions, values
from refscope.query.completions import Completion
from refscope.query.syntax import Term, Token, Value
from refscope.query.terms.base import TermType
from refscope.query.vocabulary import Vocabulary

LANGUAGE_DESCRIPTIONS = {name: language.description for name, language in languages().items()}
_LANGUAGE_ALIASES = {alias: name for name, language in languages().items() for alias in language.aliases}


class PathTerm(TermType):
    name = "path"
    aliases = ("file",)
    description = "is in a file whose path contains this"
    details = "With a wildcard, the value must match the whole path or the file's name, and `*` crosses `/`"
    example = "addUse path:AMDGPU"

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        return [InFiles(lambda snapshot, segments: list(path_masks(term.values, snapshot, segments)))]

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return [values.read_path(value)]

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.ranked(completions.paths(vocabulary, typed, limit), "path", typed)


def path_glob(text: str) -> Glob:
    """The value of a feature's `path` parameter."""
    return join_globs(*(Wild(each) if each in "*?" else each for each in text.removeprefix("./")))


def _path_patterns(globs: Sequence[Glob]) -> tuple[list[Pattern], list[Pattern]]:
    """Those for a whole path, and those for a file's name."""
    by_path = [Pattern(glob if glob.literal is None else join_globs(Wild.ANY, glob, Wild.ANY)) for glob in globs]
    return by_path, [Pattern(glob) for glob in globs if glob.literal is None]


def path_test(text: str) -> Callable[[str], bool]:
    (by_path,), by_name = _path_patterns([path_glob(text)])
    return lambda path: by_path.matches(path) or any(each.matches(path.rpartition("/")[2]) for each in by_name)


def path_masks(globs: Sequence[Glob], snapshot: Searchable, segments: Sequence[Segment]) -> Iterator[Bools]:
    by_path, by_name = _path_patterns(globs)
    for paths in snapshot.reader.cache.get_many([segment.key(tables.PATHS) for segment in segments], views.Paths):
        passes = np.zeros(len(paths), np.bool_)
        for pattern in by_path:
            passes[paths.matching(pattern)] = True
        for pattern in by_name:
            passes[paths.file_names.matching(pattern)] = True
        yield passes


def has_path(snapshot: Searchable, value: Glob) -> bool:
    """Whether `path:` with this value matches any of its files."""
    masks = enumerate(path_masks([value], snapshot, snapshot.segments))
    return any((mask if (live := snapshot.live_files(index)) is None else mask & live).any() for index, mask in masks)


class LangTerm(TermType):
    name = "lang"
    aliases = ("language",)
    description = "is in this language"
    example = "G_FADD lang:mir"

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        asked = set(map(str, term.values))
        named = np.array([name in asked or language.part_of in asked for name, language in languages().items()])

        def masks(snapshot: Searchable, segments: Sequence[Segment]) -> list[Bools]:
            keys = [segment.key(tables.LAYOUT) for segment in segments]
            return [named[layout.languages] for layout in snapshot.reader.cache.get_many(keys, views.Layout)]

        return [InFiles(masks)]

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return values.read_choices(value, "language", LANGUAGES, _LANGUAGE_ALIASES)

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.choices(LANGUAGE_DESCRIPTIONS, "language", typed)


class SourceTerm(TermType):
    name = "source"
    description = "is in this source"
    details = "Without it, every source is searched"
    example = "addUse source:llvm-19"

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        def names(catalog: Catalog) -> set[str]:
            named: set[str] = set()
            for value in term.values:
                if not (matching := set(filter(Pattern(value).matches, catalog.sources))):
                    raise NotFoundError(unknown_source(str(value), catalog))
                named |= matching
            return named

        return [InSources(names)]

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        matches = Pattern(join_globs(typed, Wild.ANY), ignore_case=True).matches
        sizes = {name: source.summary.files for name, source in vocabulary.catalog.sources.items() if matches(name)}
        return completions.ranked(sizes, "source", typed)
