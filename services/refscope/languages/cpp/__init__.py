"""C and C++."""

from refscope.languages.language import C_STRINGS_AND_COMMENTS, Language, RowSign

_SOURCES = "c cc cp cpp cxx c++ cppm ccm cxxm ixx i ii cu hip cl clcpp m mm ino"
_HEADERS = "h hh hp hpp hxx h++ inc def inl ipp tcc tpp txx cuh"

LANGUAGE = Language(
    "C, C++, CUDA, HIP, OpenCL and Objective-C",
    aliases=("c", "c++", "cxx"),
    extensions=(*_SOURCES.split(), *_HEADERS.split()),
    modes=("c++", "cpp", "c"),
    row_sign=RowSign(r"::|->|[;{]\s*+(?://)?$|\w\(|^\s*+#\s*+(?:include|define|if)|^\s*+//"),
    strings_and_comments=C_STRINGS_AND_COMMENTS,
)
