"""Makes the documents that are analysed and stored."""

import hashlib

import msgspec

from refscope.inputs.decoding import decode_file, encoding_warnings, with_lf_line_ends
from refscope.model import Document, Excerpt, Row, Skipped

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def digest_of(raw: bytes, encoding: str | None = None) -> bytes:
    """The same bytes under another named encoding are another file."""
    if encoding:
        raw = f"encoding {encoding} ".encode() + digest_of(raw)
    # With the SHA instructions of current processors, this is three times as fast as BLAKE2.
    return hashlib.sha256(raw).digest()[:16]


def load_document(path: str, raw: bytes, encoding: str | None = None) -> Document | Skipped:
    decoded = decode_file(raw, encoding)
    if decoded is None:
        return Skipped(path, "binary")
    caveats = encoding_warnings(path, decoded.doubt)
    if b"\r" in decoded.text:
        caveats.append(f"{path} has lone CRs among its LFs, and they were not taken to end a line or a comment")
    if raw.startswith(_LFS_POINTER):
        caveats.append(f"{path} is only a Git LFS pointer; for its content, ingest a checkout after `git lfs pull`")
    return Document(path, digest_of(raw, encoding), decoded.text, tuple(caveats))


def renewed(stored: Document) -> Document:
    """The first release stored a file whose lines end in CR as one line."""
    if isinstance(stored.content, Excerpt):
        return stored
    return msgspec.structs.replace(stored, content=with_lf_line_ends(stored.content))


def excerpt_document(path: str, excerpt: Excerpt) -> Document:
    # Hashed twice, so that no file's bytes can share a digest with an excerpt by spelling out its encoding.
    return Document(path, digest_of(b"excerpt" + digest_of(msgspec.msgpack.encode(excerpt))), excerpt)


def merge_excerpts(old: Excerpt, *newer: Excerpt) -> Excerpt:
    """Merges by line number. A newer row wins, but keeps what an older row of the same text knew besides."""
    rows = {row.line: row for row in old.rows}
    for row in (row for excerpt in newer for row in excerpt.rows):
        known = rows.get(row.line)
        if known and same_text(known, row):
            row = Row(row.line, row.text, row.function or known.function, row.tag or known.tag)
        rows[row.line] = row
    searched = dict.fromkeys(symbol for excerpt in (old, *newer) for symbol in excerpt.searched)
    return Excerpt(tuple(rows[line] for line in sorted(rows)), tuple(searched))


def same_text(one: Row, other: Row) -> bool:
    return one.text.split() == other.text.split()
