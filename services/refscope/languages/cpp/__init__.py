"""C and C++."""

import re

from refscope.languages.language import C_STRINGS_AND_COMMENTS, Language, RowSign, SignatureSyntax

_SOURCES = "c cc cp cpp cxx c++ cppm ccm cxxm ixx i ii cu hip cl clcpp m mm ino"
_HEADERS = "h hh hp hpp hxx h++ inc def inl ipp tcc tpp txx cuh"
_PUNCTUATION = re.compile(r"[()\[\]{};]|(?<!:):(?!:)")


def _end_of_signature(text: str) -> int | None:
    """Where the body, a constructor's initialisers or the semicolon begins."""
    depth = 0
    for found in _PUNCTUATION.finditer(text):
        depth += (found[0] in "([") - (found[0] in ")]")
        if found[0] in "{;:" and depth <= 0:
            return found.start()
    return None


LANGUAGE = Language(
    "C, C++, CUDA, HIP, OpenCL and Objective-C",
    aliases=("c", "c++", "cxx"),
    extensions=(*_SOURCES.split(), *_HEADERS.split()),
    modes=("c++", "cpp", "c"),
    row_sign=RowSign(r"::|->|[;{]\s*+(?://)?$|\w\(|^\s*+#\s*+(?:include|define|if)|^\s*+//"),
    strings_and_comments=C_STRINGS_AND_COMMENTS,
    signatures=SignatureSyntax(_end_of_signature, may_start_above=True),
)
