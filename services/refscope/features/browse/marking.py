"""Which characters of a path show why it matches. Only the rows that are shown need this."""

from refscope.cost import need
from refscope.features.browse.path_names import fold, initial_marks
from refscope.index.arrays import where


def matched_characters(path: str, words: list[str]) -> list[int]:
    """The indexes of the path's characters that show why it matches, ascending."""
    # Folding may turn one character into several, though never one of ASCII.
    owners = range(len(path)) if path.isascii() else [at for at, each in enumerate(path) for _ in fold(each)]
    folded, name_start = fold(path), len(fold(path[: path.rfind("/") + 1]))
    # One byte for each character keeps the indexes, and only ASCII has initials.
    initials = where(initial_marks(path.encode("ascii", "replace")))
    initials = initials[initials > path.rfind("/")]
    marked: set[int] = set()
    for word in words:
        need()
        parts = [word] if word in folded else word.split("/")
        for count, part in enumerate(parts, 1):
            start = folded.find(part, name_start) if count == len(parts) else folded.rfind(part, 0, name_start)
            if start >= 0 or (start := folded.rfind(part)) >= 0:
                marked.update(owners[start : start + len(part)])
            elif "".join(path[at] for at in initials).lower().startswith(part):
                marked.update(initials[: len(part)].tolist())
            else:
                scattered = _in_order(part, folded, name_start) or _in_order(part, folded, 0)
                marked.update(owners[at] for at in scattered)
    return sorted(marked)


def _in_order(part: str, text: str, start: int) -> list[int]:
    """Where the part's characters are, each in as long a run as leaves room for the rest; empty if they are not."""
    if not _has_in_order(part, text, start):
        return []
    found: list[int] = []
    while part:
        for length in range(len(part), 0, -1):
            at = text.find(part[:length], start)
            if at >= 0 and _has_in_order(part[length:], text, at + length):
                break
        found += range(at, at + length)
        part, start = part[length:], at + length
    return found


def _has_in_order(part: str, text: str, start: int) -> bool:
    rest = iter(text[start:])
    return all(character in rest for character in part)
