"""Tells a file's language from its name, its mode line or, for a listing, the look of its rows."""

import re
from collections import Counter
from collections.abc import Sequence

_CPP = "c cc cp cpp cxx c++ cppm ccm cxxm ixx h hh hp hpp hxx h++ inc def inl ipp tcc tpp txx i ii cu cuh hip cl clcpp"
_BY_EXTENSION = dict.fromkeys(_CPP.split(), "cpp") | {"td": "tablegen", "ll": "llvm", "mir": "mir"}
# What the build configures keeps the language of what it becomes: `config.h.cmake`.
_TEMPLATE_EXTENSIONS = ("in", "cmake")
# What people save a listing as, which says nothing of its rows.
_LISTING_EXTENSIONS = ("", "txt", "text", "lst", "listing", "log", "out", "md", "htm", "html", "eml")

_MODE_LINE = re.compile(
    rb"-\*-\s*(?:.{0,80}?mode:\s*)?(?P<emacs>c\+\+|c|tablegen|llvm)\s*(?:;.{0,80}?)?-\*-"
    rb"|\bvim?:.{0,80}?\b(?:ft|filetype)=(?P<vim>cpp|c|tablegen|llvm)\b",
    re.IGNORECASE,
)
_HEAD_BYTES, _HEAD_LINES = 1024, 3

_SIGNS = {
    "mir": r"%\w++:[a-z_]|\]\]:[a-z_]\w*+(?:\(\w+\))? = |\bimplicit(?:-def)? (?:\w++ )?\$|^\s*+bb\.\d|^(?:name|body): "
    r"|(?:[%$]\w++|\]\]|\)) = (?:[a-z]++ ){0,8}[A-Z][A-Z_0-9]{2}|\b[A-Z][A-Z_0-9]{3}\w*+ (?:killed |renamable )?[%$]\w",
    "llvm": r"^\s*+(?:define|declare) .*@|[%@!][\w.]++ = [a-z!]|\b(?:i\d++|ptr|float|double|void|label) [%@][\w.\[]"
    r"|^\s*+; ?[A-Z][\w-]*+:",
    "tablegen": r"^\s*+(?:defm?|multiclass|defvar|defset)\s++[\w#\"]*+\s*+[:<={;]|^\s*+let \w++ ="
    r"|\w:\$\w|![a-z]{2,12}\(.*[>,]|^\s*+class \w++ ?<|^\s*+foreach \w++ =",
    "cpp": r"::|->|[;{]\s*+(?://)?$|\w\(|^\s*+#\s*+(?:include|define|if)|^\s*+//",
}
_STRING_OR_COMMENT = r'"[^"]*+"|(?<=//).*'
_ROWS_SAMPLED, _ROW_CHARACTERS = 2000, 400


def language_of(path: str, text: bytes) -> str:
    extension = _extension(path)
    if extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    # A name such as `CMakeLists.txt` or `run.py` outranks a mode line that was copied along with a licence header.
    if not extension or extension in _TEMPLATE_EXTENSIONS:
        head = b"\n".join(text[:_HEAD_BYTES].split(b"\n")[:_HEAD_LINES])
        if (mode := _MODE_LINE.search(head)) and not head.startswith((b"#!", b"# ", b"#=")):
            name = (mode["emacs"] or mode["vim"]).decode().lower()
            return name if name in ("tablegen", "llvm") else "cpp"
    return "text"


def language_of_rows(path: str, rows: Sequence[str]) -> str:
    extension = _extension(path)
    if extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    if path.endswith("CMakeLists.txt") or (extension not in _LISTING_EXTENSIONS and "/" in path):
        return "text"
    signs = {language: re.compile(pattern) for language, pattern in _SIGNS.items()}
    codes = (re.sub(_STRING_OR_COMMENT, "", row[:_ROW_CHARACTERS]) for row in rows[:_ROWS_SAMPLED])
    votes = Counter(next((language for language, sign in signs.items() if sign.search(code)), None) for code in codes)
    # A row of MIR's embedded IR, or any check line, looks like IR; many rows of TableGen look like C++.
    scores = {"cpp": votes["cpp"], "tablegen": 3 * votes["tablegen"], "llvm": votes["llvm"] + votes["mir"]}
    best = max(scores, key=scores.__getitem__)
    return "mir" if best == "llvm" and 4 * votes["mir"] >= votes["llvm"] else best


def _extension(path: str) -> str:
    _, *extensions = path.rpartition("/")[2].lstrip(".").lower().split(".")
    if len(extensions) > 1 and extensions[-1] in _TEMPLATE_EXTENSIONS:
        return extensions[-2]
    return extensions[-1] if extensions else ""
