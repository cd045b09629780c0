"""Completes a token of one field."""

from collections import Counter
from itertools import islice

from refscope.features.file_search.query import Field
from refscope.features.file_search.tokens import TOKENIZERS
from refscope.features.source_view import SourceView, literal_term
from refscope.index import tables
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.reader import IndexReader
from refscope.query.syntax import Query, Term
from refscope.query.vocabulary import Vocabulary

_MOST_DEFINITIONS = 500


def complete_token(reader: IndexReader, source: str, field: Field, typed: str, limit: int) -> Counter[str]:
    """Some tokens of a source that start so, with rough counts of their uses."""
    tokenizer, vocabulary = TOKENIZERS[field], Vocabulary(reader, [Glob.of(source)])
    start = join_globs(typed, Wild.ANY)
    pattern = Pattern(start, tokenizer.folds_case)
    if field == "definitions":
        found = reader.on_source(source, lambda snapshot: _defined(SourceView(reader, source, snapshot.id), start))
    elif field == "path":
        found = vocabulary.path_parts(pattern, limit)
    else:
        found = vocabulary.terms(tables.WORDS if field == "text" else tables.SYMBOLS, pattern, limit)
    tokens = Counter[str]()
    for name, count in found.items():
        for token in tokenizer.split(name)[:1]:
            tokens[token] = max(tokens[token], count)
    return Counter({token: count for token, count in tokens.items() if token.startswith(tokenizer.fold(typed))})


def _defined(source: SourceView, start: Glob) -> Counter[str]:
    hits = islice(source.hits(Query((Term("ref", (start,)), literal_term("role", ["def"])))), _MOST_DEFINITIONS)
    return Counter(match.symbol for hit in hits for match in hit.matches if match.symbol)
