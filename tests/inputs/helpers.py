"""Writes small trees and repositories, and reads inputs whole."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from refscope.inputs.opening import InputOptions, open_input
from refscope.model import Excerpt
from refscope.settings import Settings

_DEFAULTS = Settings()


@dataclass
class Read:
    kind: str
    source: str
    files: dict[str, bytes]
    excerpts: dict[str, Excerpt]
    skipped: dict[str, str]
    warnings: list[str]


def read(location, settings: Settings = _DEFAULTS, **options) -> Read:
    with open_input(os.fspath(location), InputOptions(**options), settings) as found:
        files = {file.path: file.read() for file in found.files}
        assert list(files) == sorted(file.path for file in found.files)
        skipped = {each.path: each.reason for each in found.skipped}
        return Read(found.kind, found.default_source, files, dict(found.excerpts), skipped, found.warnings)


def write_tree(folder: Path, files: dict[str, str | bytes]) -> Path:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def git(folder: Path, *arguments: str) -> str:
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main")
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=environment).stdout.strip()


def commit(folder: Path, files: dict[str, str | bytes]) -> str:
    write_tree(folder, files)
    git(folder, "init", "-q")
    git(folder, "add", "-f", "--", *files)
    git(folder, "commit", "-qm", "change")
    return git(folder, "rev-parse", "HEAD")
