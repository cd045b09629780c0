"""Reads tar and zip archives. Their members go into one spool file, so no member's name reaches the file system.

One forward pass checks the limits and appends each selected member to the spool, noting its offset. Only afterwards is
it known whether all paths share a top folder, which is dropped. So the pass keeps a member if the globs select its path
either with or without the first folder. A second pass is needed only when a hard link names a member that was not kept.
"""

import errno
import os
import re
import stat
import struct
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

from refscope.errors import InputError
from refscope.inputs.compression import DAMAGE, Unpacked, is_compressed
from refscope.inputs.folders import VERSION_CONTROL
from refscope.inputs.paths import relative, source_name
from refscope.inputs.selection import LINK, SPECIAL, Selection, check_file_count, check_unpacked_size, oversize_reason
from refscope.inputs.types import Input, InputFile
from refscope.model import Skipped
from refscope.settings import Settings

_ARCHIVE_SUFFIX = re.compile(r"\.(?:zip|tar|tgz|tbz2?|txz|tzst|tar\.(?:gz|bz2|xz|zst))$", re.IGNORECASE)
_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
# GNU tar's entries for a folder of an incremental archive (`-g`), and for the archive's label (`-V`).
_GNU_FOLDER, _GNU_LABEL = b"D", b"V"
_CHUNK_BYTES = 1 << 17
# zipfile limits the output of one read only for deflate. With bzip2, even this much input can expand to 45 MB.
_UNBOUNDED_CHUNK_BYTES = 64
_ZIP_END_BYTES = 22 + 0xFFFF
_ZIP64_COUNT = 0xFFFF
_ZIP_UTF8_FLAG = 0x800
_ZIP_ENCRYPTED_FLAG = 0x1


class _Member(NamedTuple):
    name: str
    size: int = 0
    content: Iterator[bytes] | None = None
    reason: str | None = None
    same_as: str | None = None  # the earlier member that a hard link repeats


@contextmanager
def _reporting_damage(label: str) -> Iterator[None]:
    malformed = (tarfile.TarError, zipfile.BadZipFile, struct.error, ValueError, IndexError, OverflowError)
    try:
        yield
    except NotImplementedError as error:
        raise InputError(f"{label} cannot be unpacked: {error}") from None
    except (*DAMAGE, *malformed, RecursionError, OSError) as error:
        # bz2 reports bad data as an OSError with no number; a bad offset in a zip file gives EINVAL.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise InputError(f"{label} is truncated or corrupt: {error or 'it ends early'}") from None


def is_archive(location: str, label: str, settings: Settings) -> bool:
    """Judges by content. A file that is named as an archive and is not one is an error."""
    with open(location, "rb") as file, _reporting_damage(label):
        if file.read(4) in _ZIP_MAGIC:
            return True
        head = Unpacked(file, settings).read(tarfile.BLOCKSIZE)
        with suppress(tarfile.HeaderError):
            tarfile.TarInfo.frombuf(head, "utf-8", "surrogateescape")
            return True
    if _ARCHIVE_SUFFIX.search(label) or (head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head):
        raise InputError(f"{label} is empty, truncated or corrupt: it does not begin as a tar or zip archive does")
    return False


def decompressed(location: str, label: str, settings: Settings, scratch: Path) -> str | None:
    """Where the content of a single compressed file now is, cut just past the limit on a file. None for others."""
    with open(location, "rb") as file, _reporting_damage(label):
        if not is_compressed(file.read(16)):
            return None
        with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as spool:
            for chunk in Unpacked(file, settings).rest():
                spool.write(chunk)
                if spool.tell() > settings.max_file_bytes:
                    break
    return spool.name


def read_archive(location: str, label: str, selection: Selection, settings: Settings, scratch: Path) -> Input:
    with _reporting_damage(label):
        entries, unsafe = _spool(location, selection, settings, scratch)
        top = _single_top_folder(list(entries))
        chosen = {path[len(top) :]: entry for path, entry in entries.items() if selection.takes(path[len(top) :])}
        if None in chosen.values():
            # A hard link repeats a member that was passed over.
            entries, _ = _spool(location, Selection(), settings, scratch)
            chosen = {path: entries[top + path] for path in chosen}
    found = Input("tree", source_name(top or _ARCHIVE_SUFFIX.sub("", label)), skipped=unsafe)
    for path, entry in chosen.items():
        if isinstance(entry, InputFile):
            found.files.append(entry._replace(path=path))
        elif entry:
            found.skipped.append(Skipped(path, entry))
    return found


