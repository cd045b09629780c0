"""Reads a git repository at a ref, with no checkout."""

import os
import re
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from refscope.errors import InputError
from refscope.inputs.paths import printable, relative, source_name, unquoted
from refscope.inputs.selection import LINK, Selection, check_file_count, check_unpacked_size, oversize_reason
from refscope.inputs.types import Input, InputFile
from refscope.model import Origin, Skipped
from refscope.settings import Settings

_PROTOCOLS = ("https", "http", "ssh", "git", "file")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*(?:://|::)|[^/@:]+@[^/:]+:")
# No leading `-` or `+`, no `:` and no `*`: git must not read it as an option or a refspec.
_REF = re.compile(r"[^-+\s:*\x00-\x1f][^\s:*\x00-\x1f]*")
_CONFIGURATION = (
    "core.fsmonitor=false",  # a repository's own configuration could name a program here
    "http.followRedirects=false",  # a redirect could lead to a host that is not allowed
    "core.quotePath=true",  # a path that git prints is then ASCII
    "gc.auto=0",
    "maintenance.auto=false",
)
# Set when refscope runs from a git hook, where they would point every command at the hook's repository.
_REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
)
# What git says when the remote names its objects by another hash than the repository that fetches.
_OTHER_HASH = re.compile(r"mismatched algorithms|object format|bad revision '[0-9a-f]{64}'")
_LINES_OF_AN_ERROR = 6
_STALL_SECONDS = 600
_LS_REMOTE_SECONDS = 60
_LINK_MODE = b"120000"


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def is_bare_repository(folder: str) -> bool:
    return all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))


def without_credentials(url: str) -> str:
    return printable(re.sub(r"(?s)(?<=://).*@|\?.*", "", url))


def tracked_paths(folder: str) -> list[str]:
    return os.fsdecode(run(folder, "ls-files", "-z")).split("\0")[:-1]


def repository_folder(folder: str) -> str:
    """Where the objects of the repository around this folder are kept."""
    found = os.fsdecode(run(folder, "rev-parse", "--git-common-dir")).removesuffix("\n")
    return os.path.realpath(os.path.join(folder, found))


def object_folders(folder: str) -> list[str]:
    """The repository's own folder of objects, and those that it borrows from, at any depth (`git clone --shared`)."""
    folders = [os.path.join(repository_folder(folder), "objects")]
    for path in re.findall(rb"(?m)^alternate: (.*)", run(folder, "count-objects", "-v")):
        folders.append(os.path.join(folder, os.fsdecode(unquoted(path))))
    return folders


