"""The fields of the index of functions. They use no analyser or type that a server's optional modules bring."""

from typing import Any

from refscope.store.documents import LONGEST_NAME
from refscope.store.ranking import K1, B

_NAME = {"type": "keyword", "ignore_above": LONGEST_NAME}
# Our own code has split these words, so that both stores rank the same ones.
_RANKED = {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}

# Each gives only what differs from the defaults, which is what the server echoes.
FIELDS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("path", "function", "qualified_function", "symbols", "calls", "builds"), _NAME),
    **{name: {"type": "keyword"} for name in ("language", "segment")},
    "file": {"type": "keyword", "doc_values": False},
    **{name: {"type": "integer"} for name in ("first_line", "last_line")},
    **{name: {"type": "boolean"} for name in ("partial", "truncated")},
    # It is there to be read. Indexing it too would cost the server far more time and room than `words` does.
    "text": {"type": "text", "index": False},
    "name_words": _RANKED,
    "words": _RANKED,
}
MAPPING = {"dynamic": "strict", "properties": FIELDS}
SETTINGS = {
    "codec": "best_compression",
    "similarity": {"default": {"type": "BM25", "k1": K1, "b": B}},
    # With the default, `*`, a query string is lenient: `text:word` finds nothing where it should fail.
    # `words` is left out: it holds stems, so a typed word would fit only by chance.
    "query": {"default_field": ["symbols", "function", "qualified_function", "path"]},
}


def changes_in(mapping: dict[str, Any]) -> list[str]:
    """What differs from ours in a mapping that the server gave. A field that someone added does no harm."""
    fields = mapping.get("properties", {})
    changed = [name for name, field in FIELDS.items() if fields.get(name) != field]
    return changed + [name for name in ("dynamic", "_source") if mapping.get(name) != MAPPING.get(name)]
