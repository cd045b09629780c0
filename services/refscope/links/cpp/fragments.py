"""Included files that are not headers of the tree."""

# The paths of the headers that we write in place of TableGen's start with this.
GENERATED = "<generated>/"


def is_fragment(path: str) -> bool:
    """A fragment means nothing alone: it is read where it is included, under the includer's macros."""
    return path.endswith((".def", ".inc"))
