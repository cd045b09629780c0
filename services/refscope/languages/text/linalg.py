"""Linalg's named operations are defined in YAML, from which a build generates their records."""

import re

import numpy as np

from refscope.index.analysis import DEF, NO_REFERENCES, References

_TAG, _HEAD_BYTES = b"--- !LinalgOpConfig", 1024
_METADATA = re.compile(rb"!LinalgOpMetadata\s++name: *+(\w++)\s++cpp_class_name: *+(\w++)")


def named_operations(text: bytes) -> References:
    """Each one's name, under its spellings in MLIR and in C++."""
    if text.find(_TAG, 0, _HEAD_BYTES) < 0:
        return NO_REFERENCES
    rows = [
        (name, found.span(1))
        for found in _METADATA.finditer(text)
        for name in (b"linalg." + found[1], found[2], b"linalg::" + found[2], b"mlir::linalg::" + found[2])
    ]
    starts, ends = np.array([span for _, span in rows], np.intp).reshape(-1, 2).T
    return References([name for name, _ in rows], starts, ends, np.full(len(rows), DEF, np.uint8))
