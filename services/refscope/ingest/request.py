"""Sorts a command's inputs into one request for each source."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from refscope.errors import InputError
from refscope.ingest.job import Kind
from refscope.ingest.origins import amended
from refscope.inputs.documents import merge_excerpts
from refscope.inputs.opening import Input, InputFile
from refscope.model import Excerpt, Origin, Skipped

_LONGEST_NAME = 128
_KINDS: dict[str, Kind] = {"tree": "replace", "files": "add", "listings": "add", "update": "update"}


@dataclass
class Request:
    source: str
    kind: Kind
    files: dict[str, InputFile] = field(default_factory=dict)
    excerpts: dict[str, Excerpt] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    merged: set[str] = field(default_factory=set)  # the paths that several inputs had
    may_replace: bool = True
    verify: bool = False  # reads all the stored content that it uses again, not just a sample
    origin: Origin = field(default_factory=Origin)  # of a tree or an update


def check_source_name(name: str) -> str:
    # A name of dots alone would vanish from a URL.
    if not re.fullmatch(rf"[A-Za-z0-9._-]{{1,{_LONGEST_NAME}}}", name) or not name.strip("."):
        raise InputError(
            f"{name[:200]!r} cannot name a source: use up to {_LONGEST_NAME} letters, digits, '.', '_' and '-'"
        )
    return name


def gather(inputs: Iterable[Input], source: str | None, *, replace: bool = True) -> list[Request]:
    """Trees for one source are joined, and loose files are laid over them in the order given."""
    requests: dict[str, Request] = {}
    for given in sorted(inputs, key=lambda given: given.kind != "tree"):
        name = check_source_name(given.default_source if source is None else source)
        if name not in requests:
            kind = _KINDS[given.kind]
            requests[name] = Request(name, kind, removed=given.removed, may_replace=replace, origin=given.origin)
        elif given.kind == "tree":
            requests[name].origin = Origin(given.origin.options)
        else:
            requests[name].origin = amended(requests[name].origin, [file.path for file in given.files])
        _add(requests[name], given)
    for request in requests.values():
        if not request.files and not request.excerpts and request.kind != "update":
            raise InputError(nothing_to_index(request.source, request.skipped))
    return list(requests.values())


def nothing_to_index(source: str, skipped: list[Skipped]) -> str:
    cause = "the input has no files, or the filters left none"
    if skipped:
        others = f", and {len(skipped) - 1} more" if len(skipped) > 1 else ""
        cause = f"every file was skipped ({skipped[0].path}: {skipped[0].reason}{others})"
    return f"nothing to index: {cause}; {source!r} was left as it was"


def would_be_emptied(source: str) -> str:
    return f"that would leave {source!r} with no files; remove the source instead"


def _add(request: Request, given: Input) -> None:
    request.skipped += given.skipped
    request.warnings += given.warnings
    for file in given.files:
        if request.files.get(file.path, file) != file:
            if given.kind == "tree":
                raise InputError(
                    f"two trees for the source {request.source!r} both have {file.path}; "
                    "give each its own source, or ingest the folder above them"
                )
            request.skipped.append(Skipped(file.path, "a later input has the same path, and replaced it"))
            request.merged.add(file.path)
        request.files[file.path] = file
    by_path: dict[str, list[Excerpt]] = {}
    for path, excerpt in given.excerpts:
        by_path.setdefault(path, [request.excerpts[path]] if path in request.excerpts else []).append(excerpt)
    for path, excerpts in by_path.items():
        request.excerpts[path] = merge_excerpts(*excerpts)
        if len(excerpts) > 1 and path not in request.merged:
            request.merged.add(path)
            request.warnings.append(f"{path}: several listings were merged; where they differ, the last one counts")