def read_repository(location: str, rev: str | None, selection: Selection, settings: Settings, scratch: Path) -> Input:
    """`location` is a URL, a repository, or a folder in a checkout, to which paths are then relative."""
    rev = _checked_ref(rev)
    if os.path.isdir(location):
        folder = os.path.abspath(location)
        label = printable(folder)
        repository_folder(folder)
        tree = _resolve(folder, rev)
    else:
        label = without_credentials(location)
        folder, tree = _fetch_anew(_checked_url(location), rev, settings, scratch)
    if not tree:
        raise InputError(f"{label} has no ref '{printable(rev)}'")
    name = re.split("[/:]", label.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    found = Input("tree", source_name(name), origin=Origin(revision=_peel(folder, tree, "commit")))
    blobs = {}
    for path, (blob, size) in _with_sizes(folder, _list_blobs(folder, tree, selection, settings, found)).items():
        if size > settings.max_file_bytes:
            found.skipped.append(Skipped(path, oversize_reason(settings)))
        else:
            blobs[path] = blob, size
    _spool(folder, blobs, found, settings, scratch)
    return found


def ref_state(location: str, rev: str | None, settings: Settings) -> str:
    """A text that changes when the named ref moves. It is empty for what is no branch or tag."""
    rev = _checked_ref(rev)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        url = repository_folder(location) if os.path.isdir(location) else _checked_url(location)
        _run_remote(folder, url, ("ls-remote", "--", url, rev, f"{rev}^{{}}"), settings, output, _LS_REMOTE_SECONDS)
        output.seek(0)
        return output.read().decode(errors="replace")


def _checked_ref(rev: str | None) -> str:
    if rev and not _REF.fullmatch(rev):
        raise InputError(f"'{printable(rev)}' is not a git ref")
    return rev or "HEAD"


def _checked_url(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    host = unquote(rest if separator else url).partition("/")[0]
    is_known = scheme in _PROTOCOLS if separator else is_url(url) and "::" not in url
    if not is_known or re.search(r"(?:^|@)\[?-|[\x00-\x1f]", host):
        raise InputError(f"{without_credentials(url)} is not a git URL; use one of {', '.join(_PROTOCOLS)}")
    return url


def _resolve(folder: str, rev: str) -> str | None:
    """The ref's commit, or its tree if it names one."""
    return _peel(folder, rev, "commit") or _peel(folder, rev, "tree")


def _peel(folder: str, rev: str, kind: str) -> str | None:
    try:
        return run(folder, "rev-parse", "--verify", "--quiet", f"{rev}^{{{kind}}}").decode().strip()
    except InputError:
        return None


def _list_blobs(folder: str, tree: str, selection: Selection, settings: Settings, found: Input) -> dict[str, bytes]:
    """The object name of each selected file. Streamed, as a tiny tree can expand to billions of paths."""
    blobs = {}
    with tempfile.TemporaryFile() as errors, _start(folder, ("ls-tree", "-rz", tree), subprocess.PIPE, errors) as job:
        assert job.stdout
        count, unfinished = 0, b""
        while chunk := job.stdout.read(1 << 16):
            *entries, unfinished = (unfinished + chunk).split(b"\0")
            count += len(entries)
            check_file_count(count, settings)
            for entry in entries:
                facts, _, raw_path = entry.partition(b"\t")
                mode, kind, name = facts.split()
                path = raw_path.decode(errors="surrogateescape")
                if kind == b"commit":
                    if selection.enters(path + "/"):
                        found.skipped.append(Skipped(path + "/", "a submodule; ingest its repository separately"))
                elif not selection.takes(path):
                    continue
                elif mode == _LINK_MODE:
                    found.skipped.append(Skipped(path, LINK))
                elif relative(path) != path:
                    found.skipped.append(Skipped(path, "its path leads out of the repository"))
                else:
                    blobs[path] = name
        _check(job, errors)
    return blobs


def _with_sizes(folder: str, blobs: dict[str, bytes]) -> dict[str, tuple[bytes, int]]:
    """Asks only about the selected files, as a partial clone may lack the others."""
    with tempfile.TemporaryFile() as names, tempfile.TemporaryFile() as errors:
        names.writelines(name + b"\n" for name in blobs.values())
        names.seek(0)
        with _start(folder, ("cat-file", "--batch-check=%(objectsize)"), subprocess.PIPE, errors, names) as job:
            sizes = job.communicate()[0].splitlines()
    sized = {}
    # Git answers `missing`, or in a partial clone stops there.
    for (path, name), size in zip_longest(blobs.items(), sizes):
        if not size or not size.isdigit():
            raise InputError(f"the repository lacks the content of {printable(path)}; fetch it, or leave it out")
        sized[path] = name, int(size)
    return sized


def _spool(folder: str, blobs: dict[str, tuple[bytes, int]], found: Input, settings: Settings, scratch: Path) -> None:
    """Git writes the blobs straight to one file, each between a header line and a newline."""
    check_unpacked_size(sum(size for _, size in blobs.values()), settings)
    with (
        tempfile.NamedTemporaryFile(dir=scratch, delete=False) as spool,
        tempfile.TemporaryFile() as names,
        tempfile.TemporaryFile() as errors,
    ):
        offset = 0
        for path, (name, size) in blobs.items():
            names.write(name + b"\n")
            offset += len(b"%s blob %d\n" % (name, size))
            found.files.append(InputFile(path, size, spool.name, offset))
            offset += size + 1
        names.seek(0)
        with _start(folder, ("cat-file", "--batch", "--buffer"), spool, errors, names) as job:
            _check(job, errors)
        if os.path.getsize(spool.name) != offset:
            raise InputError("the repository is damaged: git could not give the content of every file")


def _fetch_anew(url: str, rev: str, settings: Settings, scratch: Path) -> tuple[str, str | None]:
    """Fetches into a new repository, and returns that and the ref's commit or tree."""

    def attempt(object_format: str) -> tuple[str, str | None]:
        folder = tempfile.mkdtemp(dir=scratch)
        run(folder, "init", "--bare", "--quiet", "--template=", f"--object-format={object_format}")
        return folder, _fetch(folder, url, rev, settings)

    try:
        return attempt("sha1")
    except InputError as error:
        if not _OTHER_HASH.search(str(error)):
            raise
    return attempt("sha256")


def _fetch(folder: str, url: str, rev: str, settings: Settings) -> str | None:
    try:
        _download(folder, url, ("--depth=1", "--no-tags"), (rev,), settings)
        return _resolve(folder, "FETCH_HEAD")
    except InputError as error:
        # An abbreviated hash, `main~2` or a "dumb" HTTP server rules out a shallow fetch, so fetch all history.
        if not re.fullmatch(r"[0-9a-fA-F]{4,64}|.*[~^].*", rev) and "dumb http" not in str(error):
            raise
    refspecs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
    if rev.startswith("HEAD"):
        refspecs, rev = ("HEAD", "HEAD"), f"FETCH_{rev}"
    _download(folder, url, (), refspecs, settings)
    return _resolve(folder, rev)


def _download(folder: str, url: str, flags: tuple[str, ...], refspecs: tuple[str, ...], settings: Settings) -> None:
    arguments = ("fetch", "--quiet", "--keep", "--no-recurse-submodules", *flags, "--", url, *refspecs)
    _run_remote(folder, url, arguments, settings, subprocess.DEVNULL, _STALL_SECONDS)


def _run_remote(
    folder: str, url: str, arguments: tuple[str, ...], settings: Settings, output: IO[bytes] | int, stall_seconds: int
) -> None:
    with tempfile.TemporaryFile() as errors, _start(folder, arguments, output, errors) as job:
        try:
            _watch(job, folder, settings, stall_seconds)
            _check(job, errors)
        except InputError as error:
            message = str(error).replace(url, without_credentials(url))
            for secret in _secrets(url):
                message = message.replace(secret, "***")
            if re.search(r"returned error: 30\d", message):
                message += "; redirects are not followed, so give the final URL (it may end in .git)"
            raise InputError(f"cannot fetch {without_credentials(url)}: {message}") from None
        finally:
            if job.poll() is None:
                os.killpg(job.pid, signal.SIGKILL)


def _secrets(url: str) -> list[str]:
    """The password, or a token given as the user's name, and the query."""
    credentials = url.partition("://")[2].rpartition("@")[0]
    written = [credentials.partition(":")[2] or credentials * url.startswith("http"), url.partition("?")[2]]
    return [form for secret in written if secret for form in (secret, unquote(secret))]


def _watch(job: subprocess.Popen[bytes], folder: str, settings: Settings, stall_seconds: int) -> None:
    """Waits for a fetch, and gives up on one that grows too large or stalls."""
    size, grew = 0, time.monotonic()
    while job.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            job.wait(0.5)
        with suppress(FileNotFoundError):
            if (now := sum(pack.stat().st_size for pack in Path(folder, "objects/pack").iterdir())) != size:
                size, grew = now, time.monotonic()
        check_unpacked_size(size, settings)
        if time.monotonic() - grew > stall_seconds:
            raise InputError(f"nothing arrived for {stall_seconds} seconds")


def run(folder: str, *arguments: str) -> bytes:
    with tempfile.TemporaryFile() as errors, _start(folder, arguments, subprocess.PIPE, errors) as job:
        output, _ = job.communicate()
        _check(job, errors)
    return output


def _start(
    folder: str,
    arguments: tuple[str, ...],
    output: IO[bytes] | int,
    errors: IO[bytes],
    source: IO[bytes] | int = subprocess.DEVNULL,
) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    # Only these may use the network: a partial clone would otherwise call its remote for what it lacks.
    protocols = ":".join(_PROTOCOLS) if arguments[0] in ("fetch", "ls-remote") else "none"
    environment |= {"GIT_ALLOW_PROTOCOL": protocols, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    # A bare repository that was named is an explicit one. `--git-dir` would say so too, but skips the owner's check.
    configuration = (*_CONFIGURATION, "safe.bareRepository=all") if is_bare_repository(folder) else _CONFIGURATION
    command = ["git", "-C", folder, *(word for setting in configuration for word in ("-c", setting)), *arguments]
    try:
        # In a session of its own, ssh cannot stop at a prompt, and a fetch can be ended with its helpers.
        return subprocess.Popen(
            command, stdin=source, stdout=output, stderr=errors, env=environment, start_new_session=True
        )
    except FileNotFoundError:
        raise InputError("git is not installed") from None
    except ValueError:
        raise InputError("the repository's address or ref holds a character that git cannot take") from None


def _check(job: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
    if job.wait():
        errors.seek(0)
        lines = errors.read(4096).decode(errors="replace").splitlines()
        said = " ".join(line.removeprefix("fatal: ").strip() for line in lines[:_LINES_OF_AN_ERROR] if line).strip()
        raise InputError(f"git: {printable(said) or f'exit status {job.returncode}'}")
