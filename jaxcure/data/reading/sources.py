"""From a path to the bytes of one table, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import IO, Any

import charset_normalizer
import pyarrow as pa

from jaxcure.data import limits
from jaxcure.data.reading.cells import quoted
from jaxcure.errors import InputError

UNREADABLE = (
    *(OSError, EOFError, ValueError, NotImplementedError, zlib.error, lzma.LZMAError),
    *(zipfile.BadZipFile, tarfile.TarError, pa.ArrowException),
)
# A table of numbers has too few letters to tell one legacy code page from another.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_MOST_LAYERS = 3


def read_bytes(path: Path) -> tuple[bytes, str]:
    """The content of a file, or of standard input if the path is `-`, unpacked; and its suffix."""
    if str(path) == "-":
        return _read(sys.stdin.buffer), ""
    limits.check_bytes(path.stat().st_size)
    with path.open("rb") as stream:
        data, name = _read(stream), PurePath(path.name.lower().replace(".tgz", ".tar.gz"))
    for _ in range(_MOST_LAYERS):
        if name.suffix in _DECOMPRESSORS:
            data, name = _read(_DECOMPRESSORS[name.suffix](io.BytesIO(data))), PurePath(name.stem)
        elif name.suffix in (".zip", ".tar"):
            data, name = (_from_zip if name.suffix == ".zip" else _from_tar)(data)
    return data, name.suffix


def decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding:
        try:
            return data.decode(encoding)
        except LookupError as error:
            raise InputError(f"{quoted(encoding)} is not a text encoding") from error
    fitting = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf"))
    # Other bytes are hardly ever valid UTF-8, however odd its characters may look to the library.
    text = min(fitting, key=lambda match: match.encoding != "utf_8", default=None)
    if text is None:
        raise InputError(
            "it is not Unicode or Western European text; if it is text, pass --encoding"
        )
    if text.encoding == "cp1252":
        notes.append("read the text as Western European (cp1252); --encoding changes that")
    return str(text)


def _read(stream: IO[bytes]) -> bytes:
    """In pieces, as asking for the limit at once would set aside that much memory."""
    data = io.BytesIO()
    while piece := stream.read(1 << 20):
        limits.check_bytes(data.tell() + len(piece))
        data.write(piece)
    return data.getvalue()


def _from_zip(data: bytes) -> tuple[bytes, PurePath]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        name = _only([member.filename for member in archive.infolist() if not member.is_dir()])
        limits.check_bytes(archive.getinfo(name).file_size)
        if archive.getinfo(name).flag_bits & 1:
            raise InputError("the archive has a password; unpack it first")
        return _read(archive.open(name)), PurePath(name.lower())


def _from_tar(data: bytes) -> tuple[bytes, PurePath]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        name = _only([member.name for member in archive if member.isfile()])
        return _read(archive.extractfile(name) or io.BytesIO()), PurePath(name.lower())


def _only(names: list[str]) -> str:
    """The one file of an archive, apart from those that macOS adds."""
    names = [name for name in names if not PurePath(name).name.startswith(("._", ".DS_Store"))]
    names = [name for name in names if "__MACOSX" not in name]
    if len(names) != 1:
        raise InputError(f"the archive holds {len(names)} files; unpack the one to read")
    return names[0]