def _spool(
    location: str, selection: Selection, settings: Settings, scratch: Path
) -> tuple[dict[str, InputFile | str | None], list[Skipped]]:
    """For each path its content, the reason to skip it, or None if it is not selected; and the unsafe paths."""
    entries: dict[str, InputFile | str | None] = {}
    unsafe = []
    total = 0
    with open(location, "rb") as file, tempfile.NamedTemporaryFile(dir=scratch, delete=False) as spool:
        members = _zip_members(file, settings) if file.read(4) in _ZIP_MAGIC else _tar_members(file, settings)
        for count, member in enumerate(members, 1):
            path = relative(member.name)
            entry: InputFile | str | None = member.reason
            if member.same_as is not None:
                entry = entries.get(relative(member.same_as) or "", "a hard link to a file outside the archive")
            total += entry.size if isinstance(entry, InputFile) else member.size
            check_unpacked_size(total, settings)
            check_file_count(count, settings)
            if not path:
                unsafe.append(Skipped(member.name, "its path leads out of the archive"))
            elif not _is_metadata(path):
                if member.size > settings.max_file_bytes:
                    entry = oversize_reason(settings)
                # The first folder may yet be dropped from the path.
                elif member.content and (selection.takes(path) or selection.takes(path.partition("/")[2])):
                    offset = spool.tell()
                    spool.writelines(member.content)
                    entry = InputFile(path, spool.tell() - offset, spool.name, offset)
                entries[path] = entry
    return entries, unsafe


def _is_metadata(path: str) -> bool:
    """Version control's own files, and the resource forks that macOS packs beside the top folder."""
    parts = path.split("/")
    return parts[0] == "__MACOSX" or parts[0].startswith("._") or not VERSION_CONTROL.isdisjoint(parts)


def _single_top_folder(paths: list[str]) -> str:
    top = paths[0].partition("/")[0] + "/" if paths else ""
    return top if all(path.startswith(top) for path in paths) else ""


class _TarStream(Unpacked):
    """Remembers the last read, and refuses the huge one that a forged long-name header would ask for."""

    last_read = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= 2 * _CHUNK_BYTES:
            raise tarfile.ReadError("a header is far too long")
        self.last_read = super().read(size)
        return self.last_read


def _tar_members(file: IO[bytes], settings: Settings) -> Iterator[_Member]:
    stream = _TarStream(file, settings)
    with tarfile.TarFile(fileobj=cast(IO[bytes], stream), encoding="utf-8") as archive:
        folders = 0
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            name = _tar_name(info, stream.last_read)
            if info.isreg():
                yield _Member(name, info.size, _tar_content(archive, info))
            elif info.islnk():
                yield _Member(name, same_as=info.linkname)
            elif info.isdir() or info.type in (_GNU_FOLDER, _GNU_LABEL):
                folders += 1
                check_file_count(folders, settings)
            else:
                yield _Member(name, reason=LINK if info.issym() else SPECIAL)
    # tarfile takes a cut or a damaged header for the end. Reading on also checks the compression's checksum.
    if stream.last_read != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("a header is damaged or the end marker is missing")
    if any(chunk.count(0) != len(chunk) for chunk in stream.rest()):
        raise tarfile.ReadError("there is data after the end marker")


def _tar_name(info: tarfile.TarInfo, header: bytes) -> str:
    """`tar -g` keeps times where other formats keep the start of the path, and tarfile takes them for a folder."""
    times = header[345:500].partition(b"\0")[0] if header[257:265] == tarfile.GNU_MAGIC else b""
    return info.name.removeprefix(times.decode(errors="surrogateescape") + "/") if times else info.name


def _tar_content(archive: tarfile.TarFile, info: tarfile.TarInfo) -> Iterator[bytes]:
    stream = archive.extractfile(info)
    while stream and (chunk := stream.read(_CHUNK_BYTES)):
        yield chunk


def _zip_members(file: IO[bytes], settings: Settings) -> Iterator[_Member]:
    declared = _declared_zip_entries(file)
    with zipfile.ZipFile(file) as archive:
        if len(archive.infolist()) % (_ZIP64_COUNT + 1) != declared != _ZIP64_COUNT:
            raise zipfile.BadZipFile("its directory lacks some entries")
        check_file_count(len(archive.infolist()), settings)
        check_unpacked_size(sum(info.file_size for info in archive.infolist()), settings)
        for info in archive.infolist():
            name = _zip_name(info)
            kind = stat.S_IFMT(info.external_attr >> 16)
            if name.endswith("/"):
                continue
            if info.flag_bits & _ZIP_ENCRYPTED_FLAG:
                raise NotImplementedError("it is encrypted")
            if kind == stat.S_IFLNK:
                yield _Member(name, reason=LINK)
            else:
                yield _Member(name, info.file_size, _zip_content(archive, info))


def _declared_zip_entries(file: IO[bytes]) -> int:
    """From the end record. zipfile does not check it, and a damaged length makes it pass over entries."""
    file.seek(max(file.seek(0, os.SEEK_END) - _ZIP_END_BYTES, 0))
    end = file.read().rpartition(_ZIP_MAGIC[1])[2]
    return int.from_bytes(end[6:8], "little")


def _zip_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _ZIP_UTF8_FLAG:
        # Many tools write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _zip_content(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    with archive.open(info) as stream:
        size = _CHUNK_BYTES
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            size = stream.MIN_READ_SIZE = _UNBOUNDED_CHUNK_BYTES  # type: ignore[attr-defined]
        while chunk := stream.read(size):
            yield chunk
