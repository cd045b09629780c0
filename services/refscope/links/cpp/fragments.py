"""Tells by its path how a file is used: compiled alone, included as a fragment, or generated."""

# The paths of the headers that we write in place of TableGen's start with this.
GENERATED = "<generated>/"


def is_fragment(path: str) -> bool:
    """A fragment means nothing alone: it is read where it is included, under the includer's macros."""
    return path.endswith((".def", ".inc"))


def is_compiled_alone(path: str) -> bool:
    return path.lower().endswith((".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".cl", ".m", ".mm", ".cppm"))
