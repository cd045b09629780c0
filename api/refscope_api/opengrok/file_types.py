"""The `type` field, which names one of OpenGrok's analysers. Here a file's extension alone decides."""

from refscope.features.file_search.query import Extensions
from refscope_api.opengrok.refusals import unsupported

_EXTENSIONS = {
    "asm": "asm s",
    "c": "c h i l y lex yacc d xs x",
    "csharp": "cs",
    "cxx": "cpp hpp cc c++ hh cxx hxx txx",
    "fortran": "f f90 f95 f03 f08",
    "golang": "go",
    "java": "java",
    "javascript": "js",
    "json": "json",
    "lua": "lua",
    "perl": "pl pm",
    "python": "py",
    "rust": "rs",
    "swift": "swift",
    "typescript": "ts",
}
TYPES = tuple(_EXTENSIONS)

# Programs in which OpenGrok's ctags finds definitions, and refscope only words.
_OTHER_PROGRAMS = " ".join(each for name, each in _EXTENSIONS.items() if name not in ("c", "cxx", "json"))
WITHOUT_DEFINITIONS = Extensions(tuple(f".{each}" for each in f"{_OTHER_PROGRAMS} sh cmake ml rb tcl kt scala".split()))


def files_of_type(name: str) -> Extensions:
    if name.lower() not in _EXTENSIONS:
        raise unsupported(f"the type {name!r}", f"use path, or one of {', '.join(TYPES)}")
    return Extensions(tuple(f".{extension}" for extension in _EXTENSIONS[name.lower()].split()))
