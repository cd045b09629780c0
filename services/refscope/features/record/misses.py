"""What to say when no record has the name."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from refscope.features.record.files import TableGenFiles
from refscope.features.record.finding import find
from refscope.features.suggest.spelling import near_spellings
from refscope.index import tables
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.links.tablegen.lookup import generated
from refscope.model import Hit
from refscope.query.vocabulary import Vocabulary

_MOST_SUGGESTIONS = 12
_SHORTEST_PREFIX = 3
_KEYWORD = re.compile(r"\b(class|multiclass|defm|defvar|defset|deftype|def)\s+$")
_KINDS = {"def": "def inside a multiclass"}


def what_else(name: str, hits: Sequence[Hit]) -> Iterator[str]:
    """For the first of the lines that define something else of the name."""
    for hit in hits[:1]:
        keyword = _KEYWORD.search(hit.text[: hit.matches[0].start])
        kind = f"a {_KINDS.get(keyword[1], keyword[1])}" if keyword else "defined as something else"
        others = f" and {len(hits) - 1:,} more" * (len(hits) > 1)
        if hit.partial:
            yield f"{name} is known only from a listing of {hit.path}, which cannot be evaluated"
        else:
            yield f"{name} is {kind} at {hit.path}:{hit.line}{others}, not a record"


def lost_names(files: TableGenFiles, is_wanted: Callable[[str], bool]) -> Iterator[str]:
    """The first reason why the link step may have missed a record. Tests hold malformed files on purpose."""
    from refscope.links.tablegen.linker import stored_warnings  # only a miss pays for loading the link step

    source = files.source
    for warning in stored_warnings(source.reader.store, source.snapshot.manifest.derived):
        path, is_placed, _ = warning.partition(":")
        if is_placed and "/test/" not in f"/{path}" and is_wanted(path):
            yield f"not every record of {source.name} is known: {warning}"
            return


def suggestions(files: TableGenFiles, name: Glob) -> list[str]:
    """The name in another case or namespace; else generated names that start with it; else near spellings."""
    snapshot, plain = files.source.snapshot, name.split_qualifier()[1]
    names = [candidate.name for candidate in find(files, plain, ignore_case=True).candidates]
    if not names and len(plain.prefix) >= _SHORTEST_PREFIX:
        longer = {record.name for record in generated(snapshot, join_globs(plain, Wild.ANY))}
        names = sorted(longer, key=lambda each: (len(each), each))
    if not names:
        vocabulary = Vocabulary(files.source.reader, [Glob.of(files.source.name)])

        def lookup(pattern: Pattern, limit: int) -> Counter[str]:
            is_narrow = len(pattern.prefix) >= max(_SHORTEST_PREFIX, len(plain.prefix) // 2)
            made = generated(snapshot, join_globs(pattern.prefix.decode(), Wild.ANY)) if is_narrow else []
            return vocabulary.terms(tables.SYMBOLS, pattern, limit) + Counter(record.name for record in made)

        near = near_spellings(plain, lookup, _MOST_SUGGESTIONS)
        names = [candidate.name for each in near for candidate in find(files, each).candidates]
    return list(dict.fromkeys(names))[:_MOST_SUGGESTIONS]
