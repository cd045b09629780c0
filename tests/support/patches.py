"""Makes patches, with real git where its own way of writing them matters."""

import difflib
import subprocess
from pathlib import Path

_SETTINGS = ["-c", "user.name=A", "-c", "user.email=a@example.invalid", "-c", "commit.gpgsign=false"]


def git(folder: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", folder, *_SETTINGS, *arguments], check=True, capture_output=True).stdout


def commit(folder: Path, files: dict[str, str | bytes | None], message: str = "Change") -> None:
    """None deletes a file."""
    if not (folder / ".git").exists():
        git(folder, "init", "-q")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (folder / name).unlink()
        else:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)


def unified(path: str, old: str | None, new: str | None, context: int = 3) -> str:
    names = "/dev/null" if old is None else f"a/{path}", "/dev/null" if new is None else f"b/{path}"
    sides = ((text or "").splitlines(keepends=True) for text in (old, new))
    return "".join(difflib.unified_diff(*sides, *names, n=context))
