"""Which folders and repositories a client of the API may have the server read. By default, none."""

import os
import re
from contextlib import suppress
from pathlib import PurePath
from urllib.parse import unquote

from refscope.errors import ForbiddenError, InputError
from refscope.inputs import git
from refscope.inputs.paths import printable
from refscope.settings import Settings

# Narrow on purpose: git, curl and ssh must all find the same host in whatever matches.
_USER = r"(?:[A-Za-z0-9._~][A-Za-z0-9._~+=:-]*@)"
_ESCAPED_USER = r"(?:[A-Za-z0-9._~%+=:!$&*,-]+@)"
_HOST = r"(?P<host>[A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9A-Fa-f:]+\])"
_PORT = r"(?::(?P<port>[0-9]{1,5}))?"
_PATH = r"[A-Za-z0-9._~%+/-]*"
_REMOTE_FORMS = (
    re.compile(rf"https?://{_ESCAPED_USER}?{_HOST}{_PORT}/{_PATH}"),
    re.compile(rf"(?:ssh|git)://{_USER}?{_HOST}{_PORT}/[A-Za-z0-9._~+/-]*"),
    re.compile(rf"[A-Za-z0-9._][A-Za-z0-9._-]*@{_HOST}:[A-Za-z0-9._~/][A-Za-z0-9._~+/-]*"),
)


def allowed_folder(folder: str, settings: Settings) -> str:
    """The folder's real path, which is the one to open. Raises ForbiddenError outside the configured roots."""
    real = _under_roots(folder, settings)
    if not os.path.isdir(real):
        raise InputError(f"{printable(folder)} is not a folder")
    if git.is_bare_repository(real):
        # It is read through git, even when it is given as a folder.
        _check_repository(real, folder, settings)
    return real


def allowed_git(location: str, settings: Settings) -> str:
    """The location to open: a URL on one of the configured hosts, or a repository under one of the roots."""
    if location.startswith("file://"):
        location = unquote(location.removeprefix("file://"))
    elif git.is_url(location):
        _check_host(location, settings)
        return location
    folder = allowed_folder(location, settings)
    _check_repository(folder, location, settings)
    return folder


def _check_repository(folder: str, given: str, settings: Settings) -> None:
    """Git looks upward for a repository, and follows a `.git` file, alternates, and links among its objects."""
    try:
        _under_roots(git.repository_folder(folder), settings)
        pending, seen = git.object_folders(folder), set[str]()
        while pending:
            if (real := _under_roots(pending.pop(), settings)) not in seen:
                seen.add(real)
                with suppress(NotADirectoryError, FileNotFoundError), os.scandir(real) as entries:
                    pending += [entry.path for entry in entries if entry.is_symlink() or entry.is_dir()]
    except ForbiddenError:
        raise ForbiddenError(
            f"the repository of {printable(given)}, or a part of it, is outside REFSCOPE_INGEST_ROOTS"
        ) from None
    except OSError as error:
        raise InputError(f"cannot read the repository of {printable(given)}: {error.strerror}") from None


def _under_roots(folder: str, settings: Settings) -> str:
    if not settings.ingest_roots:
        raise ForbiddenError("this server reads none of its own folders; REFSCOPE_INGEST_ROOTS would allow some")
    try:
        real = os.path.realpath(folder)
    except ValueError:
        raise InputError(f"{printable(folder)} is not a valid path") from None
    if not any(PurePath(real).is_relative_to(os.path.realpath(root)) for root in settings.ingest_roots):
        raise ForbiddenError(f"{printable(folder)} is outside REFSCOPE_INGEST_ROOTS")
    return real


def _check_host(url: str, settings: Settings) -> None:
    if not settings.git_hosts:
        raise ForbiddenError("this server fetches from no git host; REFSCOPE_GIT_HOSTS would allow some")
    found = next((found for form in _REMOTE_FORMS if (found := form.fullmatch(url))), None)
    if not found:
        raise ForbiddenError("the git URL must be a plain https, http, ssh or git address")
    host = found["host"].lower()
    port = found.groupdict().get("port")
    if {host, f"{host}:{port}"}.isdisjoint(allowed.lower() for allowed in settings.git_hosts):
        raise ForbiddenError(f"{host} is not in REFSCOPE_GIT_HOSTS")
