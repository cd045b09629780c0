import bz2
import gzip
import io
import lzma
import random
import stat
import subprocess
import tarfile
import zipfile
from types import SimpleNamespace

import pytest
import zstandard

from refscope.errors import InputError, RefscopeError, TooLargeError
from refscope.settings import Settings
from tests.inputs.helpers import read, write_tree

FILES = {
    "lib/a.cpp": b"int a;\n" * 300,
    "b.h": b"int b;\n",
    ".gitignore": b"*.h\n",
    "empty": b"",
    "é/" + "n" * 150: b"x",
}


def tar_of(files, *extra):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
        for name, kind, target in extra:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    return buffer.getvalue()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zstd_in_frames(data):
    compress = zstandard.ZstdCompressor(write_checksum=True).compress
    return compress(data[:700]) + compress(data[700:])


PACKERS = {
    "tar": tar_of,
    "tar.gz": lambda files: gzip.compress(tar_of(files)),
    "tar.bz2": lambda files: bz2.compress(tar_of(files)),
    "tar.xz": lambda files: lzma.compress(tar_of(files), preset=0),
    "tar.zst": lambda files: zstd_in_frames(tar_of(files)),
    "zip": zip_of,
    "bz2.zip": lambda files: zip_of(files, zipfile.ZIP_BZIP2),
}
every_format = pytest.mark.parametrize("suffix", PACKERS)


@pytest.fixture
def saved(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


@every_format
@pytest.mark.parametrize("top", ["", "./", "llvm-19.src/", "./llvm-19.src/"])
def test_paths_are_relative_to_a_single_top_folder(saved, suffix, top):
    archive = saved(f"pack.{suffix}", PACKERS[suffix]({top + path: content for path, content in FILES.items()}))
    found = read(archive)
    assert (found.kind, found.files) == ("tree", FILES)
    assert found.source.startswith("llvm-19.src" if "llvm" in top else "pack")
    assert list(read(archive, include=["lib/*"]).files) == ["lib/a.cpp"]


@every_format
def test_an_archive_on_standard_input(monkeypatch, suffix):
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(PACKERS[suffix](FILES))))
    assert read("-").files == FILES


def test_litter_does_not_hide_the_top_folder(saved):
    files = {"top/a.c": b"a", "top/.git/HEAD": b"", "__MACOSX/top/._a.c": b"", "._top": b"", "top\\b.c": b"b"}
    assert read(saved("a.zip", zip_of(files))).files == {"a.c": b"a", "b.c": b"b"}


def test_links_devices_and_escaping_paths(saved, tmp_path):
    extra = [("link", tarfile.SYMTYPE, "a.c"), ("pipe", tarfile.FIFOTYPE, ""), ("copy.h", tarfile.LNKTYPE, "a.c")]
    files = {"a.c": b"a", "../escaped.c": b"e", f"{tmp_path}/absolute.c": b"b"}
    archive = saved("a.tar", tar_of(files, *extra, ("far", tarfile.LNKTYPE, "../escaped.c")))
    found = read(archive)
    assert found.files == {"a.c": b"a", "copy.h": b"a", f"{tmp_path}/absolute.c"[1:]: b"b"}
    assert set(found.skipped) == {"../escaped.c", "link", "pipe", "far"}
    assert list(tmp_path.iterdir()) == [archive]
    assert read(archive, include=["*.h"]).files == {"copy.h": b"a"}


def test_a_link_in_a_zip_file(saved):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "link" in read(saved("a.zip", zip_of({"a.c": b"a", link: b"a.c"}))).skipped["link"]


@every_format
def test_a_cut_archive_is_never_read_in_part(saved, suffix):
    whole = PACKERS[suffix](FILES)
    # A plain tar ends in padding, whose loss loses nothing.
    end = len(whole.rstrip(b"\0")) if suffix == "tar" else len(whole)
    for length in {*range(0, end, 512), *range(1, end, 37), end - 1}:
        with pytest.raises(InputError, match="truncated or corrupt"):
            read(saved(f"a.{suffix}", whole[:length]))


@every_format
def test_a_changed_byte_is_a_clear_error_or_harmless(saved, suffix):
    whole, chance, refused = PACKERS[suffix](FILES), random.Random(3), 0
    for _ in range(120):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        try:
            found = read(saved(f"a.{suffix}", damaged))
        except RefscopeError:
            refused += 1
        else:
            # A plain tar has no checksum of its files' content.
            assert suffix == "tar" or set(found.files.values()) <= set(FILES.values())
            assert len(found.files) + len(found.skipped) == len(FILES)
    assert refused > 10


@every_format
def test_limits(saved, suffix):
    bomb = saved(f"a.{suffix}", PACKERS[suffix]({"a.c": b"a", "zeros": bytes(3_000_000)}))
    with pytest.raises(TooLargeError, match="REFSCOPE_MAX_UNPACKED_BYTES"):
        read(bomb, Settings(max_unpacked_bytes=1_000_000), include=["*.c"])
    with pytest.raises(TooLargeError, match="REFSCOPE_MAX_FILES"):
        read(bomb, Settings(max_files=1))
    assert "REFSCOPE_MAX_FILE_BYTES" in read(bomb, Settings(max_file_bytes=1000)).skipped["zeros"]


def test_forged_sizes_are_refused_before_they_are_read(saved):
    info = tarfile.TarInfo("huge")
    info.size = 1 << 50
    with pytest.raises(TooLargeError):
        read(saved("a.tar", info.tobuf(tarfile.GNU_FORMAT)))
    info.type = tarfile.GNUTYPE_LONGNAME
    with pytest.raises(InputError, match="header is far too long"):
        read(saved("a.tar", info.tobuf(tarfile.GNU_FORMAT)))


def test_a_single_compressed_file_is_a_loose_file(saved):
    found = read(saved("a.cpp.gz", gzip.compress(b"int a;\n")))
    assert (found.kind, found.source, found.files) == ("files", "listings", {"a.cpp": b"int a;\n"})


@pytest.mark.parametrize("options", [("-g", "state"), ("-V", "a label"), ("-g", "state", "-V", "a label")])
def test_incremental_and_labelled_archives_of_gnu_tar(tmp_path, options):
    if "GNU" not in subprocess.run(["tar", "--version"], capture_output=True, text=True).stdout:
        pytest.skip("needs GNU tar")
    top = write_tree(tmp_path / "top", FILES)
    (top / "again.h").hardlink_to(top / "b.h")
    subprocess.run(["tar", *options, "-cf", "a.tar", "top"], cwd=tmp_path, check=True)
    found = read(tmp_path / "a.tar")
    assert (found.source, found.files, found.skipped) == ("top", FILES | {"again.h": FILES["b.h"]}, {})


def test_zstd_with_the_longest_window(tmp_path):
    parameters = zstandard.ZstdCompressionParameters(window_log=31)
    stream = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    (tmp_path / "a.tar.zst").write_bytes(stream.compress(tar_of(FILES)) + stream.flush())
    assert read(tmp_path / "a.tar.zst").files == FILES
